"""The layout of the printed tag and strips, which printing, detection and simulation all share.

Paper coordinates are millimetres from the piece's centre. On a strip, x runs towards the wrist.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from edge.arrays import Array

TAG_MM = 30.0
STRIPS = 8
ROWS, COLUMNS = 5, 2
_MARKERS_PER_STRIP = ROWS + 1
_DICTIONARY = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_5X5_100)
_UNIT_SQUARE = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])


def rectangle(centre_mm: tuple[float, float] | Array, size_mm: float | tuple[float, float]) -> Array:
    """Four corners, clockwise from the top left."""
    corners: Array = np.asarray(centre_mm) + _UNIT_SQUARE * size_mm
    return corners


@dataclass(frozen=True)
class Tag:
    """The 30 mm square: coded, or plain green or blue."""

    coded: bool
    marker_mm = 19.6
    patch_greys = (1.0, 0.75, 0.5, 0.25)  # sRGB levels, at the top, right, bottom and left

    @property
    def outline_mm(self) -> Array:
        return rectangle((0, 0), TAG_MM)

    @property
    def markers(self) -> dict[int, Array]:
        """The corners of each marker, by its number."""
        return {2 * STRIPS * _MARKERS_PER_STRIP: rectangle((0, 0), self.marker_mm)} if self.coded else {}

    @property
    def patches_mm(self) -> list[Array]:
        away, long, short = 13.2, 22.0, 3.2
        return [
            rectangle((0, -away), (long, short)),
            rectangle((away, 0), (short, long)),
            rectangle((0, away), (long, short)),
            rectangle((-away, 0), (short, long)),
        ]


@dataclass(frozen=True)
class Strip:
    number: int
    child: bool = False

    @property
    def pitch_mm(self) -> float:
        return 20.0 if self.child else 25.0

    @property
    def marker_mm(self) -> float:
        return 8.0 if self.child else 10.0

    @property
    def width_mm(self) -> float:
        return 11.0 if self.child else 14.0

    @property
    def site_offset_mm(self) -> float:
        """From the strip's middle to a column of sites."""
        return 12.5 if self.child else 16.0

    @property
    def outline_mm(self) -> Array:
        return rectangle((0, 0), (ROWS * self.pitch_mm + 3 * self.marker_mm, self.width_mm))

    @cached_property
    def markers(self) -> dict[int, Array]:
        first = (self.child * STRIPS + self.number - 1) * _MARKERS_PER_STRIP
        return {
            first + index: rectangle(((index - ROWS / 2) * self.pitch_mm, 0), self.marker_mm)
            for index in range(_MARKERS_PER_STRIP)
        }

    def site_mm(self, row: int, column: int) -> Array:
        """With the arrow pointing down, row 1 is at the top and column 1 on the left."""
        return np.array(
            [(row - (ROWS + 1) / 2) * self.pitch_mm, self.site_offset_mm * (1 if column == 1 else -1)]
        )

    def site_number(self, row: int, column: int) -> int:
        return ((self.number - 1) * COLUMNS + column - 1) * ROWS + row


Paper = Tag | Strip

CODED: tuple[Paper, ...] = (
    *(Strip(n, child) for child in (False, True) for n in range(1, STRIPS + 1)),
    Tag(True),
)


@cache
def marker_bits(number: int) -> Array:
    """The marker's 7×7 cells with its black border; 1 is white."""
    return (_DICTIONARY.generateImageMarker(number, 7) > 0).astype(np.uint8)
