"""Ink that goes round a site without making a ring: a wide gap, dots, a dry pen, or the strip in the way."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from edge.arrays import Array, compass, percentile
from edge.imaging.unwrap import Grid

_DARKER_THAN_SHADE = 0.25  # a wheal's own rim is no ink
_ABOVE_TEXTURE = 3.0
_DOT_MM = 0.9  # each mark is thickened by this, so that a row of dots is a line
_RAYS_MM = compass(32)[:, None] * np.arange(1.5, 13, 0.4)[:, None]
# A prick lies a little off its site, so the rays start from several places.
_STARTS_MM = np.array([[0, 0], [3, 0], [-3, 0], [0, 3], [0, -3]])
_MOST_OF_THE_WAY = 0.62


@dataclass(frozen=True)
class Marks:
    density: Array  # the absorbance of thin lines
    grid: Grid

    @cached_property
    def _mask(self) -> Array:
        least = max(_DARKER_THAN_SHADE, _ABOVE_TEXTURE * percentile(self.density[::8, ::8].ravel(), 85))
        side_px = round(_DOT_MM * self.grid.px_per_mm)
        return cv2.dilate((self.density > least).view(np.uint8), np.ones((side_px, side_px), np.uint8))

    def go_round(self, site_mm: Array) -> bool:
        probes = self.grid.from_mm(site_mm + _STARTS_MM[:, None, None] + _RAYS_MM).astype(np.float32)
        inked = cv2.remap(self._mask, probes.reshape(-1, *_RAYS_MM.shape[1:]), None, cv2.INTER_NEAREST)
        # A ray that starts in a mark, such as the puncture, has to meet another.
        meets = (inked[:, 1:] > inked[:, :-1]).any(axis=1)
        return bool(meets.reshape(len(_STARTS_MM), -1).mean(axis=1).max() > _MOST_OF_THE_WAY)
