"""Whether a photo will do, told while it can still be retaken."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from edge.errors import Notice
from edge.imaging.quality import ADVICE
from edge.records.grading import grading_notices, is_valid
from edge.records.patch import machine_visit
from edge.records.record import PatchTest, PrickTest, SkinTest
from edge.records.timers import timing_notices

_OF_A_PHOTO = {
    *ADVICE,
    *("curve-unknown", "arm-assumed", "arm-size-differs", "strip-not-in-panel"),
    *("not-aligned", "place-assumed", "corners-disagree", "corners-mirrored"),
}


@dataclass(frozen=True)
class Verdict:
    """`read` and `unread` count this photo's sites. `missing` lists the strips with sites in no photo."""

    read: int
    unread: int
    missing: tuple[int, ...]
    notices: tuple[Notice, ...]

    @property
    def grade(self) -> Literal["good", "doubtful", "bad"]:
        return "bad" if self.unread or not self.read else "doubtful" if self.notices else "good"


def verdict(test: SkinTest, photo: str) -> Verdict:
    """Of a test whose photos have been read."""
    assert test.reading and not test.stale
    others = tuple(f"{one.name}: " for one in test.captures if one.name != photo)
    notices = [
        Notice(one.code, one.message.removeprefix(f"{photo}: "))
        for one in test.reading.warnings
        if one.code in _OF_A_PHOTO and not one.message.startswith(others)
    ]
    if isinstance(test, PrickTest):
        states = _prick_states(test, photo)
        notices += [*timing_notices(test), *_disagreements(test)]
        missing = {site.strip for site in test.reading.sites if "not-located" in site.reasons}
    else:
        states, missing = _patch_states(test, photo), set()
        notices += [one for one in grading_notices(test) if one.code == "too-early"]
    unread = states.count("unreadable")
    return Verdict(len(states) - unread, unread, tuple(sorted(missing)), tuple(notices))


def _disagreements(test: PrickTest) -> Iterator[Notice]:
    if names := [site.allergen for site in test.reading.sites if "photos-disagree" in site.reasons]:
        yield Notice(
            "photos-disagree",
            f"Two photos of one strip disagree at {', '.join(names)}. "
            "Remove any that is of another arm or patient.",
        )


def _prick_states(test: PrickTest, photo: str) -> list[str]:
    index = [one.file for one in test.machine.photos].index(photo)
    return [site.state for site in test.machine.sites if site.photo == index and site.state != "not-tested"]


def _patch_states(test: PatchTest, photo: str) -> list[str]:
    (day,) = (one for one in test.days if one.capture == photo)
    visits = (machine_visit(test, i, day) for i in range(len(test.panel.sites)) if is_valid(test, i))
    return [visit.state if visit else "unreadable" for visit in visits]
