"""The page, the type and the parts that every PDF shares."""

import io
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import zip_longest
from pathlib import Path
from typing import Any
from xml.sax.saxutils import escape

from PIL import Image as Picture
from reportlab import rl_config
from reportlab.lib.colors import HexColor
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Flowable, Frame, Image, PageTemplate, Paragraph, Spacer, Table

from edge.records.record import SkinTest
from edge.records.signing import notices
from edge.reports import fonts, wording
from edge.reports.report import Report

INK, MUTED, RED, AMBER, _RULE = "#1c2330", "#566070", "#a31428", "#8a5200", "#c9ced6"
MARGIN = 12 * mm
WIDTH = A4[0] - 2 * MARGIN
GUTTER = 6 * mm
_FONT, _BOLD = "DejaVu", "DejaVu-Bold"
_ROWS = 10
_CODES = "[U+XXXX] is the Unicode number of a character that this font can't print."
_FLUSH: list[Any] = [
    ("FONT", (0, 0), (-1, -1), _FONT),
    ("LEFTPADDING", (0, 0), (-1, -1), 0),
    ("RIGHTPADDING", (0, 0), (-1, -1), 5),
    ("TOPPADDING", (0, 0), (-1, -1), 1.3),
    ("BOTTOMPADDING", (0, 0), (-1, -1), 1.3),
]

rl_config.useA85 = 0  # it would enlarge each picture, slowly


class Markup(str):
    """Text that is already escaped."""


@cache
def _characters() -> frozenset[int]:
    faces = [TTFont(_FONT, fonts.REGULAR), TTFont(_BOLD, fonts.BOLD)]
    for face in faces:
        pdfmetrics.registerFont(face)
    pdfmetrics.registerFontFamily(_FONT, _FONT, _BOLD, _FONT, _BOLD)
    return frozenset(faces[0].face.charToGlyph) & frozenset(faces[1].face.charToGlyph)


def _printable(text: str) -> str:
    """Right-to-left scripts would print backwards, so they are spelt out too."""

    def prints(c: str) -> bool:
        return (
            ord(c) in _characters() and ord(c) < 0x10000 and unicodedata.bidirectional(c) not in ("R", "AL")
        )

    return "".join(
        c if prints(c) else f"[U+{ord(c):04X}]" for c in unicodedata.normalize("NFC", " ".join(text.split()))
    )


def span(text: str, bold: bool = False, colour: str = INK, size: float | None = None) -> Markup:
    inner = text if isinstance(text, Markup) else escape(_printable(text))
    sized = f' size="{size}"' if size else ""
    return Markup(inner and f'<font color="{colour}" name="{_BOLD if bold else _FONT}"{sized}>{inner}</font>')


def joined(*parts: str, by: str = " ") -> Markup:
    return Markup(by.join(p if isinstance(p, Markup) else escape(_printable(p)) for p in parts if p))


def lines(*parts: str, size: float = 8, align: int = 0) -> Paragraph:
    """Each part on a line of its own. A plain `str` is always shown as it is."""
    return Paragraph(joined(*parts, by="<br/>"), _style(size, align))


@cache
def _style(size: float, align: Any) -> ParagraphStyle:
    _characters()
    return ParagraphStyle(
        "", fontName=_FONT, fontSize=size, leading=1.25 * size, textColor=HexColor(INK), alignment=align
    )


def gap(height_mm: float) -> Spacer:
    return Spacer(0, height_mm * mm)


def picture(crop: Picture.Image | None, side: float) -> Flowable:
    if crop is None:
        return Spacer(0, 0)
    file = io.BytesIO()
    crop.save(file, "JPEG", quality=88, subsampling=0)
    file.seek(0)
    return Image(file, side, side, hAlign="LEFT")


def table(rows: Sequence[list[Any]], widths: Sequence[float], *style: Any, valign: str = "TOP") -> Table:
    return Table(
        rows,
        widths,
        style=[*_FLUSH, ("VALIGN", (0, 0), (-1, -1), valign), *style],
        splitInRow=valign == "TOP",
    )


def cards(
    cells: Sequence[list[Any]], widths: list[float], heads: list[str], side_by_side: bool = True
) -> list[Flowable]:
    """A row of cells for each site: down the left half of the page and then the right, twenty at a time."""
    halves, head = 2 if side_by_side else 1, [lines(span(text, colour=MUTED), size=6.5) for text in heads]
    blocks: list[Flowable] = []
    for first in range(0, len(cells), halves * _ROWS):
        block = cells[first : first + halves * _ROWS]
        down = -(-len(block) // halves)
        pairs = [(head, head), *zip_longest(block[:down], block[down:], fillvalue=[""] * len(widths))]
        rows = [[*left, "", *right] if side_by_side else left for left, right in pairs]
        starts = range(0, halves * (len(widths) + 1), len(widths) + 1)
        rules = [("LINEBELOW", (x, 0), (x + len(widths) - 1, -1), 0.4, HexColor(_RULE)) for x in starts]
        made = table(rows, [*widths, GUTTER, *widths] if side_by_side else widths, *rules, valign="MIDDLE")
        made.repeatRows = 1
        blocks += [made, gap(2)]
    return blocks


def heading(
    report: Report[SkinTest], title: str, facts: Iterable[tuple[str, str]], size: float = 8
) -> list[Flowable]:
    test, patient = report.test, report.patient
    who = joined(span(patient.name, bold=True), patient.identifiers, by=", ") if patient else "not recorded"
    photos = "" if patient else ", ".join(Path(name).name for name in report.images)
    top = [lines(span(title, bold=True), size=16), lines(span(report.clinic, colour=MUTED), size=9, align=2)]
    rows = [
        [lines(span(name, colour=MUTED), size=size), lines(text, size=size)]
        for name, text in (("Patient", who), ("Photos", photos), *facts)
        if text
    ]
    status = [span(wording.SIMULATED, True, RED)] * report.simulated
    status.append(span(wording.signed_text(test), True, INK if test.signature else RED))
    return [
        table(
            [top],
            [0.55 * WIDTH, 0.45 * WIDTH],
            ("LINEBELOW", (0, 0), (-1, 0), 1, HexColor(INK)),
            valign="BOTTOM",
        ),
        gap(1.5),
        lines(*status, size=size + 0.5),
        gap(1),
        table(rows, [2.5 * size * mm, WIDTH - 2.5 * size * mm]),
        gap(2),
    ]


def shared_facts(test: SkinTest) -> list[tuple[str, str]]:
    """They come above the results, so that no warning is on a page that goes unread."""
    warnings = [notice.message for notice in notices(test) if notice.code != "simulated"]
    return [
        ("Medicines", wording.medicines_text(test)),
        ("Materials", test.materials),
        ("Note", test.note),
        ("Warnings", joined(*(span(text, colour=AMBER, size=7.5) for text in warnings), by="<br/>")),
    ]


def small_print(*texts: str) -> Paragraph:
    return lines(*(span(text, colour=MUTED) for text in texts), size=6.5)


def build(report: Report[SkinTest], story: list[Flowable]) -> bytes:
    """Every page's foot names the patient and says if the test is unsigned or simulated."""
    test, patient, file = report.test, report.patient, io.BytesIO()
    who = f"{patient.name}, {patient.identifiers}" if patient else "Patient not recorded"
    marks = ["NOT SIGNED"] * (not test.signature) + ["SIMULATED"] * report.simulated
    foot = " · ".join([*marks, who, f"test {test.id[:8]}, version {test.version}"])

    def decorate(canvas: Canvas, _: object) -> None:
        paragraph = small_print(f"{foot} · page {canvas.getPageNumber()}", _CODES * spelt_out)
        height = paragraph.wrap(WIDTH, MARGIN)[1]
        paragraph.drawOn(canvas, MARGIN, MARGIN - height)

    spelt_out = any("[U+" in text for text in _texts(story))
    frame = Frame(MARGIN, MARGIN + mm, WIDTH, A4[1] - 2 * MARGIN, 0, 0, 0, 0)
    document = BaseDocTemplate(
        file,
        pagesize=A4,
        title=wording.title(test),
        author="",
        creator="skinread",
        invariant=1,
        initialFontName=_FONT,
    )
    document.addPageTemplates(PageTemplate(frames=[frame], onPage=decorate))
    document.build(story)
    return file.getvalue()


def _texts(item: Any) -> Iterable[str]:
    if isinstance(item, Paragraph):
        yield item.text
    elif isinstance(item, Table | list):
        for part in item if isinstance(item, list) else vars(item)["_cellvalues"]:
            yield from _texts(part)
