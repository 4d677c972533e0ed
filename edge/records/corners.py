"""The corner sites of each strip, as a person places and moves them on a photo."""

from collections.abc import Mapping

import numpy as np

from edge.arrays import Point
from edge.imaging.grid import SiteGrid
from edge.panels import Panel, PanelSite
from edge.records.record import PatchTest, SkinTest

Place = tuple[int, int]  # row and column


def corner_places(panel: Panel, strip: int) -> list[Place]:
    """In the order of `set_corners`. A single row or column repeats its ends."""
    rows, columns = zip(*((s.row, s.column) for s in panel.sites if s.strip == strip), strict=True)
    top, bottom, left, right = min(rows), max(rows), min(columns), max(columns)
    return [(top, left), (top, right), (bottom, right), (bottom, left)]


def sites_between(panel: Panel, strip: int, corners_px: Mapping[Place, Point]) -> dict[PanelSite, Point]:
    """Roughly where the corners put each site, to show while they are moved."""
    places = corner_places(panel, strip)
    (top, left), (bottom, right) = places[0], places[2]
    grid = SiteGrid(np.array([corners_px[p] for p in places]), range(top, bottom + 1), range(left, right + 1))
    return {s: tuple(grid.site_mm(s.row, s.column).tolist()) for s in panel.sites if s.strip == strip}


def known_corners(test: SkinTest, photo: str) -> dict[int, dict[Place, Point]]:
    """By strip: those that a person marked in the photo, or else those that its reading found."""
    marked = {m.strip: m.corners_px for one in test.captures if one.name == photo for m in one.marked}
    return {
        strip: dict(zip(corner_places(test.panel, strip), four, strict=True))
        for strip, four in sorted((_found(test, photo) | marked).items())
    }


def _found(test: SkinTest, photo: str) -> dict[int, tuple[Point, ...]]:
    if isinstance(test, PatchTest):
        days = [one for one in (test.reading.photos if test.reading else ()) if one.file == photo]
        return {seen.strip: seen.corners_px for one in days for seen in one.strips if seen.corners_px}
    files, found = [one.file for one in test.machine.photos], {}
    placed = [s for s in test.machine.sites if s.at_px and s.photo is not None and files[s.photo] == photo]
    for strip in {site.strip for site in placed}:
        at_px = {(s.row, s.column): s.at_px for s in placed if s.strip == strip and s.at_px}
        known = np.array([(*place, 1) for place in at_px])
        corners = np.array([(*place, 1) for place in corner_places(test.panel, strip)])
        if np.linalg.matrix_rank(known) == np.linalg.matrix_rank(np.vstack([known, corners])):
            fitted = corners @ np.linalg.lstsq(known, np.array(list(at_px.values())), rcond=None)[0]
            found[strip] = tuple(
                at_px.get((row, column), (x, y))
                for (row, column, _), (x, y) in zip(corners.tolist(), fitted.tolist(), strict=True)
            )
    return found
