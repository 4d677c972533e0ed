"""What must hold before a test is signed, and how a signed one is amended."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal

from edge.errors import Notice, SkinreadError
from edge.records.clock import DRIFT, or_now
from edge.records.grading import POSITIVE, deciding_days, final_grade, grading_notices, ungraded
from edge.records.medicines import medicine_notices
from edge.records.patient import one_line
from edge.records.record import AnyTest, PatchTest, PrickTest, Signature, SkinTest, edit
from edge.records.review import unconfirmed_flat, unsettled
from edge.records.timers import timing_notices


@dataclass(frozen=True)
class Blocker:
    """Something to do before signing, and the sites that it concerns."""

    code: str
    message: str
    sites: tuple[int, ...] = ()


def blockers(test: SkinTest) -> list[Blocker]:
    found = [*(_prick_blockers(test) if isinstance(test, PrickTest) else _patch_blockers(test))]
    if test.stale:
        found.insert(0, Blocker("stale", "The photos have changed. Read them again, or remove them."))
    if test.medicines is None:
        found.append(
            Blocker("medicines-not-asked", "Record the patient's medicines, or that there are none.")
        )
    return found


def notices(test: SkinTest) -> list[Notice]:
    """What the signer should know. None of it prevents signing, and all of it is on the report."""
    own = [*(timing_notices(test) if isinstance(test, PrickTest) else grading_notices(test))]
    if test.signature and max(event_times(test)) > test.signature.at + DRIFT:
        own.append(
            Notice("clock-changed", "The clock was set back during this test. Don't rely on its times.")
        )
    settled = {notice.code for notice in own}
    if isinstance(test, PatchTest) and test.applied:
        settled |= {"incomplete", "confirm-panel"}  # the record knows of days with no photo, and of day 0
    machines = [one for one in (test.reading.warnings if test.reading else ()) if one.code not in settled]
    return [*own, *medicine_notices(test), *machines]


def check_signable(test: SkinTest) -> None:
    for blocker in blockers(test):
        raise SkinreadError(blocker.code, f"This test can't be signed yet. {blocker.message}")


def sign(test: AnyTest, by: str, at: datetime | None = None) -> AnyTest:
    signature = Signature(one_line(by, "the name of the person who signs"), or_now(at))
    check_signable(test)
    return edit(test, signature=signature)


def amend(test: AnyTest, reason: str) -> AnyTest:
    """A draft of the next version."""
    if not test.signature:
        raise SkinreadError(
            "not-signed", "This test is a draft, so it needs no amendment. Change it as it is."
        )
    reason = one_line(reason, "the reason for the amendment")
    return replace(test, version=test.version + 1, amendment=reason, signature=None)


def status(test: SkinTest) -> Literal["draft", "signed", "amended"]:
    return "draft" if not test.signature else "amended" if test.version > 1 else "signed"


def event_times(test: SkinTest) -> list[datetime]:
    times = [
        test.started,
        test.signature.at if test.signature else None,
        *(one.taken for one in test.captures),
    ]
    if isinstance(test, PrickTest):
        times += [*(timer.started for timer in test.timers), *(one.at for one in test.corrections)]
    else:
        times += [test.applied, test.removed, *(day.at for day in test.days)]
    return [at for at in times if at]


def _prick_blockers(test: PrickTest) -> Iterator[Blocker]:
    if sites := unsettled(test):
        yield Blocker("unsettled", f"Correct or accept the {len(sites)} flagged site(s).", tuple(sites))
    if sites := unconfirmed_flat(test):
        yield Blocker(
            "flat-unconfirmed", f"Feel the {len(sites)} flat site(s), and confirm them.", tuple(sites)
        )


def _patch_blockers(test: PatchTest) -> Iterator[Blocker]:
    if not test.days:
        yield Blocker("no-reading", "Read the test on at least one day.")
    for day in deciding_days(test):
        if sites := ungraded(test, day):
            yield Blocker("ungraded", f"Grade {len(sites)} more chamber(s) on day {day.day}.", tuple(sites))
    if sites := [
        i for i, known in enumerate(test.relevance) if not known and final_grade(test, i) in POSITIVE
    ]:
        yield Blocker("no-relevance", f"Give the relevance of {len(sites)} positive(s).", tuple(sites))
