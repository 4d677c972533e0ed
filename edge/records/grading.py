"""The clinician's findings in a patch test. The machine's score never becomes a grade."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import get_args

from edge.errors import Notice, SkinreadError
from edge.patch.cautions import angry_back
from edge.patch.grades import Grade
from edge.patch.reading import Place
from edge.patch.scoring import FINAL_HOURS
from edge.patch.series import nominal_hours
from edge.records.patch import day_of, machine_visit
from edge.records.record import Finding, PatchDay, PatchTest, Relevance, edit

POSITIVE = ("+", "++", "+++")
GRADES: dict[Grade, str] = {
    "NT": "not tested",
    "-": "negative",
    "IR": "irritant",
    "?+": "doubtful",
    "+": "weak positive",
    "++": "strong positive",
    "+++": "extreme positive",
}
_SETTLE = timedelta(minutes=10)
_LEAST_WORN = timedelta(hours=40)


def is_valid(test: PatchTest, index: int) -> bool:
    return 0 <= index < len(test.panel.sites) and test.panel.sites[index].tested and index not in test.lifted


def set_raised(test: PatchTest, day: int, index: int, raised: bool) -> PatchTest:
    """Answering no takes back a positive grade."""
    _check_chamber(test, index)
    grade = day_of(test, day).findings[index].grade
    return _with(test, day, [index], Finding(raised, None if grade in POSITIVE and not raised else grade))


def set_grade(test: PatchTest, day: int, index: int, grade: Grade | None) -> PatchTest:
    _check_chamber(test, index)
    raised = day_of(test, day).findings[index].raised
    if grade is not None and grade not in GRADES:
        raise SkinreadError("bad-grade", f"That is no ICDRG grade. Choose from {', '.join(GRADES)}.")
    if grade in POSITIVE and not raised:
        raise SkinreadError(
            "not-raised", "A positive reaction is raised. Feel it, and say so first; flat redness is ?+."
        )
    return _with(test, day, [index], Finding(raised, grade))


def set_relevance(test: PatchTest, index: int, relevance: Relevance | None) -> PatchTest:
    _check_chamber(test, index)
    if relevance is not None and relevance not in get_args(Relevance):
        raise SkinreadError("bad-relevance", "Relevance is current, past or unknown.")
    return edit(
        test, relevance=tuple(relevance if i == index else old for i, old in enumerate(test.relevance))
    )


def ungraded(test: PatchTest, day: PatchDay) -> list[int]:
    return [index for index, one in enumerate(day.findings) if one.grade is None and is_valid(test, index)]


def quiet_chambers(test: PatchTest, day: int) -> list[int]:
    """Ungraded, not raised, never graded above negative, and with no sign or doubt in the day's photo."""
    visited = day_of(test, day)

    def is_quiet(index: int) -> bool:
        visit = machine_visit(test, index, visited)
        calm = visit.band == "below-screening" and not visit.reasons if visit else visited.capture is None
        history = {one.findings[index].grade for one in test.days}
        return calm and not visited.findings[index].raised and history <= {None, "-"}

    return list(filter(is_quiet, ungraded(test, visited)))


def confirm_negative(test: PatchTest, day: int) -> PatchTest:
    """Grade the quiet chambers together."""
    return _with(test, day, quiet_chambers(test, day), Finding(False, "-"))


def deciding_days(test: PatchTest) -> Sequence[PatchDay]:
    return [day for day in test.days if nominal_hours(day.hours) >= FINAL_HOURS] or test.days[-1:]


def is_complete(test: PatchTest) -> bool:
    return any(nominal_hours(day.hours) >= FINAL_HOURS for day in test.days)


def final_grade(test: PatchTest, index: int) -> Grade | None:
    """The strongest from 72 h on, unless the last word is irritant. A lifted chamber has none."""
    if not is_valid(test, index):
        return None if index in test.lifted else "NT"
    grades: list[Grade] = [grade for day in deciding_days(test) if (grade := day.findings[index].grade)]
    return "IR" if grades[-1:] == ["IR"] else max(grades, key=list(GRADES).index, default=None)


def grading_notices(test: PatchTest) -> Iterator[Notice]:
    if test.days and not is_complete(test):
        yield Notice(
            "incomplete", "A reading before 72 h can't rule out a reaction. Read again at 72 or 96 h."
        )
    if test.applied and test.removed and test.removed - test.applied < _LEAST_WORN:
        hours = (test.removed - test.applied) // timedelta(hours=1)
        yield Notice(
            "short-occlusion",
            f"The strips were on for {hours} h, and not the usual 48. A weak allergy may not show.",
        )
    if test.removed and any(day.at and day.at - test.removed < _SETTLE for day in test.days):
        yield Notice(
            "too-early", "A reading was made within 10 min of removal, when the tape's redness still shows."
        )
    sites = enumerate(test.panel.sites)
    positives = [
        Place(s.allergen, s.strip, s.row, s.column) for i, s in sites if final_grade(test, i) in POSITIVE
    ]
    yield from angry_back(positives)


def _check_chamber(test: PatchTest, index: int) -> None:
    if not is_valid(test, index):
        raise SkinreadError("bad-chamber", "That chamber lifted or was not tested, so it takes no grade.")


def _with(test: PatchTest, day: int, indices: Sequence[int], finding: Finding) -> PatchTest:
    old = day_of(test, day)
    new = replace(old, findings=tuple(finding if i in indices else one for i, one in enumerate(old.findings)))
    return edit(test, days=tuple(new if one is old else one for one in test.days))
