"""What is printed on the tag and the strips, in the paper's own millimetres with y down."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Array, Point
from edge.imaging.paper import COLUMNS, ROWS, Paper, Strip, marker_bits, rectangle


@dataclass(frozen=True)
class Shape:
    """Polygons that are filled together, so that no seam shows between them."""

    polygons_mm: list[Array]
    grey: float = 0.0


@dataclass(frozen=True)
class Label:
    """Centred text that is upright when the strip's arrow points down."""

    text: str
    centre_mm: Point
    height_mm: float


def artwork(paper: Paper) -> tuple[list[Shape], list[Label]]:
    shapes = [_marker(number, corners_mm) for number, corners_mm in paper.markers.items()]
    if not isinstance(paper, Strip):
        return shapes + [
            Shape([patch], grey) for patch, grey in zip(paper.patches_mm, paper.patch_greys, strict=True)
        ], []

    edge_mm, end_mm, unit_mm = paper.width_mm / 2, paper.outline_mm[:, 0].max(), paper.marker_mm / 10
    labels = [
        Label(f"Strip {paper.number}", (-end_mm + 3 * unit_mm, 0), 2.2 * unit_mm),
        Label("child" if paper.child else "adult", (-end_mm + 6.3 * unit_mm, 0), 1.8 * unit_mm),
        Label("WRIST", (end_mm - 7 * unit_mm, 0), 2.0 * unit_mm),
    ]
    pointers = [np.array([[-5, -4], [-0.8, 0], [-5, 4]]) * unit_mm + [end_mm, 0]]
    for row in range(1, ROWS + 1):
        for column in range(1, COLUMNS + 1):
            x_mm, y_mm = paper.site_mm(row, column)
            side = np.sign(y_mm)
            pointers.append(
                np.array([[-1.5, -1.8], [0, -0.2], [1.5, -1.8]]) * unit_mm * [1, side]
                + [x_mm, side * edge_mm]
            )
            labels.append(
                Label(str(paper.site_number(row, column)), (x_mm, side * 2.7 * unit_mm), 2.4 * unit_mm)
            )
    pointers += [rectangle((paper.site_mm(row, 1)[0], 0), (6 * unit_mm, 0.2)) for row in range(1, ROWS + 1)]
    return [*shapes, Shape(pointers)], labels


def _marker(number: int, corners_mm: Array) -> Shape:
    bits = marker_bits(number)
    cell_mm = (corners_mm[1, 0] - corners_mm[0, 0]) / len(bits)
    return Shape(
        [rectangle(corners_mm[0] + (cell[::-1] + 0.5) * cell_mm, cell_mm) for cell in np.argwhere(bits == 0)]
    )
