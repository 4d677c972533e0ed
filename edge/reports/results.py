"""results.csv: a row for each prick site, or each patch chamber on each day. Not read is empty, never 0."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from operator import attrgetter

from edge.patch.reading import PatchReading, Visit
from edge.prick.corrections import strays
from edge.records.grading import POSITIVE, final_grade, is_valid
from edge.records.patch import machine_visit
from edge.records.record import PatchTest, PrickTest, SkinTest
from edge.records.signing import notices, status
from edge.records.timers import minutes_to_reading, read_at
from edge.reports import wording
from edge.reports.report import Report
from edge.reports.spreadsheet import csv_bytes

Row = dict[str, object]
_WHO = ("patient", "patient_number", "born", "photo", "allergen", "strip", "column", "row", "state")
_TEST = (
    "warnings",
    "medicines",
    "status",
    "signed_by",
    "signed_at",
    "simulated",
    "model_sha256",
    "model_limits",
    "test",
    "version",
)
_SIZES = ("longest_mm", "perpendicular_mm", "mean_mm", "area_mm2", "flare_mm", "wheal")
_SCORES = ("score", "band", "probability", "trend")
PRICK_HEADER = (
    *_WHO,
    "result",
    *_SIZES,
    "histamine_index_diameter",
    "review",
    "notes",
    "correction",
    "machine_longest_mm",
    "read_at",
    "minutes",
    "rule",
    "controls_valid",
    *_TEST,
)
PATCH_HEADER = (
    *_WHO,
    "hours",
    "read_at",
    "grade",
    "raised",
    "final_grade",
    "relevance",
    *_SCORES,
    "review",
    "notes",
    *_TEST,
)
_TABLE_HEADER = ("line", "patient", "allergen", "state", "hours", *_SCORES, "review", "notes", "model_limits")


def results_csv(report: Report[SkinTest]) -> bytes:
    return rows_csv(
        PRICK_HEADER if isinstance(report.test, PrickTest) else PATCH_HEADER, list(result_rows(report))
    )


def rows_csv(header: Sequence[str], rows: Sequence[Row]) -> bytes:
    return csv_bytes(header, ([row.get(name) for name in header] for row in rows))


def table_csv(reading: PatchReading) -> bytes:
    """The scores of a table's lines, which may be many patients'."""
    rows = [
        asdict(site.place)
        | _scored(site.result)
        | _doubts(site.reasons)
        | {"hours": site.result.hours, "model_limits": reading.model.meaning}
        for site in reading.sites
    ]
    return rows_csv(_TABLE_HEADER, rows)


def result_rows(report: Report[SkinTest]) -> Iterator[Row]:
    test, patient, signature = report.test, report.patient, report.test.signature
    shared: Row = {
        "patient": patient and patient.name,
        "patient_number": patient and patient.number,
        "born": patient and patient.born,
        "warnings": " ".join(dict.fromkeys(notice.code for notice in notices(test))),
        "medicines": wording.medicines_text(test),
        "status": status(test),
        "signed_by": signature and signature.by,
        "signed_at": signature and signature.at,
        "simulated": report.simulated,
        "model_sha256": test.reading and test.reading.model.sha256,
        "model_limits": test.reading and wording.model_limits(test.reading),
        "test": test.id,
        "version": test.version,
    }
    return (shared | row for row in (_prick_rows(test) if isinstance(test, PrickTest) else _patch_rows(test)))


def _prick_rows(test: PrickTest) -> Iterator[Row]:
    reading = test.reading
    for index, site in enumerate(reading.sites):
        yield vars(site) | {
            "photo": reading.photos[site.photo or 0].file if reading.photos else None,
            "review": wording.needs_review(test, index),
            "notes": wording.prick_notes(test, index),
            "correction": wording.correction_text(test, index),
            "machine_longest_mm": test.machine.sites[index].longest_mm,
            "read_at": read_at(test, index),
            "minutes": minutes_to_reading(test, index),
            "rule": reading.rule,
            "controls_valid": reading.controls and reading.controls.valid,
        }
    for wheal in strays(reading):
        own = {
            "photo": reading.photos[wheal.photo].file,
            "wheal": wheal.number,
            "review": bool(wheal.reasons),
        }
        yield vars(wheal) | own | {"state": "measured", "notes": "tied to no site"}
    if not (reading.sites or reading.wheals):
        yield {"photo": reading.photos[0].file, "notes": "no wheals were seen"}


def _scored(visit: Visit) -> Row:
    return dict(zip(("state", *_SCORES), attrgetter("state", *_SCORES)(visit), strict=True))


def _doubts(reasons: tuple[str, ...]) -> Row:
    return {"review": bool(reasons), "notes": wording.patch_notes(reasons)}


def _patch_rows(test: PatchTest) -> Iterator[Row]:
    for index, site in enumerate(test.panel.sites):
        grade, valid = final_grade(test, index), is_valid(test, index)
        chamber = vars(site) | {
            "final_grade": grade,
            "relevance": test.relevance[index] if grade in POSITIVE else None,
        }
        for day in test.days:
            row = chamber | {"photo": day.capture, "hours": day.hours, "read_at": day.at, "state": "no-photo"}
            if not valid:
                yield row | {"state": "lifted" if index in test.lifted else "not-tested"}
            elif visit := machine_visit(test, index, day):
                yield (
                    row
                    | vars(day.findings[index])
                    | _scored(visit)
                    | _doubts(wording.visit_reasons(test, index, visit))
                )
            else:
                yield row | vars(day.findings[index])
