"""Stored records for a terminal. Each function gives the text, and the same as JSON."""

import json
from collections.abc import Mapping, Sequence

from edge.records import documents
from edge.records.clock import shown_time
from edge.records.patient import Patient
from edge.records.record import PatchTest, PrickTest, SkinTest
from edge.records.signing import notices, status
from edge.reports import wording
from edge.reports.sites_text import controls_text, rule_text
from edge.reports.text_table import format_table
from edge.tables import plain_text

Shown = tuple[str, dict[str, object]]


def patients(found: Sequence[Patient], counts: Mapping[str, int]) -> Shown:
    rows = [(one.id[:8], one.name, one.born, one.number, counts.get(one.id, 0)) for one in found]
    text = (
        format_table(("Id", "Name", "Born", "Number", "Tests"), rows) if rows else "No patients were found."
    )
    return text, {"patients": [one.to_json() | {"tests": counts.get(one.id, 0)} for one in found]}


def history(patient: Patient, tests: Sequence[SkinTest]) -> Shown:
    records = [
        {"kind": documents.kind_name(type(test)), "status": status(test)} | json.loads(documents.dumps(test))
        for test in tests
    ]
    head = f"{patient.name}, {patient.identifiers} (id {patient.id[:8]})"
    return "\n\n".join([head, *map(_test, tests)]), {"patient": patient.to_json(), "tests": records}


def _test(test: SkinTest) -> str:
    lines = [
        f"{wording.title(test)} {test.id[:8]}, {test.started and shown_time(test.started)}",
        f"Panel: {test.panel.name}",
        wording.SIMULATED * test.simulated,
        wording.signed_text(test),
        f"Medicines: {wording.medicines_text(test)}",
        test.note and f"Note: {test.note}",
        *(f"Warning: {notice.message}" for notice in notices(test)),
    ]
    table = _prick(test) if isinstance(test, PrickTest) else _patch(test)
    return "\n".join([*map(plain_text, filter(None, lines)), table])


def _prick(test: PrickTest) -> str:
    reading = test.reading
    rows = [
        (
            site.allergen,
            site.longest_mm,
            site.mean_mm,
            wording.result_text(site) + " REVIEW" * wording.needs_review(test, index),
            "; ".join(filter(None, (wording.correction_text(test, index), wording.prick_notes(test, index)))),
        )
        for index, site in enumerate(reading.sites)
    ]
    controls = f"Controls: {controls_text(reading.controls)}\n" if reading.controls else ""
    table = format_table(("Allergen", "Longest mm", "Mean mm", "Result", "Notes"), rows)
    return f"Rule: {rule_text(reading.rule)}\n{controls}{table}"


def _patch(test: PatchTest) -> str:
    """A missing grade is blank, since a dash is a negative."""
    rows = [
        (
            site.allergen,
            *("" if index in test.lifted else day.findings[index].grade or "" for day in test.days),
            wording.grade_text(test, index),
            test.relevance[index] or "",
        )
        for index, site in enumerate(test.panel.sites)
    ]
    return format_table(
        ("Substance", *(f"Day {day.day}" for day in test.days), "Final grade", "Relevance"), rows
    )
