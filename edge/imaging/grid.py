"""A grid of sites on the skin, from the printed strip or from its four corner sites."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edge.arrays import Array, Point
from edge.errors import SkinreadError
from edge.imaging.paper import COLUMNS, ROWS
from edge.imaging.skin import Skin

Corners = Sequence[Point]
_LEAST_SPACING_MM = 5.0
_LONE_SPACING_MM = 20.0
_CRAMPED_MM = 19.0
_MOST_UNEVEN = 2.5


@dataclass(frozen=True)
class SiteGrid:
    """`corners_mm` are the first row's first and last sites, and then the last row's last and first."""

    corners_mm: Array
    rows: range
    columns: range

    def site_mm(self, row: int, column: int) -> Array:
        """Rows and columns beyond the grid continue it."""
        down = (row - self.rows[0]) / max(len(self.rows) - 1, 1)
        across = (column - self.columns[0]) / max(len(self.columns) - 1, 1)
        site: Array = (
            np.array([(1 - down) * (1 - across), (1 - down) * across, down * across, down * (1 - across)])
            @ self.corners_mm
        )
        return site

    @cached_property
    def sides_mm(self) -> Array:
        """The lengths of the first row, the last column, the last row and the first column."""
        lengths: Array = np.linalg.norm(self.corners_mm - np.roll(self.corners_mm, -1, axis=0), axis=1)
        return lengths

    @cached_property
    def spacing_mm(self) -> float:
        """The least distance between neighbouring sites."""
        gaps = [len(self.columns) - 1, len(self.rows) - 1] * 2
        return float(
            min(
                (side / gap for side, gap in zip(self.sides_mm, gaps, strict=True) if gap),
                default=_LONE_SPACING_MM,
            )
        )


def strip_grid(skin: Skin) -> SiteGrid:
    assert skin.strip
    corners = ((1, 1), (1, COLUMNS), (ROWS, COLUMNS), (ROWS, 1))
    corners_mm = skin.from_paper(np.array([skin.strip.site_mm(*corner) for corner in corners]))
    return SiteGrid(corners_mm, range(1, ROWS + 1), range(1, COLUMNS + 1))


def column_lines_px(corners_px: Corners) -> list[Array]:
    """The first and last columns, which run along the arm. A single row gives none."""
    corners = np.array(corners_px, float)
    return [line for line in (corners[[0, 3]], corners[[1, 2]]) if np.linalg.norm(line[1] - line[0]) > 20]


def corner_grid(skin: Skin, corners_px: Corners, rows: range, columns: range) -> SiteGrid:
    corners_mm = skin.surface.to_mm(np.array(corners_px, float))
    if not np.isfinite(corners_mm).all():
        raise SkinreadError(
            "bad-corners",
            "A corner site lies off the arm that the tag is on. Check the corners, "
            "which are x,y in the full-size photo, and the arm's size.",
        )
    grid = SiteGrid(corners_mm, rows, columns)
    sides = np.roll(corners_mm, -1, axis=0) - corners_mm
    turns = (sides[:, ::-1] * [1, -1] * np.roll(sides, -1, axis=0)).sum(axis=1)
    crossed = len(rows) > 1 and len(columns) > 1 and turns.min() * turns.max() <= 0
    # A single column's corners come in equal pairs, and so do a single row's.
    doubled = sides[::2] if len(columns) == 1 else sides[1::2] if len(rows) == 1 else np.zeros((1, 2))
    if crossed or np.linalg.norm(doubled, axis=1).max() > _LEAST_SPACING_MM:
        raise SkinreadError(
            "bad-corners",
            "The corners are out of order. Give the first row's first and last sites, "
            "and then the last row's last and first.",
        )
    if _is_transposed(grid):
        raise SkinreadError(
            "bad-corners",
            f"The corners seem to swap rows and columns: they put sites only {grid.spacing_mm:.0f} mm apart. "
            f"Go first along a row of {len(columns)} sites, and then down a column of {len(rows)}.",
        )
    if grid.spacing_mm < _LEAST_SPACING_MM:
        raise SkinreadError(
            "bad-corners",
            f"The corners put the sites only {grid.spacing_mm:.1f} mm apart. Check their order, "
            "the panel and the scale.",
        )
    return grid


def _is_transposed(grid: SiteGrid) -> bool:
    """Whether a cramped, lopsided grid would be far more even with the second and fourth corners swapped."""
    gaps = np.array([len(grid.columns), len(grid.rows)]) - 1
    if not gaps.all() or not 0 < grid.spacing_mm < _CRAMPED_MM:
        return False
    sides_mm = grid.sides_mm[:2] + grid.sides_mm[2:]
    given, swapped = (steps.max() / steps.min() for steps in (sides_mm / gaps, sides_mm[::-1] / gaps))
    return bool(given > max(_MOST_UNEVEN, 2 * swapped))
