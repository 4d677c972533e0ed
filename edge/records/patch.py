"""The steps of a patch test: the strips go on, come off, and are read on several days."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from edge.errors import SkinreadError
from edge.imaging.grid import Corners
from edge.imaging.photo import PhotoBytes
from edge.panels import Panel
from edge.patch.reader import PatchReader
from edge.patch.reading import Visit
from edge.patch.series import MOST_HOURS
from edge.records.clock import check_order, or_now
from edge.records.patient import Patient
from edge.records.photos import NewPhoto
from edge.records.record import Finding, PatchDay, PatchTest, check_draft, edit
from edge.records.settings import Settings

_LEAST_HOURS = 12


@dataclass(frozen=True)
class Due:
    day: int
    at: datetime
    overdue: bool  # its calendar day has passed


def start(patient: Patient, panel: Panel, settings: Settings, at: datetime | None = None) -> PatchTest:
    return PatchTest(
        patient=patient.id,
        started=or_now(at),
        panel=panel,
        relevance=(None,) * len(panel.sites),
        read_days=tuple(sorted(set(settings.read_days))),
        tag_mm=settings.tag_mm,
    )


def set_panel(test: PatchTest, panel: Panel) -> PatchTest:
    if test.removed:
        raise SkinreadError(
            "panel-fixed", "The strips are off, so the panel is fixed. Grade a chamber NT to skip it."
        )
    return edit(test, panel=panel, relevance=(None,) * len(panel.sites), applied=None)


def apply_strips(test: PatchTest, first_chamber_confirmed: bool, at: datetime | None = None) -> PatchTest:
    """Day 0. Left and right swap when a strip is turned onto the back, so chamber 1 must be confirmed."""
    if not first_chamber_confirmed:
        raise SkinreadError(
            "first-chamber",
            f"Confirm that {test.panel.sites[0].allergen} is where the panel shows it, as seen on the back.",
        )
    if test.removed:
        raise SkinreadError("out-of-order", "The strips are already off. Start a new test for new strips.")
    return edit(test, applied=or_now(at))


def remove_strips(test: PatchTest, lifted: Sequence[int] = (), at: datetime | None = None) -> PatchTest:
    """A lifted chamber had no contact, so it gets no grade. Call this again to change which are lifted."""
    if test.applied is None:
        raise SkinreadError("out-of-order", "Record when the strips went on first.")
    at = or_now(at or test.removed)
    check_order(test.applied, "day 0", at, "the removal")
    if not set(lifted) <= set(range(len(test.panel.sites))):
        raise SkinreadError("bad-chamber", "That is not a chamber of this test. Choose one of the panel's.")
    return edit(test, removed=at, lifted=tuple(sorted(set(lifted))))


def undo_removal(test: PatchTest) -> PatchTest:
    if test.days:
        raise SkinreadError("out-of-order", "The test has been read since. Remove its readings first.")
    return edit(test, removed=None, lifted=())


def add_day(test: PatchTest, photo: NewPhoto | None = None, at: datetime | None = None) -> PatchTest:
    """A reading, at the photo's time if there is one. On a day already read it replaces the photo."""
    if test.applied is None or test.removed is None:
        raise SkinreadError("out-of-order", "Record the strips' removal, and any lifted chamber, first.")
    at = photo.capture.taken if photo else or_now(at)
    check_order(test.removed, "the removal", at, "this reading")
    hours = round((at - test.applied) / timedelta(hours=1), 1)
    if not _LEAST_HOURS <= hours <= MOST_HOURS:
        raise SkinreadError(
            "bad-hours", f"That is {hours:g} h after the strips went on. Check the date and time."
        )
    new, days = PatchDay(hours, at, (Finding(),) * len(test.panel.sites)), list(test.days)
    if days and days[-1].day == new.day:
        if photo is None:
            return test
        new = replace(new, findings=days.pop().findings)
    elif days and days[-1].at:
        check_order(days[-1].at, "the last reading", at, "this reading")
    if photo is None:
        return edit(test, days=(*days, new))
    name = f"day {new.day}"
    captures = (*(one for one in test.captures if one.name != name), replace(photo.capture, name=name))
    return edit(test, days=(*days, replace(new, capture=name)), captures=captures, reading=None, stale=True)


def remove_photo(test: PatchTest, name: str) -> PatchTest:
    """That day's grades stay."""
    captures = tuple(one for one in test.captures if one.name != name)
    days = tuple(replace(day, capture=None) if day.capture == name else day for day in test.days)
    return edit(test, days=days, captures=captures, reading=None, stale=bool(captures))


def remove_day(test: PatchTest, day: int) -> PatchTest:
    test = remove_photo(test, name) if (name := day_of(test, day).capture) else test
    return edit(test, days=tuple(one for one in test.days if one.day != day))


def read(test: PatchTest, reader: PatchReader, photos: Sequence[PhotoBytes]) -> PatchTest:
    """The first photo needs every strip's corners. A later one needs them only where the match fails."""
    check_draft(test)
    hours = {day.capture: day.hours for day in test.days}
    captures = sorted(test.captures, key=lambda capture: hours[capture.name])
    if not captures:
        return edit(test, reading=None, stale=False)
    files = [next(photo for photo in photos if photo.name == capture.name) for capture in captures]
    strips = test.panel.strips
    marked = [{one.strip: one.corners_px for one in capture.marked} for capture in captures]

    def corners(count: int) -> list[Corners]:
        for capture, own in zip(captures[:count], marked, strict=False):
            if missing := [strip for strip in strips if not own.get(strip)]:
                raise SkinreadError(
                    "no-corners", f"Mark the corners of strip {missing[0]} on {capture.name}."
                )
        return [own[strip] for own in marked[:count] for strip in strips]

    def reading_with(count: int) -> PatchTest:
        reading = reader.read(
            files,
            [hours[capture.name] for capture in captures],
            test.panel,
            corners=corners(count),
            mm_per_px=[capture.mm_per_px for capture in captures],
            tag_mm=test.tag_mm,
            explain=True,
        )
        return edit(test, reading=reading, stale=False)

    if all(len(own) == len(strips) for own in marked):
        return reading_with(len(captures))
    carried = reading_with(1)
    if not any(marked[1:]):
        return carried
    assert carried.reading
    for own, photo in zip(marked, carried.reading.photos, strict=True):
        own |= {seen.strip: seen.corners_px for seen in photo.strips if seen.placement == "matched"} | own
    return reading_with(len(captures))


def day_of(test: PatchTest, day: int) -> PatchDay:
    for one in test.days:
        if one.day == day:
            return one
    raise SkinreadError("no-such-day", f"There is no reading on day {day}. Add it first.")


def machine_visit(test: PatchTest, index: int, day: PatchDay) -> Visit | None:
    """What the day's photo showed of a chamber, or `None` where there is no photo or the chamber lifted."""
    if not test.reading or index in test.lifted:
        return None
    return next((visit for visit in test.reading.sites[index].visits if visit.hours == day.hours), None)


def due_readings(test: PatchTest, at: datetime | None = None) -> list[Due]:
    """The planned readings after the last one made."""
    if test.applied is None:
        return []
    at, last = or_now(at), max((day.day for day in test.days), default=0)
    planned = {day: test.applied + timedelta(days=day) for day in test.read_days if day > last}
    return [Due(day, when, when.astimezone(at.tzinfo).date() < at.date()) for day, when in planned.items()]
