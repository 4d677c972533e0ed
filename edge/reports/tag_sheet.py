"""The printable sheet of tags and site strips."""

import io
from collections.abc import Sequence

from reportlab.lib.pagesizes import A4, LETTER
from reportlab.lib.units import mm
from reportlab.pdfgen.canvas import Canvas

from edge.imaging.paper import TAG_MM, Paper, Strip, Tag
from edge.reports.artwork import artwork

PAGES = {"a4": A4, "letter": LETTER}
CHECK_MM = 150
_STRIPS_PER_PAGE = 4
_NON_ZERO = 1  # the rule for filling cells that touch
_CAP_HEIGHT = 0.718  # of Helvetica's size
# Everything lies within what A4 and Letter share, so either file prints on either paper.
_LEFT_MM, _TOP_MM = 18.0, 16.0

_STEPS = (
    "Print at 100% (actual size) on matt white paper, never 'fit to page'.",
    f"Measure both long lines with a ruler. Each must be {CHECK_MM} mm. If both are the same other length,",
    f"divide it by {CHECK_MM / TAG_MM:g} and give that as --tag-mm. If they differ by over 1 mm, "
    "use another printer.",
    "Strip: before pricking, stick it along the middle of the forearm with the arrow to the wrist, "
    "and leave it on.",
    f"Prick level with each pointer, {Strip(1).site_offset_mm - Strip(1).width_mm / 2:g} mm from the edge "
    f"({Strip(1, True).site_offset_mm - Strip(1, True).width_mm / 2:g} mm for the child's strip). "
    "Use another strip number on each arm.",
    "Tag: for tests without a strip. Lay it on the skin beside the sites, covering none.",
    "Cut on the grey lines. Use each piece for one patient, and don't cover it with shiny tape.",
)


def tag_sheet(page: str = "a4", strips: int = _STRIPS_PER_PAGE) -> bytes:
    """A PDF with strips 1 to `strips` in both sizes."""
    pdf = io.BytesIO()
    canvas = Canvas(pdf, pagesize=PAGES[page], invariant=True)
    canvas.setTitle("skinread tags and site strips")
    canvas.setViewerPreference("PrintScaling", "None")
    numbers = range(1, strips + 1)
    for first in range(0, strips, _STRIPS_PER_PAGE):
        canvas.translate(_LEFT_MM * mm, PAGES[page][1] - _TOP_MM * mm)
        canvas.scale(mm, mm)
        _page(canvas, numbers[first : first + _STRIPS_PER_PAGE])
        canvas.showPage()
    canvas.save()
    return pdf.getvalue()


def _page(canvas: Canvas, numbers: Sequence[int]) -> None:
    canvas.setFont("Helvetica-Bold", 5.5)
    canvas.drawString(0, -4, "skinread tags and site strips")
    canvas.setFont("Helvetica", 3.0)
    for line, text in enumerate(_STEPS):
        canvas.drawString(0, -11 - 4.4 * line, text)
    for angle in (0, -90):
        canvas.saveState()
        canvas.translate(*((8, -52) if angle == 0 else (0, -60)))  # apart, so that each end is clear
        canvas.rotate(angle)
        _check_line(canvas, 1 if angle == 0 else -1)
        canvas.restoreState()
    for index, number in enumerate(numbers):
        _piece(canvas, Strip(number), 18 + 19 * index, -140)
        _piece(canvas, Strip(number, child=True), 95 + 15 * index, -140)
    for index in range(4):
        _piece(canvas, Tag(coded=True), 26 + 38 * index, -236)


def _check_line(canvas: Canvas, side: int) -> None:
    canvas.setLineWidth(0.2)
    canvas.line(0, 0, CHECK_MM, 0)
    for at_mm in range(0, CHECK_MM + 1, 10):
        canvas.line(at_mm, 0, at_mm, side * (3 if at_mm % 50 == 0 else 1.5))
    canvas.drawCentredString(CHECK_MM / 2, 3 if side > 0 else -5.2, f"{CHECK_MM} mm")


def _piece(canvas: Canvas, paper: Paper, x_mm: float, y_mm: float) -> None:
    """The paper's x runs down the page, and its y to the left."""
    shapes, labels = artwork(paper)
    canvas.saveState()
    canvas.translate(x_mm, y_mm)
    for shape in shapes:
        path = canvas.beginPath()
        for polygon in shape.polygons_mm:
            first, *rest = (-polygon[:, ::-1]).tolist()
            path.moveTo(*first)
            for point in rest:
                path.lineTo(*point)
            path.close()
        canvas.setFillGray(shape.grey)
        canvas.drawPath(path, stroke=0, fill=1, fillMode=_NON_ZERO)
    canvas.setFillGray(0)
    for label in labels:
        canvas.setFont("Helvetica-Bold", label.height_mm / _CAP_HEIGHT)
        canvas.drawCentredString(-label.centre_mm[1], -label.centre_mm[0] - label.height_mm / 2, label.text)
    length_mm, width_mm = 2 * paper.outline_mm.max(axis=0)
    canvas.setStrokeGray(0.7)
    canvas.setLineWidth(0.1)
    canvas.rect(-width_mm / 2, -length_mm / 2, width_mm, length_mm)
    canvas.restoreState()
