"""How long after the pricks each site was read. A timer is a stored start time, so it survives a restart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from edge.errors import Notice, SkinreadError
from edge.records.clock import check_order, or_now
from edge.records.record import PrickTest, Side, Timer, edit

Phase = Literal["early", "ready", "late"]
_HISTAMINE_PEAK_MINUTES = 8


@dataclass(frozen=True)
class Countdown:
    timer: Timer
    due: datetime
    remaining: timedelta  # negative once it is due
    phase: Phase


def start_timer(
    test: PrickTest, side: Side, strips: Sequence[int] | None = None, at: datetime | None = None
) -> PrickTest:
    """Without `strips`, it times all of them. It replaces any timer that those strips had."""
    every = set(test.panel.strips)
    timed = every if strips is None else set(strips)
    if not timed or timed - every or side not in ("left", "right", "back"):
        raise SkinreadError("bad-timer", "Choose left, right or back, and strips that the panel has.")
    timer = Timer(side, tuple(sorted(timed)), or_now(at))
    kept = [
        Timer(t.side, rest, t.started) for t in test.timers if (rest := tuple(sorted(set(t.strips) - timed)))
    ]
    return edit(test, timers=(*kept, timer))


def countdowns(test: PrickTest, at: datetime | None = None) -> list[Countdown]:
    at, wait = or_now(at), timedelta(minutes=test.read_minutes[0])
    for timer in test.timers:
        check_order(timer.started, "the pricks", at, "this device")
    return [
        Countdown(timer, timer.started + wait, timer.started + wait - at, _phase(test, _minutes(timer, at)))
        for timer in test.timers
    ]


def timer_of(test: PrickTest, index: int) -> Timer | None:
    return next((timer for timer in test.timers if test.panel.sites[index].strip in timer.strips), None)


def read_at(test: PrickTest, index: int) -> datetime | None:
    """When the site's photo was taken, or when its size was typed."""
    site, machine = test.reading.sites[index], test.machine.sites[index]
    own = [one for one in test.corrections if index in one.sites and one.action != "accept"]
    if site.state not in ("measured", "flat"):
        return None
    if own and (own[-1].action == "ruler" or (own[-1].action == "flat" and machine.state == "unreadable")):
        return own[-1].at
    name = None if site.photo is None else test.reading.photos[site.photo].file
    return next((capture.taken for capture in test.captures if capture.name == name), None)


def minutes_to_reading(test: PrickTest, index: int) -> int | None:
    timer, at = timer_of(test, index), read_at(test, index)
    return _minutes(timer, at) if timer and at else None


def timing_notices(test: PrickTest) -> Iterator[Notice]:
    off: dict[Phase, list[int]] = {"early": [], "late": [], "ready": []}
    for index, site in enumerate(test.reading.sites):
        if (minutes := minutes_to_reading(test, index)) is not None:
            at_peak = (
                site.control == "histamine" and _HISTAMINE_PEAK_MINUTES <= minutes <= test.read_minutes[1]
            )
            off["ready" if at_peak else _phase(test, minutes)].append(minutes)
    read = (index for index in range(len(test.reading.sites)) if read_at(test, index))
    if test.started and not all(timer_of(test, index) for index in read):
        yield Notice("untimed", "No timer was started for some sites, so their reading time is unknown.")
    window = "{:g} to {:g} min".format(*test.read_minutes)
    if early := off["early"]:
        yield Notice(
            "too-early",
            f"{len(early)} site(s) were read too early, from {min(early)} min. "
            f"Wheals may still grow: read at {window}.",
        )
    if late := off["late"]:
        yield Notice(
            "too-late",
            f"{len(late)} site(s) were read too late, at up to {max(late)} min. Wheals fade after {window}.",
        )


def _minutes(timer: Timer, at: datetime) -> int:
    """Whole minutes, as a report shows them."""
    return (at - timer.started) // timedelta(minutes=1)


def _phase(test: PrickTest, minutes: int) -> Phase:
    earliest, latest = test.read_minutes
    return "early" if minutes < earliest else "late" if minutes > latest else "ready"


def is_awaited(test: PrickTest, timer: Timer) -> bool:
    """Whether any of the timer's sites has still to be photographed or typed."""
    return not test.signature and any(
        site.strip in timer.strips and {"not-read", "not-located"} & set(site.reasons)
        for site in test.reading.sites
    )
