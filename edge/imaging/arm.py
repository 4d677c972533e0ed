"""Finding the two edges of the arm that a tag or strip lies on."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array
from edge.imaging.colour import to_opponents
from edge.imaging.paper import Strip
from edge.imaging.photo import Photo
from edge.imaging.sighting import Sighting

_RAYS = 180
_STEP_MM = 0.5
_REACH_MM = 130.0
_WEIGHTS = np.array([1.0, 2.5, 2.0], np.float32)  # shade changes lightness a great deal, and colour little
_LEAST_STEP = 0.28
_ON_LINE_MM = 1.3
_MOST_TAPER = np.radians(24)
_HALF_WIDTHS_MM = (12.0, 70.0)


def find_arm_edges(photo: Photo, sighting: Sighting, others: Sequence[Sighting] = ()) -> list[Array]:
    """Up to two edges, each as the two ends of a line in the photo.

    Rays go out from the paper. The edges are the straight lines through the places where most rays first
    meet a sharp, lasting change of colour.
    """
    centre_px = sighting.roughly_px(sighting.squares_mm.mean(axis=(0, 1)))
    points_mm, rays, weights, reaches_mm = _steps(photo, sighting, others, centre_px)
    lines = _lines(points_mm, rays, weights, reaches_mm)
    if isinstance(sighting.paper, Strip):
        axis = sighting.roughly_px(sighting.squares_mm.mean(axis=(0, 1)) + np.array([10, 0])) - centre_px
        lines = [
            line
            for line in lines
            if abs(line.normal @ axis) < np.sin(0.7 * _MOST_TAPER) * np.linalg.norm(axis)
        ]
    pairs = [
        [one, other]
        for index, one in enumerate(lines)
        for other in lines[:index]
        if one.normal @ other.normal < -np.cos(_MOST_TAPER)
        and _HALF_WIDTHS_MM[0] < (one.distance_mm + other.distance_mm) / 2 < _HALF_WIDTHS_MM[1]
    ]
    chosen = max(pairs, key=lambda pair: pair[0].support + pair[1].support, default=lines[:1])
    return [centre_px + line.ends_mm * sighting.px_per_mm for line in chosen]


@dataclass(frozen=True)
class _Line:
    normal: Array  # away from the paper
    distance_mm: float
    ends_mm: Array
    support: float


def _directions(count: int) -> Array:
    angles = np.arange(count) * 2 * np.pi / count
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _steps(
    photo: Photo, sighting: Sighting, others: Sequence[Sighting], centre_px: Array
) -> tuple[Array, Array, Array, Array]:
    """Where the colour steps, on which ray, with what weight, and how far each ray stays in the photo."""
    radii_mm = np.arange(0, _REACH_MM, _STEP_MM)
    offsets_mm = (_directions(_RAYS)[:, None] * radii_mm[:, None]).astype(np.float32)
    points_px = offsets_mm * sighting.px_per_mm + centre_px.astype(np.float32)
    colours = to_opponents(photo.reduced(sighting.px_per_mm * _STEP_MM).sample(points_px)) * _WEIGHTS
    in_frame = photo.contains(points_px)
    usable = in_frame.copy()
    for paper in (sighting, *others):
        beyond_mm = np.abs(paper.roughly_mm(points_px)) - np.abs(paper.place(paper.paper.outline_mm)).max(
            axis=0
        )
        usable &= (beyond_mm[..., 0] > 0.5) | (beyond_mm[..., 1] > 0.5)

    def change(samples: int) -> Array:
        kernel = np.array([[-1.0] * samples + [0.0] + [1.0] * samples], np.float32) / samples
        return cv2.filter2D(colours, -1, kernel, borderType=cv2.BORDER_REPLICATE)

    def size(vectors: Array) -> Array:
        return np.sqrt(cv2.transform(vectors * vectors, np.ones((1, 3))))

    sharp, lasting = size(change(2)), change(8)
    # A shadow's edge changes lightness alone, and not by much.
    not_shadow = (size(lasting * np.array([0, 1, 1], np.float32)) > 0.16) | (np.abs(lasting[..., 0]) > 1.0)
    stepped = (
        (sharp >= cv2.dilate(sharp, np.ones((1, 9))))
        & (sharp > 0.6 * _LEAST_STEP)
        & (size(lasting) > _LEAST_STEP)
    )
    stepped &= not_shadow & (cv2.erode(usable.view(np.uint8), np.ones((1, 9))) > 0)
    order = np.cumsum(stepped, axis=1)
    rays, samples = np.nonzero(stepped & (order <= 4))
    return offsets_mm[rays, samples], rays, 0.7 ** (order[rays, samples] - 1), in_frame.sum(axis=1) * _STEP_MM


def _lines(points_mm: Array, rays: Array, weights: Array, reaches_mm: Array) -> list[_Line]:
    """The long straight lines among the steps, best first."""
    normals, bins = _directions(240), int(_REACH_MM)
    lines = []
    for _ in range(5):
        if len(points_mm) < 12:
            break
        distances = normals @ points_mm.T
        cells = np.arange(len(normals))[:, None] * bins + distances.clip(0, bins - 1).astype(int)
        votes = np.bincount(cells.ravel(), (weights * (distances > 4)).ravel(), len(normals) * bins).reshape(
            -1, bins
        )
        direction, cell = np.unravel_index((votes[:, 1:] + votes[:, :-1]).argmax(), (len(normals), bins - 1))
        normal, distance_mm = normals[direction], cell + 1.0
        near = np.abs(points_mm @ normal - distance_mm) < _ON_LINE_MM
        if near.sum() < 12:
            break
        along_x, along_y, *through = cv2.fitLine(points_mm[near], cv2.DIST_HUBER, 0.4, 0.01, 0.01).ravel()
        along = np.array([along_x, along_y])
        normal = along[::-1] * [1, -1] * np.sign((along[::-1] * [1, -1]) @ normal)
        distance_mm = float(normal @ through)
        near |= np.abs(points_mm @ normal - distance_mm) < _ON_LINE_MM

        squareness = _directions(_RAYS) @ normal
        should_hit = (squareness > 0.55) & (reaches_mm * squareness > distance_mm + 3)
        hit = np.isin(np.arange(_RAYS), rays[near])
        spread_mm = np.percentile(points_mm[near] @ along, [3, 97])
        if should_hit.sum() > 10 and hit[should_hit].mean() > 0.45 and np.ptp(spread_mm) > 40:
            lines.append(
                _Line(
                    normal,
                    distance_mm,
                    normal * distance_mm + np.outer(spread_mm, along),
                    weights[near].sum(),
                )
            )
        points_mm, rays, weights = points_mm[~near], rays[~near], weights[~near]
    return lines
