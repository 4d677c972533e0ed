"""The doctor's page for a prick test."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reportlab.lib.units import mm

from edge.arrays import Point
from edge.prick.corrections import strays
from edge.prick.reading import Wheal
from edge.prick.site import REASONS
from edge.records.clock import shown_time
from edge.records.record import PrickTest
from edge.records.timers import minutes_to_reading
from edge.reports import pdf, wording
from edge.reports.crops import BAR_MM, prick_crop, wheal_of
from edge.reports.report import Report
from edge.reports.sites_text import REACHED, SENSITISATION, controls_text, rule_text

_CROP = 15.5 * mm
_HALF = (pdf.WIDTH - pdf.GUTTER) / 2


def prick_pdf(report: Report[PrickTest]) -> bytes:
    test, reading = report.test, report.test.reading
    facts = [
        ("Time", pdf.joined(*_times(test), by="<br/>") or "not recorded"),
        ("Panel", reading.panel or "none: the wheals are tied to no allergen"),
        ("Rule", rule_text(reading.rule) if reading.sites else ""),
    ]
    if controls := reading.controls:
        text = controls_text(controls)
        facts.append(("Controls", text if controls.valid else pdf.span(text, True, pdf.RED)))
    first = _CROP + 2 * mm if reading.photos else 2 * mm
    widths = [first, _HALF - first - 22 * mm, 22 * mm]
    story = pdf.heading(report, wording.title(test), [*facts, *pdf.shared_facts(test)])
    sites = [_site(report, index) for index in range(len(reading.sites))]
    story += pdf.cards(sites, widths, ["", "Allergen, and longest × perpendicular", "Result"])
    untied = strays(reading)
    if reading.sites:
        sizes = ", ".join(f"{wheal.longest_mm} mm" for wheal in untied)
        story.append(
            pdf.lines(sizes and f"Also seen, and tied to no site: {sizes}.", *_cutoffs(test), size=7)
        )
    else:
        story += pdf.cards([_stray(report, wheal) for wheal in untied], widths, ["", "Wheal", ""])
        story.append(
            pdf.lines("" if untied else "No wheals were seen. A camera can miss one, so feel the skin.")
        )
    bar = f"The bar in each picture is {BAR_MM} mm. " * bool(reading.photos)
    legend = f"{bar}Places are strip/column/row. {SENSITISATION}"
    return pdf.build(report, [*story, pdf.gap(1), pdf.small_print(legend, wording.model_text(test))])


def _times(test: PrickTest) -> Iterator[str]:
    for timer in test.timers:
        own = [index for index, site in enumerate(test.panel.sites) if site.strip in timer.strips]
        minutes = sorted({m for index in own if (m := minutes_to_reading(test, index)) is not None})
        read = f", read at {' to '.join(map(str, sorted({minutes[0], minutes[-1]})))} min" if minutes else ""
        where = "back" if timer.side == "back" else f"{timer.side} arm"
        yield f"{where} (strip {', '.join(map(str, timer.strips))}) pricked {shown_time(timer.started)}{read}"
    if not test.timers:
        yield from (f"{Path(one.name).name} taken {shown_time(one.taken)}" for one in test.captures)
        if test.started:
            yield f"started {shown_time(test.started)}, with no timer"


def _picture(report: Report[PrickTest], photo: int | None, at_px: Point | None, wheal: Wheal | None) -> Any:
    reading = report.test.reading
    if photo is None or at_px is None or not (image := report.images.get(reading.photos[photo].file)):
        return ""
    return pdf.picture(prick_crop(image, reading, photo, at_px, wheal), _CROP)


def _size(longest_mm: float, across_mm: float | None, mean_mm: float | None) -> str:
    if across_mm is None:
        return pdf.span(f"{longest_mm} mm", True)
    return pdf.joined(
        pdf.span(f"{longest_mm} × {across_mm} mm", True),
        pdf.span(f"mean {mean_mm}", colour=pdf.MUTED),
        by=" &nbsp;",
    )


def _site(report: Report[PrickTest], index: int) -> list[Any]:
    test, site = report.test, report.test.reading.sites[index]
    size = ""
    if site.longest_mm is not None:
        size = (
            "no wheal, 0 mm"
            if site.state == "flat"
            else _size(site.longest_mm, site.perpendicular_mm, site.mean_mm)
        )
    correction = wording.correction_text(test, index)
    notes = "; ".join(filter(None, (correction, wording.prick_notes(test, index))))
    place = pdf.span(f"{site.strip}/{site.column}/{site.row}", colour=pdf.MUTED, size=6.5)
    positive = site.result == "positive"
    result = wording.result_text(site)
    plain = site.result == "negative" or site.state == "not-tested"
    verdict = (
        pdf.span(result, colour=pdf.INK)
        if plain
        else pdf.span(result.upper(), True, pdf.RED if positive else pdf.AMBER)
    )
    marks = ["control"] * bool(site.control) + ["corrected"] * bool(correction and test.machine.photos)
    return [
        _picture(report, site.photo, site.at_px, wheal_of(test.reading, index)),
        [pdf.lines(pdf.joined(pdf.span(site.allergen, positive), place), size), pdf.small_print(notes)],
        [
            pdf.lines(verdict, pdf.span("REVIEW" * wording.needs_review(test, index), True, pdf.AMBER, 7)),
            pdf.small_print(*marks),
        ],
    ]


def _stray(report: Report[PrickTest], wheal: Wheal) -> list[Any]:
    size = _size(wheal.longest_mm, wheal.perpendicular_mm, wheal.mean_mm)
    notes = pdf.small_print("; ".join(REASONS.get(reason, reason) for reason in wheal.reasons))
    return [
        _picture(report, wheal.photo, wheal.outline_px[0], wheal),
        [pdf.lines(f"#{wheal.number}", size), notes],
        "",
    ]


def _cutoffs(test: PrickTest) -> Iterator[str]:
    every = [(site, cut) for site in test.reading.sites for cut in site.cutoffs]
    for study in dict.fromkeys(cut.study for _, cut in every):
        own = [(site, cut) for site, cut in every if cut.study == study]
        found = "; ".join(f"{site.allergen} {REACHED[cut.reached]} {cut.cutoff_mm:g} mm" for site, cut in own)
        first = own[0][1]
        yield f"{study}, {first.ages}, {first.diameter} diameter ({first.meaning}): {found}."
    if every:
        yield "A wheal below a published food cut-off, even none, does not rule out a reaction."
