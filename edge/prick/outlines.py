"""Sub-pixel outlines of the places where a smooth field is above zero, with touching wheals parted."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array, percentile
from edge.imaging.unwrap import Grid
from edge.prick.measure import smooth_outline

_ZOOM = 3
_MARGIN = 3
_MOST_POINTS = 160
_SMOOTHING_MM = 0.7  # the longest diameter is a maximum, so every ripple would add to it
_NECK = 0.68  # two lobes are two wheals when the neck is narrower than this share of the smaller lobe
_LEAST_LOBE_MM = 1.1  # radius; anything thinner is a pseudopod
_LEAST_LOBE_SHARE = 0.45


@dataclass(frozen=True)
class Region:
    outline_mm: Array
    peak: float  # the field's highest value inside
    slope_per_mm: float  # how steeply the field crosses zero
    touching: bool  # it was parted from another


@dataclass(frozen=True)
class Blob:
    """One connected patch where a field is above zero, cut out with a margin."""

    field: Array
    grid: Grid

    @property
    def box_mm(self) -> Array:
        """The lowest and highest corner of a box round its outlines."""
        height, width = self.field.shape
        return self.grid.to_mm(np.array([[_MARGIN - 1] * 2, [width - _MARGIN, height - _MARGIN]]))

    def regions(self) -> Iterator[Region]:
        fine = cv2.resize(self.field, None, fx=_ZOOM, fy=_ZOOM, interpolation=cv2.INTER_CUBIC)
        # Cubic interpolation can overshoot zero far from the blob.
        fine[0] = fine[-1] = fine[:, 0] = fine[:, -1] = -1
        grid = Grid(self.grid.corner_mm, self.grid.px_per_mm * _ZOOM)
        parts = _part(fine, grid.px_per_mm)
        for part in parts:
            if (traced := _trace(part)) is not None:
                points, slope = traced
                outline_mm = smooth_outline(grid.to_mm(points), _SMOOTHING_MM)
                yield Region(outline_mm, float(fine[part > 0].max()), slope * grid.px_per_mm, len(parts) > 1)


def outlines_of_mask(mask: Array, grid: Grid) -> list[Array]:
    """The outlines of a mask's blobs, without the steps of its pixels."""
    field = cv2.GaussianBlur((mask > 0).astype(np.float32), (0, 0), 0.9) - 0.5
    return [region.outline_mm for region in find_regions(field, grid)]


def find_regions(field: Array, grid: Grid) -> list[Region]:
    return [region for blob in find_blobs(field, grid) for region in blob.regions()]


def find_blobs(field: Array, grid: Grid, least_peak: float = 0.0) -> list[Blob]:
    # A rim below zero closes the outlines that run off the edge.
    field = np.pad(field, _MARGIN, constant_values=-float(np.abs(field).max()) / 2)
    blobs = []
    contours, _ = cv2.findContours((field > 0).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    for contour in contours:
        x, y, width, height = cv2.boundingRect(contour)
        left, top = x - _MARGIN, y - _MARGIN
        window = field[top : y + height + _MARGIN, left : x + width + _MARGIN]
        own = np.zeros(window.shape, np.uint8)
        cv2.drawContours(own, [contour], 0, 1, cv2.FILLED, offset=(-left, -top))
        inside = own.view(bool)
        if window[inside].max() > least_peak:
            corner_mm = grid.to_mm(np.array([left - _MARGIN - 0.5, top - _MARGIN - 0.5]))
            # Holes are filled, and neighbours in the window are taken out.
            blobs.append(Blob(np.copysign(window, inside - np.float32(0.5)), Grid(corner_mm, grid.px_per_mm)))
    return blobs


def _part(field: Array, px_per_mm: float) -> list[Array]:
    """One field for each wheal in a blob."""
    inside = (field > 0).view(np.uint8)
    depth = cv2.distanceTransform(inside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    deepest = float(depth.max())
    least = max(_LEAST_LOBE_MM * px_per_mm, _LEAST_LOBE_SHARE * deepest)
    if deepest < least:
        return [field]
    for step in range(5):
        level = _NECK * (least + (deepest - least) * step / 4)
        count, labels = cv2.connectedComponents((depth > level).view(np.uint8))
        if count < 3:
            continue
        lobes = [
            labels == label
            for label in range(1, count)
            if _NECK * depth[labels == label].max() >= level - 1e-3
        ]
        if len(lobes) > 1:
            away = np.array([cv2.distanceTransform((~lobe).view(np.uint8), cv2.DIST_L2, 5) for lobe in lobes])
            steepness = float(field.max()) / px_per_mm
            return [
                np.minimum(field, steepness * (np.delete(away, i, 0).min(axis=0) - away[i]))
                for i in range(len(lobes))
            ]
    return [field]


def _trace(field: Array) -> tuple[Array, float] | None:
    """The largest outline at zero, and the field's typical slope across it."""
    contours, _ = cv2.findContours((field > 0).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    pixels: Array = max(contours, key=len, default=np.empty((0, 1, 2), int)).reshape(-1, 2)
    if len(pixels) < 8:
        return None
    pixels = pixels[:: -(-len(pixels) // _MOST_POINTS)]
    row = field.shape[1]
    around = field.take(pixels @ (1, row) + np.array([[0], [1], [row], [-1], [-row]]))
    gradient = (around[1:3] - around[3:]) / 2
    slope = np.hypot(*gradient) + 1e-9
    # One step of Newton's method, from the last pixel inside to where the field is zero.
    points = pixels - (gradient * (np.minimum(around[0] / slope, 1.0) / slope)).T
    return points, percentile(slope, 30)
