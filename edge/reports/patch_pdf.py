"""The doctor's pages for a patch test, with the days side by side."""

from collections.abc import Iterator
from typing import Any

from reportlab.lib.units import mm

from edge.records.clock import shown_time
from edge.records.grading import POSITIVE, final_grade, is_valid
from edge.records.patch import machine_visit
from edge.records.record import PatchDay, PatchTest
from edge.reports import pdf, wording
from edge.reports.crops import BAR_MM, patch_crop
from edge.reports.patch_text import band_text, score_text
from edge.reports.report import Report

_CROP, _DAY = 13 * mm, 20 * mm
_ARROWS = {"growing": "↑", "fading": "↓", "steady": "→", None: ""}
_LEGEND = (
    "Under each picture: the clinician's grade in brackets, and the machine's score (↑ growing, ↓ fading, "
    f"→ steady). The bar is {BAR_MM} mm. Places are strip/column/row. The final grade is the strongest from "
    "72 h on, unless the last is irritant."
)


def patch_pdf(report: Report[PatchTest]) -> bytes:
    test = report.test
    facts = [
        ("Time", pdf.joined(*_times(test), by="<br/>")),
        ("Panel", test.panel.name),
        *pdf.shared_facts(test),
    ]
    two_up = len(test.days) <= 3
    width = (pdf.WIDTH - pdf.GUTTER) / 2 if two_up else pdf.WIDTH
    day_width = min(_DAY, 0.75 * width / max(len(test.days), 1))
    rows = [
        [_chamber(test, index), *(_day(report, index, day, day_width) for day in test.days)]
        for index in range(len(test.panel.sites))
    ]
    widths = [width - day_width * len(test.days), *[day_width] * len(test.days)]
    heads = ["Substance and final grade", *(f"Day {day.day}" for day in test.days)]
    story = [*pdf.heading(report, wording.title(test), facts), *pdf.cards(rows, widths, heads, two_up)]
    return pdf.build(report, [*story, pdf.small_print(_LEGEND, wording.model_text(test))])


def _times(test: PatchTest) -> Iterator[str]:
    strips = (("strips on", test.applied), ("off", test.removed))
    yield ", ".join(f"{name} {shown_time(at)}" for name, at in strips if at)
    yield "; ".join(
        f"read at {day.hours:g} h" + (f" ({shown_time(day.at)})" if day.at else "") for day in test.days
    )


def _chamber(test: PatchTest, index: int) -> list[Any]:
    site, grade = test.panel.sites[index], final_grade(test, index)
    positive = grade in POSITIVE
    place = pdf.span(f"{site.strip}/{site.column}/{site.row}", colour=pdf.MUTED, size=6.5)
    colour = pdf.RED if positive else pdf.INK if grade in ("-", "NT") else pdf.AMBER
    notes = [f"Relevance: {test.relevance[index]}"] if positive and test.relevance[index] else []
    if test.reading and is_valid(test, index) and grade != "NT":
        scored = test.reading.sites[index]
        high = grade is None and scored.result.band != "below-screening"
        band = pdf.span(f"Machine: {band_text(scored.result)}", high, pdf.INK if high else pdf.MUTED)
        review = pdf.span("REVIEW:" * (grade is None and scored.review), True, pdf.AMBER)
        notes.append(pdf.joined(band, pdf.joined(review, wording.patch_notes(scored.reasons)), by="; "))
    verdict = pdf.span(wording.grade_text(test, index), colour != pdf.INK, colour)
    return [pdf.lines(pdf.joined(pdf.span(site.allergen, positive), place), verdict), pdf.small_print(*notes)]


def _day(report: Report[PatchTest], index: int, day: PatchDay, width: float) -> list[Any]:
    visit, image = machine_visit(report.test, index, day), report.images.get(day.capture or "")
    grade = day.findings[index].grade if is_valid(report.test, index) else None
    score = (
        ""
        if not visit or visit.state == "not-tested"
        else f"{score_text(visit) or 'unread'}{_ARROWS[visit.trend]}"
    )
    caption = pdf.joined(
        pdf.span(f"[{grade}]".replace("-", "−") if grade else "", True), pdf.span(score, colour=pdf.MUTED)
    )
    crop = patch_crop(image, visit) if visit and image else None
    return [pdf.picture(crop, min(_CROP, width - 2 * mm)), pdf.lines(caption, size=6.5 if crop else 9)]
