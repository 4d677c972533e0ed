"""What the PDF, the CSV, the FHIR bundle and the terminal all say in the same words."""

from edge.patch.reading import REASONS as PATCH_REASONS
from edge.patch.reading import PatchReading, Visit
from edge.prick.reading import Reading
from edge.prick.site import REASONS, Site
from edge.records.clock import shown_time
from edge.records.grading import GRADES, final_grade, is_complete
from edge.records.prick import last_change
from edge.records.record import PatchTest, PrickTest, SkinTest
from edge.records.review import is_checked, unsettled

SIMULATED = "SIMULATED: for practice only. This shows no patient."
_CHANGES = {
    "redraw": "redrawn",
    "tap": "outlined after a tap",
    "remove": "wheal removed",
    "ruler": "ruler",
    "flat": "felt flat",
    "not-tested": "marked not tested",
    "contaminated": "marked contaminated",
}


def title(test: SkinTest) -> str:
    return "Skin prick test" if isinstance(test, PrickTest) else "Patch test"


def signed_text(test: SkinTest) -> str:
    signature = test.signature
    text = (
        f"Signed by {signature.by}, {shown_time(signature.at)}."
        if signature
        else "NOT SIGNED: not a final result."
    )
    text += " Its photos or settings have changed since they were read." * test.stale
    return f"{text} Version {test.version}, amended: {test.amendment}" if test.version > 1 else text


def medicines_text(test: SkinTest) -> str:
    return "not recorded" if test.medicines is None else "; ".join(test.medicines) or "none"


def result_text(site: Site) -> str:
    return site.result or {"not-tested": "not tested", "unreadable": "not read"}.get(site.state, "no result")


def needs_review(test: PrickTest, index: int) -> bool:
    flagged = test.reading.sites[index].review or index in test.recheck
    return flagged and not test.signature and (not is_checked(test, index) or index in unsettled(test))


def correction_text(test: PrickTest, index: int) -> str:
    """What a person changed, with the machine's value. Confirming a site changes nothing."""
    change, machine = last_change(test, index), test.machine.sites[index]
    if change is None or change.action == machine.state == "flat":
        return ""
    before = result_text(machine) if machine.longest_mm is None else f"{machine.longest_mm} mm"
    return _CHANGES[change.action] + (f" (machine: {before})" if test.machine.photos else "")


def prick_notes(test: PrickTest, index: int) -> str:
    site = test.reading.sites[index]
    notes = [REASONS.get(reason, reason) for reason in site.reasons]
    return "; ".join(notes + ["pseudopods"] * bool(site.pseudopods))


def patch_notes(reasons: tuple[str, ...]) -> str:
    return "; ".join(PATCH_REASONS.get(reason, reason) for reason in reasons)


def visit_reasons(test: PatchTest, index: int, visit: Visit) -> tuple[str, ...]:
    """The reading that speaks for a chamber also carries the doubts about its other days."""
    assert test.reading
    site = test.reading.sites[index]
    return site.reasons if visit is site.result else visit.reasons


def grade_text(test: PatchTest, index: int) -> str:
    if index in test.lifted:
        return "not valid: the chamber lifted"
    grade = final_grade(test, index)
    so_far = " so far" if grade == "-" and not is_complete(test) else ""
    return f"{GRADES[grade]} ({grade}){so_far}" if grade else "not graded"


def model_text(test: SkinTest) -> str:
    if test.reading is None:
        return "No photo was scored."
    model = test.reading.model
    return f"Model {model.name}, SHA-256 {model.sha256[:16]}. " * bool(model.sha256) + model_limits(
        test.reading
    )


def model_limits(reading: Reading | PatchReading) -> str:
    if isinstance(reading, PatchReading):
        return reading.model.meaning
    return reading.model.limits + " Sizes are of the pen rings' inner edge." * (reading.method == "pen")
