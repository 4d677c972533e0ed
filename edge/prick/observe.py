"""From one photo to its wheals, and to what it shows of each site."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, islice

import numpy as np

from edge.arrays import Array, Point
from edge.errors import Notice
from edge.imaging.grid import Corners, column_lines_px
from edge.imaging.locate import open_and_locate
from edge.imaging.photo import PhotoSource
from edge.imaging.skin import Setup, Skin
from edge.panels import Panel
from edge.prick import ink_holes
from edge.prick.attribute import Claim, Placed, attribute, beyond_the_ends, flag_shifted, reach_mm
from edge.prick.examine import examine
from edge.prick.finding import Found, centres_mm
from edge.prick.layout import extent_to_read, place_sites
from edge.prick.look import Look
from edge.prick.reading import Line, PhotoRead, Scale, Wheal
from edge.prick.site import Observation, shown
from edge.prick.territory import Territory
from edge.prick.window import Method, opened, plan_windows
from edge.timing import stage

_ADVISED_SPACING_MM = 19.0  # 2 cm, less what a hand-placed corner may be out by


@dataclass(frozen=True)
class Sighted:
    """A site as one photo shows it. `facing` is 1 where the camera is square to it."""

    observation: Observation
    facing: float


@dataclass(frozen=True)
class Observed:
    photo: PhotoRead
    wheals: list[Wheal]
    sites: list[Sighted]
    warnings: list[Notice]


@dataclass(frozen=True)
class Task:
    """One photo of a test. Its wheals are numbered from `first_number`."""

    path: PhotoSource
    index: int
    first_number: int
    corners: Mapping[int, Corners]


def observe(task: Task, panel: Panel | None, setup: Setup, method: Method) -> Observed:
    columns_px = [line for corners in task.corners.values() for line in column_lines_px(corners)]
    needed_px_per_mm = 0.7 * ink_holes.PX_PER_MM if method.pen else method.spec.px_per_mm
    photo, skins = open_and_locate(task.path, setup, needed_px_per_mm, columns_px)
    layouts = place_sites(skins, panel, task.corners)

    wheals: list[Wheal] = []
    sites: list[Sighted] = []
    warnings = [notice for skin in skins for notice in skin.notices]
    plans = [
        plan_windows(skin, extent_to_read(photo, skin, placed))
        for skin, placed in zip(skins, layouts, strict=True)
    ]
    windows = opened(photo, [plan for own in plans for plan in own], method)
    for skin, placed, own in zip(skins, layouts, plans, strict=True):
        sites_mm, ends = np.reshape([place.at_mm for place in placed], (-1, 2)), beyond_the_ends(placed)
        territory = Territory(skin, skins, sites_mm, reach_mm(placed))
        examined = examine(territory, islice(windows, len(own)), [end.at_mm for end in ends])
        with stage("sites"):
            found = _in_reading_order(examined.wheals, skin)
            anothers = [wheal.anothers for wheal in found]
            claims = attribute(found, placed, anothers)
            flag_shifted(claims, compress(ends, examined.reacting))
            numbers = {}
            for index, wheal in enumerate(found):
                if not anothers[index]:
                    numbers[index] = task.first_number + len(wheals)
                    wheals.append(describe_wheal(wheal, skin, numbers[index], task.index))
            for place, look, facing, claim in zip(
                placed, examined.looks, examined.facings, claims, strict=True
            ):
                owned = None if claim.wheal is None else (numbers[claim.wheal], found[claim.wheal])
                sites.append(Sighted(_observation(place, look, claim, owned, skin, task.index), facing))
        warnings += examined.warnings + _layout_warnings(skin, placed, panel, bool(task.corners))
    return Observed(
        PhotoRead(str(task.path), photo.size_px, tuple(map(_scale, skins))), wheals, sites, warnings
    )


def _in_reading_order(wheals: Sequence[Found], skin: Skin) -> list[Found]:
    x_px, y_px = skin.surface.to_px(centres_mm(wheals)).T
    lines = np.rint(y_px / skin.surface.px_per_mm(np.zeros(2))[0] / 15)
    return [wheals[index] for index in np.lexsort((x_px, lines))]


def _observation(
    place: Placed, look: Look, claim: Claim, owned: tuple[int, Found] | None, skin: Skin, photo: int
) -> Observation:
    site, at_px = place.site, _points(skin.surface.to_px(place.at_mm))[0]
    if not site.tested:
        return Observation(site, "not-tested", photo=photo, at_px=at_px)
    if look.faults:
        return Observation(site, "unreadable", reasons=look.faults, photo=photo, at_px=at_px)
    if owned is None:
        reasons = (*claim.reasons, *look.doubts, *(["food"] if site.food else []))
        return Observation(site, "flat", reasons=reasons, photo=photo, at_px=at_px)
    number, wheal = owned
    reasons = (*claim.reasons, *wheal.reasons)
    return Observation(
        site, "measured", wheal.size, reasons, wheal.pseudopods, wheal.flare_mm, number, photo, at_px
    )


def _layout_warnings(
    skin: Skin, placed: Sequence[Placed], panel: Panel | None, by_corners: bool
) -> list[Notice]:
    warnings = []
    if placed and (spacing_mm := min(place.grid.spacing_mm for place in placed)) < _ADVISED_SPACING_MM:
        warnings.append(
            Notice(
                "close-sites",
                f"The sites are only {spacing_mm:.0f} mm apart. Space them 20 mm or more, "
                "so that reactions don't run together.",
            )
        )
    if skin.strip and not placed and not by_corners:
        number = skin.strip.number
        if panel is None:
            warnings.append(
                Notice("no-panel", "The photo has a site strip. Add --panel to tie its wheals to allergens.")
            )
        else:
            warnings.append(
                Notice(
                    "strip-not-in-panel",
                    f"Strip {number} is in the photo, but none of the panel's sites was found on it. "
                    "Check the panel and the strip.",
                )
            )
    return warnings


def _points(points_px: Array) -> tuple[Point, ...]:
    return tuple(zip(*points_px.reshape(-1, 2).T.astype(float).round(2).tolist(), strict=True))


def _line(ends_px: Array) -> Line:
    start, end = _points(ends_px)
    return start, end


def describe_wheal(found: Found, skin: Skin, number: int, photo: int) -> Wheal:
    size, measures = found.size, found.measures
    points_mm = np.concatenate([measures.longest_ends_mm, measures.perpendicular_ends_mm, found.outline_mm])
    points_px = _points(skin.surface.to_px(points_mm))
    low_mm, high_mm = size.longest_interval_mm
    return Wheal(
        number=number,
        photo=photo,
        longest_mm=shown(size.longest_mm),
        perpendicular_mm=shown(size.perpendicular_mm),
        mean_mm=shown(size.mean_mm),
        area_mm2=shown(size.area_mm2),
        longest_interval_mm=(shown(low_mm), shown(high_mm)),
        pseudopods=found.pseudopods,
        flare_mm=None if found.flare_mm is None else shown(found.flare_mm),
        reasons=found.reasons,
        longest_px=(points_px[0], points_px[1]),
        perpendicular_px=(points_px[2], points_px[3]),
        outline_px=points_px[4:],
    )


def _scale(skin: Skin) -> Scale:
    sighting, surface = skin.sighting, skin.surface
    paper_px = surface.to_px(skin.paper_outlines_mm[0]) if sighting else np.empty((0, 2))
    return Scale(
        source="strip"
        if skin.strip
        else "given"
        if not sighting
        else "coded-tag"
        if sighting.paper.markers
        else "plain-tag",
        strip=skin.strip.number if skin.strip else None,
        mirrored=bool(sighting and sighting.mirrored),
        px_per_mm=round(surface.px_per_mm(np.zeros(2))[0], 3),
        curve=skin.curve,
        arm_mm=round(2 * np.pi / surface.curvature_per_mm) if surface.curvature_per_mm else None,
        paper_px=_points(sighting.sides.corners_px if sighting and not sighting.paper.markers else paper_px),
        arm_edges_px=tuple(map(_line, skin.arm_edges_px)),
        projection=tuple(surface.projection.ravel().tolist()),
        curvature_per_mm=surface.curvature_per_mm,
    )
