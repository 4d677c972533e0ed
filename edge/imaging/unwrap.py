"""The skin laid flat, at a fixed number of pixels per millimetre."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from edge.arrays import Array
from edge.imaging.photo import Photo
from edge.imaging.surface import Surface

GRAZING = float(np.cos(np.radians(74)))  # skin seen more from the side than this shows nothing
_REACH_MM = 400.0  # a tag says nothing about skin further away than this
_OVER_THE_FRAME = np.mgrid[0:1:49j, 0:1:49j].reshape(2, -1).T


@dataclass(frozen=True)
class Grid:
    """How an image's pixels lie on the skin."""

    corner_mm: Array  # the outer corner of the first pixel
    px_per_mm: float

    def to_mm(self, points: Array) -> Array:
        on_skin: Array = self.corner_mm + (points + 0.5) / self.px_per_mm
        return on_skin

    def from_mm(self, points_mm: Array) -> Array:
        in_image: Array = (points_mm - self.corner_mm) * self.px_per_mm - 0.5
        return in_image

    def fill(self, shape: tuple[int, ...], outlines_mm: list[Array]) -> Array:
        """A mask of 0 and 1 with the outlines filled."""
        mask = np.zeros(shape[:2], np.uint8)
        for outline in outlines_mm:
            cv2.fillPoly(mask, [np.rint(self.from_mm(outline) * 16).astype(np.int32)], 1, shift=4)
        return mask

    def disc(self, image: Array, centre_mm: Array, radius_mm: float) -> Array:
        """The image's values within a circle, leaving out any part of it beyond the image."""
        stencil = _disc(round(radius_mm * self.px_per_mm, 1))
        (u, v), (corner_u, corner_v), side = centre_mm.tolist(), self.corner_mm.tolist(), len(stencil)
        left = round((u - corner_u) * self.px_per_mm - 0.5) - side // 2
        top = round((v - corner_v) * self.px_per_mm - 0.5) - side // 2
        window = image[max(0, top) : max(0, top + side), max(0, left) : max(0, left + side)]
        if window.shape[:2] != stencil.shape:
            stencil = stencil[max(0, -top) :, max(0, -left) :][: window.shape[0], : window.shape[1]]
        values: Array = window[stencil]
        return values


@lru_cache(maxsize=256)
def _disc(radius: float) -> Array:
    squares = np.arange(-int(radius), int(radius) + 1) ** 2
    inside: Array = squares[:, None] + squares <= radius**2
    return inside


@dataclass(frozen=True)
class Unwrapped:
    rgb: Array
    seen: Array  # 1 where the photo shows this skin, and else 0
    grid: Grid


def visible_extent(photo: Photo, surface: Surface) -> Array:
    """The lowest and highest (u, v) that the photo shows well enough to read."""
    points_mm = surface.to_mm(_OVER_THE_FRAME * photo.size_px - 0.5).T
    points_mm = points_mm.compress(surface.facing(*points_mm) > GRAZING, axis=1)
    low, high = points_mm.min(axis=1, initial=0), points_mm.max(axis=1, initial=0)
    if surface.curvature_per_mm:
        # Rays are sparse on skin that turns away, so walk round the arm as well.
        v_mm = np.linspace(-np.pi, np.pi, 121)[:, None] / surface.curvature_per_mm
        u_mm = np.linspace(low[0], high[0], 9)
        shown = ((surface.facing(u_mm, v_mm) > GRAZING) & photo.contains(surface.project(u_mm, v_mm))).any(
            axis=1
        )
        low[1], high[1] = v_mm[shown].min(initial=low[1]), v_mm[shown].max(initial=high[1])
    reach_mm = np.inf if surface.is_square_on else _REACH_MM
    extent_mm: Array = np.clip([low, high], -reach_mm, reach_mm)
    return extent_mm


def unwrap(photo: Photo, surface: Surface, extent_mm: Array, px_per_mm: float) -> Unwrapped:
    grid = Grid(extent_mm[0], px_per_mm)
    # Whole steps of 4 pixels let coarser grids share this one's corner.
    width, height = (np.ceil((extent_mm[1] - extent_mm[0]) * px_per_mm / 4 - 1e-6).clip(1) * 4).astype(int)
    u_mm = (grid.corner_mm[0] + (np.arange(width) + 0.5) / px_per_mm).astype(np.float32)
    v_mm = (grid.corner_mm[1] + (np.arange(height)[:, None] + 0.5) / px_per_mm).astype(np.float32)
    points_px = surface.project(u_mm, v_mm)
    # Sampling from more than twice the resolution would alias.
    source = photo.reduced(surface.px_per_mm(extent_mm.mean(axis=0))[0] / px_per_mm)
    in_frame = cv2.inRange(points_px, (-0.5, -0.5), (photo.size_px[0] - 0.5, photo.size_px[1] - 0.5))
    seen = in_frame & (surface.facing(u_mm, v_mm) > GRAZING).view(np.uint8)
    return Unwrapped(source.sample(points_px), seen, grid)
