"""A test's report in every form, as bytes, so that nothing touches the disk until the caller says where."""

import io
import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any, cast

from PIL import Image

from edge.patch.reading import PatchReading, Visit
from edge.patch.scoring import decide
from edge.records.grading import final_grade
from edge.records.record import PatchTest, PrickTest, SkinTest
from edge.reports import overlay, patch_overlay
from edge.reports.fhir import fhir_bundle
from edge.reports.handout import handout_pdf
from edge.reports.patch_pdf import patch_pdf
from edge.reports.prick_pdf import prick_pdf
from edge.reports.report import Report
from edge.reports.results import results_csv


def report_pdf(report: Report[SkinTest]) -> bytes:
    if isinstance(report.test, PrickTest):
        return prick_pdf(cast(Report[PrickTest], report))
    return patch_pdf(cast(Report[PatchTest], report))


def report_files(report: Report[SkinTest]) -> dict[str, bytes]:
    """By file name. Only a signed test has a page for the patient."""
    pdf = report_pdf(report)
    files = {
        "report.pdf": pdf,
        "results.csv": results_csv(report),
        "fhir.json": json_bytes(fhir_bundle(report, pdf)),
    }
    if report.test.signature:
        files["patient.pdf"] = handout_pdf(report)
    if report.test.reading:
        files["reading.json"] = json_bytes(reading_json(report.test))
    for name, image in _overlays(report):
        image.save(file := io.BytesIO(), "JPEG", quality=90)
        files[name] = file.getvalue()
    return files


def json_bytes(value: object) -> bytes:
    return (json.dumps(value, allow_nan=False) + "\n").encode()


def reading_json(test: SkinTest) -> dict[str, Any]:
    """As the command prints it. A stored test's also says what a person did."""
    assert test.reading
    if not test.patient:
        return test.reading.to_json()
    if isinstance(test, PatchTest):
        return _as_recorded(test).to_json() | {"signed": bool(test.signature), "lifted": test.lifted}
    corrections = [
        {key: value for key, value in asdict(one).items() if key != "at"} for one in test.corrections
    ]
    return test.reading.to_json() | {"corrections": corrections, "signed": bool(test.signature)}


def _as_recorded(test: PatchTest) -> PatchReading:
    """With the final grades. A lifted chamber had no contact, so its quiet skin must not show as low."""
    assert test.reading
    sites = [replace(site, grade=final_grade(test, index)) for index, site in enumerate(test.reading.sites)]
    for index in test.lifted:
        visits = [
            Visit(old.hours, "unreadable", ("lifted",), old.photo, old.at_px, old.radius_px)
            for old in sites[index].visits
        ]
        sites[index] = decide(sites[index].place, visits)
    return replace(test.reading, sites=tuple(sites))


def _overlays(report: Report[SkinTest]) -> Iterator[tuple[str, Image.Image]]:
    """`overlay.jpg` is a prick test's first photo, and a patch test's last."""
    test, images = report.test, report.images
    if isinstance(test, PrickTest):
        for index, read in enumerate(test.reading.photos):
            if read.file in images:
                name = f"overlay-{index + 1}.jpg" if index else "overlay.jpg"
                yield name, overlay.draw_overlay(images[read.file], test.reading, index)
    elif test.reading:
        reading = _as_recorded(test)
        for index, day in enumerate(reading.photos):
            name = "overlay.jpg" if day is reading.photos[-1] else f"overlay-{day.hours:g}h.jpg"
            yield name, patch_overlay.draw_overlay(images[day.file], reading, index)
