"""A person's corrections. Each makes a new reading, through the code that measured and scored the first."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import reduce
from typing import Literal

from edge.arrays import Point
from edge.errors import SkinreadError
from edge.panels import Panel
from edge.prick.drawn import measure_drawn, nearest_site, overlap
from edge.prick.reading import STRAY_WHEAL, ModelUsed, Reading, Wheal, stray_warnings
from edge.prick.ruler import MAX_WHEAL_MM, ruler_observation
from edge.prick.rules import MEAN_RULES
from edge.prick.scoring import score_sites
from edge.prick.site import Observation

Action = Literal["redraw", "tap", "remove", "ruler", "flat", "accept", "not-tested", "contaminated"]

RULER = ModelUsed("none", "", "", "", "Every size was measured with a ruler and typed in.")
_ONE_SITE = ("redraw", "tap", "ruler")


@dataclass(frozen=True)
class Correction:
    """`sites` index the reading's sites, and `photo` its photos.

    `redraw` and `tap` carry an outline, drawn by a person or proposed after a tap. `remove` with no site
    carries the outline of a wheal that belongs to none. `accept` says that a flagged site is right as it is.
    """

    action: Action
    sites: tuple[int, ...]
    photo: int | None = None
    outline_px: tuple[Point, ...] = ()
    longest_mm: float | None = None
    perpendicular_mm: float | None = None
    at: datetime | None = None


def redraw(site: int, photo: int, outline_px: Iterable[Sequence[float]]) -> Correction:
    return Correction("redraw", (site,), photo, tuple((float(x), float(y)) for x, y in outline_px))


def ruler(site: int, longest_mm: float, perpendicular_mm: float | None = None) -> Correction:
    return Correction("ruler", (site,), longest_mm=longest_mm, perpendicular_mm=perpendicular_mm)


def remove_stray(wheal: Wheal) -> Correction:
    return Correction("remove", (), wheal.photo, wheal.outline_px)


def blank_reading(panel: Panel, rule: str, age_months: float | None = None) -> Reading:
    """A test with no photo. Every site is unread until it is typed."""
    observations = [
        Observation(site, "unreadable", reasons=("not-read",))
        if site.tested
        else Observation(site, "not-tested")
        for site in panel.sites
    ]
    empty = Reading((), RULER, "ruler", panel.name, rule, (), (), None, (), (), age_months)
    return _rescored(empty, observations, ())


def apply_all(reading: Reading, corrections: Iterable[Correction]) -> Reading:
    return reduce(apply, corrections, reading)


def apply(reading: Reading, correction: Correction) -> Reading:
    _check(reading, correction)
    if correction.action in ("redraw", "tap"):
        return _outlined(reading, correction)
    seen = list(reading.observations)
    if not correction.sites:
        return _rescored(reading, seen, _without_stray(reading, correction))
    for index in correction.sites:
        seen[index] = _corrected(seen[index], correction)
    gone = {old.wheal for old in reading.observations} - {new.wheal for new in seen}
    return _rescored(reading, seen, [wheal for wheal in reading.wheals if wheal.number not in gone])


def strays(reading: Reading) -> list[Wheal]:
    """The wheals that are tied to no site."""
    owned = {site.wheal for site in reading.sites}
    return [wheal for wheal in reading.wheals if wheal.number not in owned]


def _refusal(message: str) -> SkinreadError:
    return SkinreadError("bad-correction", message)


def _check(reading: Reading, correction: Correction) -> None:
    action, sites = correction.action, correction.sites
    counted = len(sites) == 1 if action in _ONE_SITE else bool(sites) or action == "remove"
    if not counted or not all(0 <= index < len(reading.observations) for index in sites):
        raise _refusal("That is not a site of this test. Choose the site first.")
    for index in sites:
        if not (site := reading.observations[index].site).tested:
            raise _refusal(f"The panel skips {site.allergen}. If it was pricked, edit the panel first.")
    if action == "ruler":
        longest_mm, across_mm = correction.longest_mm, correction.perpendicular_mm
        if longest_mm is None or not all(0 <= mm <= MAX_WHEAL_MM for mm in (longest_mm, across_mm or 0)):
            raise _refusal(f"That is not a wheal's size. Type 0 to {MAX_WHEAL_MM} mm.")
        if longest_mm and across_mm is None and reading.rule in MEAN_RULES:
            raise _refusal(f"The rule {reading.rule} needs both diameters. Type the perpendicular too.")


def _corrected(seen: Observation, correction: Correction) -> Observation:
    match correction.action:
        case "accept":
            return seen if seen.state == "unreadable" else replace(seen, reasons=())
        case "ruler":
            new = ruler_observation(seen.site, correction.longest_mm, correction.perpendicular_mm)
        case "flat" | "remove":
            new = Observation(seen.site, "flat")
        case "not-tested":
            new = Observation(seen.site, "not-tested")
        case "contaminated":
            new = Observation(seen.site, "unreadable", reasons=("contaminated",))
        case other:
            raise _refusal(f'There is no correction "{other}".')
    return replace(new, photo=seen.photo, at_px=seen.at_px)


def _without_stray(reading: Reading, correction: Correction) -> list[Wheal]:
    meant = [
        w for w in strays(reading) if (w.photo, w.outline_px) == (correction.photo, correction.outline_px)
    ]
    if not meant:
        raise _refusal("That wheal belongs to a site, or is gone. Choose its site to remove it.")
    return [wheal for wheal in reading.wheals if wheal not in meant]


def _outlined(reading: Reading, correction: Correction) -> Reading:
    (index,), photo, seen = correction.sites, correction.photo, list(reading.observations)
    old = seen[index]
    if photo is None or not 0 <= photo < len(reading.photos):
        raise _refusal("An outline needs a photo. Take one, or type the size.")
    if old.photo not in (None, photo):
        raise _refusal(f"{old.site.allergen} is read from another photo. Draw it there, or type the size.")
    number = old.wheal or 1 + max((wheal.number for wheal in reading.wheals), default=0)
    wheal, size = measure_drawn(reading, photo, correction.outline_px, number, old.at_px)

    touched = {
        w.number for w in reading.wheals if w.photo == photo and w.number != number and overlap(w, wheal)
    }
    for other, theirs in enumerate(seen):
        if theirs.wheal in touched:  # some of its wheal has just been given to this site
            seen[other] = replace(theirs, reasons=(*theirs.reasons, "merged"))
    doubts = {
        "low-confidence": correction.action == "tap",
        "off-site": nearest_site(reading, photo, wheal.outline_px) not in (index, None),
    }
    reasons = tuple(reason for reason, holds in doubts.items() if holds)
    at_px = old.at_px or wheal.outline_px[0]
    seen[index] = Observation(
        old.site, "measured", size, reasons, wheal.pseudopods, None, number, photo, at_px
    )
    gone = {number} | (touched - {one.wheal for one in seen})
    return _rescored(reading, seen, [*(w for w in reading.wheals if w.number not in gone), wheal])


def _rescored(reading: Reading, observations: Sequence[Observation], wheals: Sequence[Wheal]) -> Reading:
    before = score_sites(reading.observations, reading.rule, reading.age_months)
    scored = score_sites(observations, reading.rule, reading.age_months)
    stale = {STRAY_WHEAL, *(warning.code for warning in before.warnings)}
    if not any("not-located" in seen.reasons for seen in observations):
        stale.add("sites-not-located")
    return replace(
        reading,
        wheals=tuple(sorted(wheals, key=lambda wheal: wheal.number)),
        sites=scored.sites,
        controls=scored.controls,
        warnings=(
            *(warning for warning in reading.warnings if warning.code not in stale),
            *stray_warnings(wheals, observations),
            *scored.warnings,
        ),
        observations=tuple(observations),
    )
