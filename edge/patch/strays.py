"""Red spots where the grid has no chamber: the sign of corners that are off, or a whole row out."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array
from edge.imaging.grid import SiteGrid
from edge.imaging.unwrap import Grid
from edge.imaging.visibility import Visibility
from edge.patch.features import TILE_MM, haemoglobin

SPOT_MM = 6
_BESIDE_MM = 12.0
_LEAST_REDNESS = 0.1
_BLOTCH_MARGIN = 2.0
_OWN_FLANK = 1.25  # a strong reaction's peak is seldom exactly in its middle


@dataclass(frozen=True)
class Spots:
    """Peaks of redness. `least` is the height that this skin's own blotches seldom reach."""

    redness: Array
    grid: Grid
    least: float
    at_mm: Array
    heights: Array

    def beside(self, chamber_mm: Array) -> bool:
        """Whether a spot up to half way to the next chamber is clearly redder than this one."""
        own = max(float(self.grid.disc(self.redness, chamber_mm, 1).mean()), 0)
        return self._highest(chamber_mm, _BESIDE_MM) - _OWN_FLANK * own > self.least

    def at(self, place_mm: Array) -> bool:
        return self._highest(place_mm, SPOT_MM - 1) > 1.5 * self.least

    def _highest(self, place_mm: Array, within_mm: float) -> float:
        return float(self.heights[np.hypot(*(self.at_mm - place_mm).T) <= within_mm].max(initial=0))


def find_spots(view: Visibility) -> Spots:
    amounts = haemoglobin(view.rgb)
    usual, high = np.percentile(amounts[view.bare], [50, 75]) if view.bare.any() else (0, 0)
    amounts[~view.bare] = usual
    # The reactions themselves are kept out of the level that they are measured from.
    redness = cv2.blur(amounts, (SPOT_MM,) * 2) - cv2.blur(amounts.clip(max=float(high)), (TILE_MM,) * 2)
    low, middle = np.percentile(redness[::2, ::2], [10, 50]).tolist()
    redness -= middle
    least = max(_LEAST_REDNESS, _BLOTCH_MARGIN * (middle - low))
    # The flank of a neighbour's reaction is red too, but is no peak.
    peaks = (redness == cv2.dilate(redness, np.ones((SPOT_MM + 1,) * 2))) & (redness > least)
    return Spots(redness, view.grid, least, view.grid.to_mm(np.argwhere(peaks)[:, ::-1]), redness[peaks])


def beyond_ends_mm(grid: SiteGrid, chambers_mm: Array) -> Array:
    """Where a row before the first and a row after the last would be, unless a chamber is there."""
    ends = (grid.rows.start - 1, grid.rows.stop)
    places = np.array([grid.site_mm(row, column) for row in ends for column in grid.columns])
    free: Array = places[np.linalg.norm(places[:, None] - chambers_mm, axis=-1).min(axis=1) > _BESIDE_MM]
    return free
