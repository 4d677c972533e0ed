"""The steps of a prick test, from its start to the last correction."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import count

from edge.errors import SkinreadError
from edge.imaging.locate import open_and_locate
from edge.imaging.photo import PhotoBytes
from edge.imaging.skin import BodySite, Setup
from edge.panels import Panel
from edge.prick.corrections import Correction, apply, apply_all, blank_reading
from edge.prick.reader import PrickReader, View
from edge.prick.reading import Reading
from edge.records.clock import check_order, or_now
from edge.records.patient import Patient
from edge.records.photos import NewPhoto
from edge.records.record import PrickTest, check_draft, edit
from edge.records.settings import Settings

_NEEDS_NO_PHOTO = ("ruler", "not-tested", "contaminated")


def start(
    patient: Patient,
    panel: Panel,
    settings: Settings,
    body_site: BodySite = "forearm",
    arm_mm: float | None = None,
    at: datetime | None = None,
) -> PrickTest:
    at = or_now(at)
    age_months = patient.age_months(at.date())
    blank = blank_reading(panel, settings.rule, age_months)
    return PrickTest(
        patient=patient.id,
        started=at,
        panel=panel,
        machine=blank,
        reading=blank,
        setup=Setup(None, settings.tag_mm, body_site, arm_mm, age_months),
        read_minutes=settings.read_minutes,
    )


def add_photo(test: PrickTest, photo: NewPhoto) -> PrickTest:
    """Save the result together with the photo, and then `read` it."""
    if began := min((timer.started for timer in test.timers), default=test.started):
        check_order(began, "the pricks", photo.capture.taken, "the photo")
    used = {capture.name for capture in test.captures} | {read.file for read in test.machine.photos}
    name = next(name for number in count(1) if (name := f"photo {number}") not in used)
    return edit(test, captures=(*test.captures, replace(photo.capture, name=name)), stale=True)


def retake(test: PrickTest, name: str, photo: NewPhoto) -> PrickTest:
    """As `add_photo`, in place of the photo `name`, unless that shows a strip which the new one lacks."""
    added = add_photo(test, photo)
    shown = {scale.strip for read in test.machine.photos if read.file == name for scale in read.scales}
    needed = shown.intersection(test.panel.strips)
    return remove_photo(added, name) if not needed or needed <= _strips_in(photo, test.setup) else added


def _strips_in(photo: NewPhoto, setup: Setup) -> set[int]:
    try:
        _, skins = open_and_locate(PhotoBytes(photo.capture.name, photo.content), setup, 0)
    except SkinreadError:
        return set()
    return {skin.strip.number for skin in skins if skin.strip}


def remove_photo(test: PrickTest, name: str) -> PrickTest:
    test = edit(test, captures=tuple(one for one in test.captures if one.name != name), stale=True)
    return test if test.captures else _rebased(test, _blank(test))


def set_pen(test: PrickTest, pen: bool) -> PrickTest:
    return edit(test, pen=pen, stale=bool(test.captures))


def set_body(test: PrickTest, body_site: BodySite, arm_mm: float | None = None) -> PrickTest:
    """`arm_mm` is the forearm's circumference, for photos that don't show its edges."""
    setup = replace(test.setup, body_site=body_site, arm_mm=arm_mm)
    return edit(test, setup=setup, stale=bool(test.captures))


def set_panel(test: PrickTest, panel: Panel) -> PrickTest:
    test = edit(test, panel=panel)
    return replace(_rebased(test, _blank(test)), stale=bool(test.captures))


def read(test: PrickTest, reader: PrickReader, photos: Sequence[PhotoBytes]) -> PrickTest:
    """Read the test's photos, which `Store.photos` gives."""
    check_draft(test)
    by_name = {photo.name: photo for photo in photos}
    views = [
        View(
            by_name[capture.name],
            Setup(capture.mm_per_px, age_months=test.setup.age_months) if capture.mm_per_px else test.setup,
            {one.strip: one.corners_px for one in capture.marked},
        )
        for capture in test.captures
    ]
    if not views:
        return _rebased(test, _blank(test))
    return _rebased(
        test, reader.read_views(views, test.panel, test.pen, test.machine.rule, test.machine.age_months)
    )


def correct(test: PrickTest, correction: Correction, at: datetime | None = None) -> PrickTest:
    correction = replace(correction, at=or_now(at))
    return edit(test, reading=apply(test.reading, correction), corrections=(*test.corrections, correction))


def undo(test: PrickTest) -> PrickTest:
    kept = test.corrections[:-1]
    return edit(test, reading=apply_all(test.machine, kept), corrections=kept)


def last_change(test: PrickTest, index: int) -> Correction | None:
    """The correction that gave a site its value, or `None` where the machine's stands."""
    return next((c for c in reversed(test.corrections) if index in c.sites and c.action != "accept"), None)


def _blank(test: PrickTest) -> Reading:
    return blank_reading(test.panel, test.machine.rule, test.machine.age_months)


def _rebased(test: PrickTest, machine: Reading) -> PrickTest:
    """The test on a new machine reading. A correction stays only where what it judged is still the same."""
    holding = {index for index in range(len(machine.sites)) if _still_holds(test, machine, index)}
    photos = {photo.file: index for index, photo in enumerate(machine.photos)}
    reading, kept = machine, []
    for old in test.corrections:
        sites = tuple(index for index in old.sites if index in holding)
        photo = None if old.photo is None else photos.get(test.machine.photos[old.photo].file)
        if sites or not old.sites:
            with suppress(SkinreadError):  # its photo or its wheal is gone, and the site is rechecked below
                reading = apply(reading, moved := replace(old, sites=sites, photo=photo))
                kept.append(moved)

    rebased = edit(test, machine=machine, reading=reading, corrections=tuple(kept), stale=False)
    recheck = [
        index
        for index, site in enumerate(reading.sites[: len(test.reading.sites)])
        if index in test.recheck
        or (
            (change := last_change(test, index))
            and not last_change(rebased, index)
            and not change.action == site.state == "flat"
        )
    ]
    return replace(rebased, recheck=tuple(recheck))


def _still_holds(test: PrickTest, machine: Reading, index: int) -> bool:
    if (
        index >= len(test.machine.sites)
        or test.machine.observations[index].site != machine.observations[index].site
    ):
        return False
    change = last_change(test, index)
    return bool(change and change.action in _NEEDS_NO_PHOTO) or _seen(test.machine, index) == _seen(
        machine, index
    )


def _seen(reading: Reading, index: int) -> object:
    """A site's observation, without the numbers that shift when another photo comes or goes."""
    seen = reading.observations[index]
    if seen.photo is None:
        return seen.state
    return reading.photos[seen.photo].file, replace(seen, wheal=None, photo=None)
