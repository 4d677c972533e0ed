"""Where each strip of chambers lies in each day's photo."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array, distances
from edge.errors import Notice, SkinreadError
from edge.imaging.grid import Corners, SiteGrid, corner_grid
from edge.imaging.photo import Photo
from edge.imaging.skin import Skin
from edge.panels import Panel, PanelSite
from edge.patch.align import Match, find_marks, match_marks
from edge.patch.features import CHAMBER_RADIUS_MM
from edge.patch.reading import Placement
from edge.timing import stage

_LONGEST_STRIP_MM = 400.0
_FURTHEST_PX = 1e5
_SAME_FRAMING_MM = 3.0
_SAME_CHAMBER_MM = 8.0


@dataclass(frozen=True)
class Day:
    photo: Photo
    skin: Skin


@dataclass(frozen=True)
class Placed:
    """A strip in one photo. `doubts` are reasons to review all of its chambers."""

    strip: int
    placement: Placement
    grid: SiteGrid | None
    doubts: tuple[str, ...] = ()


def strips_of(panel: Panel) -> dict[int, list[PanelSite]]:
    return {number: [site for site in panel.sites if site.strip == number] for number in panel.strips}


def check_corners(panel: Panel, corners: Sequence[Corners], photos: int) -> None:
    if not all(np.abs(points).max() < _FURTHEST_PX for points in corners):
        raise SkinreadError("bad-corners", "A corner or --at is nowhere near the photo. Give x,y in pixels.")
    strips = len(strips_of(panel))
    if len(corners) not in (strips, strips * photos):
        each = (
            f", or {strips * photos} times to mark them in every photo, photo by photo" if photos > 1 else ""
        )
        raise SkinreadError(
            "bad-corners",
            f"The panel has {strips} strip(s), and --corners was given {len(corners)} time(s). "
            f"Give it once for each strip, in order{each}.",
        )


def place_strips(panel: Panel, corners: Sequence[Corners], days: Sequence[Day]) -> list[list[Placed]]:
    """For each photo, each strip. Corners for one photo only are the first's, and are carried to the rest."""
    strips = strips_of(panel)
    sets = [corners[start : start + len(strips)] for start in range(0, len(corners), len(strips))]
    given = [
        {number: _grid(day, points, strips[number]) for number, points in zip(strips, own, strict=True)}
        for day, own in zip(days, sets, strict=False)
    ]
    for grids in given:
        _check_apart(strips, grids)
    placed = [[Placed(number, "given", grid) for number, grid in given[0].items()]]
    with stage("align"), ThreadPoolExecutor(2) as pool:
        marks = list(pool.map(lambda day: find_marks(day.photo, day.skin), days if len(days) > 1 else ()))
        for index, day in enumerate(days[1:], 1):
            match = match_marks(marks[0], marks[index])
            placed.append(
                [
                    _checked(number, grid, given[index][number], match)
                    if index < len(given)
                    else _carried(number, grid, match, days[0], day)
                    for number, grid in given[0].items()
                ]
            )
    return placed


def _grid(day: Day, corners: Corners, sites: Sequence[PanelSite]) -> SiteGrid:
    rows, columns = [site.row for site in sites], [site.column for site in sites]
    grid = corner_grid(
        day.skin, corners, range(min(rows), max(rows) + 1), range(min(columns), max(columns) + 1)
    )
    if np.ptp(grid.corners_mm, axis=0).max() > _LONGEST_STRIP_MM:
        raise SkinreadError(
            "bad-corners", "The corners make a strip over 40 cm long. Check them and the scale."
        )
    return grid


def _check_apart(strips: dict[int, list[PanelSite]], grids: dict[int, SiteGrid]) -> None:
    sites = [site for own in strips.values() for site in own]
    centres_mm = np.array([grids[site.strip].site_mm(site.row, site.column) for site in sites])
    close = np.triu(np.linalg.norm(centres_mm[:, None] - centres_mm, axis=-1) < 2 * CHAMBER_RADIUS_MM, 1)
    for one, other in np.argwhere(close)[:1]:
        raise SkinreadError(
            "bad-corners",
            f"The corners put {sites[one].allergen} and {sites[other].allergen} on the same skin. "
            "Check each strip's corners, and the scale.",
        )


def _checked(number: int, first: SiteGrid, own: SiteGrid, match: Match) -> Placed:
    """Corners given for both days must mark the same skin: a strip turned round swaps its allergens."""
    expected_mm = match.carry(first.corners_mm)
    if expected_mm is None:
        off_mm = np.abs(first.sides_mm - own.sides_mm).max() / 2
    else:
        off_mm = distances(expected_mm, own.corners_mm).max()
    disagree = off_mm > _SAME_CHAMBER_MM or _turn(first) * _turn(own) < 0
    return Placed(number, "given", own, ("corners-disagree",) if disagree else ())


def _carried(number: int, grid: SiteGrid, match: Match, first: Day, day: Day) -> Placed:
    if (corners_mm := match.carry(grid.corners_mm)) is not None:
        return Placed(number, "matched", SiteGrid(corners_mm, grid.rows, grid.columns))

    def at_same_pixels_mm(points_mm: Array) -> Array:
        return day.skin.surface.to_mm(first.skin.surface.to_px(points_mm))

    # The tag, and any marks that matched too far off to place the strip, must be where they were.
    then_mm, now_mm = (np.vstack([[0, 0], marks_mm]) for marks_mm in (match.from_mm, match.to_mm))
    moved_mm = distances(at_same_pixels_mm(then_mm), now_mm)
    unmoved = first.photo.size_px == day.photo.size_px and (moved_mm < _SAME_FRAMING_MM).all()
    corners_mm = at_same_pixels_mm(grid.corners_mm)
    if unmoved and np.isfinite(corners_mm).all():
        return Placed(
            number, "same-pixels", SiteGrid(corners_mm, grid.rows, grid.columns), ("place-assumed",)
        )
    return Placed(number, "lost", None)


def _turn(grid: SiteGrid) -> float:
    """Positive where the corners run clockwise, as they do with row 1 at the top and column 1 on the left."""
    if min(len(grid.rows), len(grid.columns)) < 2:
        return 0.0
    return cv2.contourArea(grid.corners_mm.astype(np.float32), oriented=True)


def layout_warnings(strips: Sequence[Placed]) -> Iterator[Notice]:
    findings = {
        "not-aligned": (
            [one.strip for one in strips if one.grid is None],
            "wasn't found again, and is not read. Give --corners or --at for every photo",
        ),
        "place-assumed": (
            [one.strip for one in strips if "place-assumed" in one.doubts],
            "couldn't be matched by the skin's marks, so the first photo's pixels were used. "
            "Check the overlay, or give --corners or --at for every photo",
        ),
        "corners-disagree": (
            [one.strip for one in strips if "corners-disagree" in one.doubts],
            "is marked on other skin than in the first photo. Check the corners' order and the overlays",
        ),
        "corners-mirrored": (
            [one.strip for one in strips if one.grid and _turn(one.grid) < 0],
            "has column 1 on the right of its first row. Left and right swap when a strip is turned onto "
            "the back: check chamber 1 in the overlay",
        ),
    }
    for code, (numbers, finding) in findings.items():
        if numbers:
            yield Notice(code, f"Strip {', '.join(map(str, numbers))} {finding}.")
