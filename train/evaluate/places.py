"""Lining up what the label, the ruler and the model each say about the same place on the skin."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from edge.arrays import Array
from edge.prick.measure import measure
from edge.prick.reading import Wheal
from edge.prick.site import Site
from train.clinic.case import Case
from train.clinic.geometry import distance_outside, on_skin_mm, surface_at
from train.clinic.index import Ruler
from train.wheal.matching import match

REACH_MM = 7.0  # a point belongs to a wheal whose edge is this near


@dataclass
class Place:
    """A wheal that anyone saw, or a pricked site. Without `at_px`, only a ruler size tells of it."""

    at_px: Array | None
    listed: bool = True  # by the label, the index or the panel, and not by the model alone
    outline_px: Array | None = None
    ruler: Ruler | None = None
    wheal: Wheal | None = None
    dice: float = 0.0
    site: Site | None = None  # the model's verdict on the panel's site here
    paired_by_size: bool = False


def line_up(case: Case, wheals: Sequence[Wheal], sites: Sequence[Site]) -> list[Place]:
    """Outlines pair by overlap, points by distance, and only ruler sizes with no position by size."""
    places = [
        Place(
            outline_px.mean(axis=0),
            outline_px=outline_px,
            wheal=None if best.predicted is None else wheals[best.predicted],
            dice=best.dice,
        )
        for outline_px, best in zip(
            case.wheals_px, match(case.wheals_px, [np.array(w.outline_px) for w in wheals]), strict=True
        )
    ]
    placed = [ruler for ruler in case.rulers if ruler.at_px]
    for ruler, place in zip(placed, _settle(case, places, [r.at_px for r in placed]), strict=True):
        place.ruler = ruler
    _settle(case, places, case.sites_px)
    seen = [site for site in sites if site.at_px and site.state != "not-tested"]
    for site, at in _nearest(case, [np.array([site.at_px]) for site in seen], list(map(_shape, places))):
        places[at].site = seen[site]
    _add_model_wheals(case, places, wheals)
    _add_unplaced(case, places, [ruler for ruler in case.rulers if not ruler.at_px])
    return places


def _shape(place: Place) -> Array:
    return np.array([place.at_px]) if place.outline_px is None else place.outline_px


def _settle(case: Case, places: list[Place], points_px: Sequence[object]) -> list[Place]:
    """The place at each point, which is added if it is new."""
    points = [np.array([point], float) for point in points_px]
    known = {point: places[at] for point, at in _nearest(case, points, list(map(_shape, places)))}
    new = {index: Place(point[0]) for index, point in enumerate(points) if index not in known}
    places += new.values()
    return [(known | new)[index] for index in range(len(points))]


def _nearest(case: Case, points_px: Sequence[Array], shapes_px: Sequence[Array]) -> Iterator[tuple[int, int]]:
    """Pairs of indices, nearest first and each used once. A point is a shape with one corner."""
    near = []
    for i, (point_px,) in enumerate(points_px):
        surface = surface_at(case.surfaces, point_px)
        reach_px = REACH_MM * surface.px_per_mm(np.nan_to_num(surface.to_mm(point_px)))[0]
        near += [
            (float(np.linalg.norm(point_px - shape.mean(axis=0))), i, j)
            for j, shape in enumerate(shapes_px)
            if distance_outside(shape, point_px) <= reach_px
        ]
    used_points, used_shapes = set(), set()
    for _, i, j in sorted(near):
        if i not in used_points and j not in used_shapes:
            used_points.add(i)
            used_shapes.add(j)
            yield i, j


def _add_model_wheals(case: Case, places: list[Place], wheals: Sequence[Wheal]) -> None:
    """Those that overlap no outline. A panel's site keeps the wheal that the reader gave it."""
    taken = {place.wheal.number for place in places if place.wheal}
    spare = {wheal.number: wheal for wheal in wheals if wheal.number not in taken}
    bare = [place for place in places if place.outline_px is None]
    for place in bare:
        if place.site and place.site.wheal in spare:
            place.wheal = spare.pop(place.site.wheal)
    points, rest = [place for place in bare if not place.site], list(spare.values())
    for at, index in _nearest(case, list(map(_shape, points)), [np.array(w.outline_px) for w in rest]):
        points[at].wheal = spare.pop(rest[index].number)
    places += [Place(np.mean(wheal.outline_px, axis=0), False, wheal=wheal) for wheal in spare.values()]


def _add_unplaced(case: Case, places: list[Place], rulers: Sequence[Ruler]) -> None:
    """Sizes go to the nearest size, and each 0 to the largest wheal of the model's that is left."""
    raised = [ruler for ruler in rulers if ruler.longest_mm]
    free = [p for p in places if not p.ruler and (p.outline_px is not None if case.label else p.wheal)]
    gaps_mm = np.subtract.outer([r.longest_mm for r in raised], [_longest_mm(case, p) for p in free])
    pairs = {int(ruler): free[at] for ruler, at in zip(*linear_sum_assignment(gaps_mm**2), strict=True)}
    guessed = len(rulers) > 1 or len(free) > 1
    for index, ruler in enumerate(raised):
        _give(places, pairs.get(index), ruler, guessed)
    bare = [place for place in places if not place.ruler and place.outline_px is None]
    bare.sort(key=lambda place: _longest_mm(case, place))
    for ruler in rulers:
        if not ruler.longest_mm:
            _give(places, bare.pop() if bare else None, ruler, guessed)


def _give(places: list[Place], place: Place | None, ruler: Ruler, guessed: bool) -> None:
    if place is None:
        places.append(place := Place(None))
    place.ruler, place.listed, place.paired_by_size = ruler, True, guessed


def _longest_mm(case: Case, place: Place) -> float:
    if place.outline_px is not None:
        return measure(on_skin_mm(case.surfaces, place.outline_px)).longest_mm
    return place.wheal.longest_mm if place.wheal else 0.0
