"""The flat redness round a site."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from edge.arrays import Array, distances, percentile
from edge.imaging.visibility import Visibility
from edge.prick.measure import Measures, longest_ends

FAINT, VISIBLE = 0.063, 0.09  # log red over green, above the skin's own
_LONGEST_MM = 70.0


@dataclass(frozen=True)
class Redness:
    view: Visibility

    @cached_property
    def excess(self) -> Array:
        """How much redder than its surroundings the skin is, and 0 where it isn't bare."""
        bare = self.view.bare
        red = cv2.medianBlur(np.ascontiguousarray(self.view.colours[..., 1]), 3)
        # Shade reddens skin too, and follows the arm, so each line along the arm has its own baseline.
        ordered = np.sort(np.where(bare, red, np.inf), axis=1)
        baseline = ordered[np.arange(len(red)), bare.sum(axis=1) // 4]
        return cv2.GaussianBlur(
            np.where(bare, red - np.nan_to_num(baseline, posinf=0)[:, None], 0), (0, 0), 1.0
        )

    def at(self, site_mm: Array, radius_mm: float) -> float:
        values = self.view.grid.disc(self.excess, site_mm, radius_mm)
        return percentile(values, 75) if len(values) else 0.0

    def flare_mm(self, outline_mm: Array, wheal: Measures, others_mm: Array) -> float | None:
        """The longest diameter at half strength, or `None` if it is invisible or runs into another's."""
        centre_mm = wheal.centre_mm
        strength = self.at(centre_mm, wheal.longest_mm / 2 + 2.5)
        if strength < VISIBLE:
            return None
        # A flare that reaches the rim of this square is too long anyway.
        square_mm = centre_mm + np.array([[-1], [1]]) * (_LONGEST_MM + 2)
        (left, top), (right, bottom) = self.view.grid.from_mm(square_mm).clip(0).astype(int).tolist()
        grid = replace(self.view.grid, corner_mm=self.view.grid.to_mm(np.array([left, top]) - 0.5))
        excess = self.excess[top : bottom + 1, left : right + 1]
        red = (excess > strength / 2).view(np.uint8) | grid.fill(excess.shape, [outline_mm])
        centre = grid.from_mm(centre_mm).tolist()

        def holds(contour: Array, point: list[float]) -> bool:
            return cv2.pointPolygonTest(contour, point, False) >= 0

        for contour in cv2.findContours(red, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            if len(contour) > 3 and holds(contour, centre):
                longest_mm = (math.dist(*longest_ends(cv2.convexHull(contour)[:, 0])) + 0.5) / grid.px_per_mm
                near = grid.from_mm(others_mm[distances(others_mm, centre_mm) <= longest_mm]).tolist()
                apart = longest_mm < _LONGEST_MM and not any(holds(contour, other) for other in near)
                return longest_mm if apart and longest_mm > wheal.longest_mm + 2 else None
        return None
