"""A tag or strip as found in a photo."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from edge.arrays import Array, median
from edge.imaging.edges import Sides
from edge.imaging.paper import Paper

_ALONG, _OUT_MM = (grid.ravel() for grid in np.meshgrid(np.linspace(-1, 1, 7), [2.0, 3.5, 5.0]))


@dataclass(frozen=True)
class Sighting:
    paper: Paper
    squares_mm: Array  # (squares, 4, 2): the corners of each square that was seen, as `place` gives them
    sides: Sides
    print_scale: float = 1.0
    mirrored: bool = False

    def place(self, paper_mm: Array) -> Array:
        """Paper coordinates as printed and as photographed: to the print's scale, and flipped in a mirror."""
        placed: Array = paper_mm * self.print_scale * np.array([1, -1 if self.mirrored else 1])
        return placed

    @cached_property
    def _homography(self) -> Array:
        return np.asarray(
            cv2.findHomography(self.squares_mm.reshape(-1, 2), self.sides.corners_px.reshape(-1, 2))[0]
        )

    @cached_property
    def _inverse(self) -> Array:
        return np.linalg.inv(self._homography)

    def roughly_px(self, placed_mm: Array) -> Array:
        """Where points would be if the paper and the skin were flat."""
        return cv2.perspectiveTransform(placed_mm.reshape(-1, 1, 2).astype(float), self._homography).reshape(
            placed_mm.shape
        )

    def roughly_mm(self, points_px: Array) -> Array:
        return cv2.perspectiveTransform(points_px.reshape(-1, 1, 2).astype(float), self._inverse).reshape(
            points_px.shape
        )

    @cached_property
    def px_per_mm(self) -> float:
        """Along the least foreshortened side of the typical square."""
        lengths_px = np.linalg.norm(
            self.sides.corners_px - np.roll(self.sides.corners_px, 1, axis=1), axis=-1
        )
        side_mm = np.linalg.norm(self.squares_mm[0, 0] - self.squares_mm[0, 1])
        return float(median((lengths_px[:, :2] + lengths_px[:, 2:]).max(axis=1) / 2) / side_mm)

    def skin_beside_mm(self) -> Array:
        """Points just off the paper, next to the squares that were seen: nothing covers the skin there."""
        half_mm = np.abs(self.place(self.paper.outline_mm)).max(axis=0)
        beside = np.vstack(
            [np.column_stack([_ALONG * half_mm[1], side * (half_mm[1] + _OUT_MM)]) for side in (1, -1)]
        )
        if half_mm[0] == half_mm[1]:
            return np.vstack([beside, beside[:, ::-1]])
        points: Array = (self.squares_mm.mean(axis=1)[:, None] + beside).reshape(-1, 2)
        return points
