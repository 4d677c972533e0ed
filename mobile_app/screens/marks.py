"""What is drawn over a test's photo."""

import math

from edge.arrays import Point
from edge.prick.corrections import strays
from edge.records import patch, review
from edge.records.record import PatchTest, PrickTest, SkinTest
from edge.reports.crops import wheal_of
from mobile_app import words
from mobile_app.i18n import _
from mobile_app.widgets.photo_view import Mark, PhotoView

_MARGIN = 1.45


def marks_of(test: SkinTest, photo: str, chosen: int | None = None) -> list[Mark]:
    if test.stale:
        return []
    return _prick_marks(test, photo, chosen) if isinstance(test, PrickTest) else _patch_marks(test, photo)


def _prick_marks(test: PrickTest, photo: str, chosen: int | None) -> list[Mark]:
    reading, flagged = test.reading, review.unsettled(test)
    number = [one.file for one in reading.photos].index(photo)
    marks = [
        Mark(w.outline_px[0], (_("No site"),), w.outline_px, "warn")
        for w in strays(reading)
        if w.photo == number
    ]
    for index, site in enumerate(reading.sites):
        if site.photo == number and site.at_px:
            wheal, (result, tone) = wheal_of(reading, index), words.result(test, index)
            size = result if site.longest_mm is None else f"{site.longest_mm:.1f}"
            lines = site.allergen, size + " ?" * (index in flagged)
            outline_px = wheal.outline_px if wheal else ()
            marks.append(
                Mark(site.at_px, lines, outline_px, "warn" if index in flagged else tone, index == chosen)
            )
    return marks


def _patch_marks(test: PatchTest, photo: str) -> list[Mark]:
    (day,) = (one for one in test.days if one.capture == photo)
    visits = {index: patch.machine_visit(test, index, day) for index in range(len(test.panel.sites))}
    return [
        Mark(visit.at_px, (words.numbered(test.panel, index),), _ring(visit.at_px, visit.radius_px or 0))
        for index, visit in visits.items()
        if visit and visit.at_px
    ]


def _ring(centre_px: Point, radius_px: float) -> list[Point]:
    turns = (math.tau * step / 24 for step in range(24))
    return [(centre_px[0] + radius_px * math.cos(a), centre_px[1] + radius_px * math.sin(a)) for a in turns]


def frame_marks(view: PhotoView) -> None:
    """Zoom to the sites, and leave room for their labels."""
    points = [point for mark in view.marks for point in (mark.at_px, *mark.outline_px) if point]
    if len(points) < 2:
        return view.fit()
    (left, right), (top, bottom) = ((min(axis), max(axis)) for axis in zip(*points, strict=True))
    room = (_MARGIN - 1) * max(right - left, bottom - top)
    return view.look_at(
        ((left + right) / 2, (top + bottom) / 2 + room / 8),
        (right - left + room * 0.6, bottom - top + room * 0.7),
    )
