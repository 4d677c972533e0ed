"""Finding the rings drawn in pen round wheals, among digits, dashes and hair."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array, rotated
from edge.imaging.colour import to_log
from edge.imaging.unwrap import Unwrapped
from edge.prick.ink_edge import inner_edge
from edge.prick.ink_holes import PX_PER_MM, WIDEST_LINE_MM, find_holes
from edge.prick.ink_marks import Marks

_FAINTEST = (0.13, 0.3)  # absorbance
_WASHED_OUT = 0.45  # of the faintest ink
_BRIDGES_MM = (0.0, 0.35, 0.7, 1.1, 1.6)  # half the width of the gaps closed, narrowest first
_TALLEST_DIGIT_MM, _WIDEST_DIGIT_MM = 10.0, 4.5
_TIGHTEST_RING_MM = 1.6  # in mean diameter; no hand draws a smaller one round a wheal
_HALF_A_DIGIT_MM = 2.2


@dataclass(frozen=True)
class Ring:
    outline_mm: Array
    gap_mm: float  # the longest stretch without ink
    uneven_mm: float  # how much wider the line is in places than is usual for it
    like_a_digit: bool
    shares_ink: bool  # its line also bounds another ring
    washed_out: bool  # it closes only through faint ink
    mended: bool  # its hole was cut in two, or its edge is ragged


def find_rings(skin: Unwrapped, ignore: Array) -> tuple[list[Ring], Marks]:
    """`ignore` is a mask, the size of the skin, of places that hold no pen marks."""
    density = _density(skin.rgb)
    density[(ignore > 0) | (skin.seen == 0)] = 0
    # Ink is faint on dark skin, so the darkest lines in the photo set the standard.
    sampled = density[::2, ::2].ravel()
    darkest = np.partition(sampled, -min(200, len(sampled)))[-min(200, len(sampled))]
    faintest = float(np.clip(0.33 * darkest, *_FAINTEST))
    # A line is what stands out from the strongest ink nearby, which a hair or a shadow does not.
    nearby = cv2.dilate(density, np.ones((33, 33)))
    ink, labels = _strokes((density > faintest) & (density > 0.4 * nearby), density > 1.4 * faintest, 0.25)
    # Sheen washes out one side of a ring, so what is left open is followed through fainter ink.
    washed_out = _WASHED_OUT * faintest
    faint_ink, _ = _strokes((density > washed_out) & (density > 0.2 * nearby), ink > 0, 0.3)
    taken = np.zeros_like(ink)
    traced = [
        (edge, hole.rejoined, least < faintest)
        for lines, least, bridges_mm in (
            (ink, faintest, _BRIDGES_MM),
            (faint_ink, washed_out, _BRIDGES_MM[1:4]),
        )
        for hole in find_holes(lines, density, bridges_mm, taken)
        if (edge := inner_edge(hole.outline, skin.rgb, density, least, PX_PER_MM))
    ]
    strokes = [_strokes_round(edge.points, labels) for edge, *_ in traced]
    shared = [sum(bool(own & other) for other in strokes) > 1 for own in strokes]
    rings = [
        Ring(
            outline_mm=skin.grid.to_mm(edge.points),
            gap_mm=edge.gap_mm,
            uneven_mm=edge.uneven_mm,
            like_a_digit=_like_a_digit(edge.points, own, labels, shares_ink),
            shares_ink=shares_ink,
            washed_out=faint,
            mended=rejoined or edge.ragged,
        )
        for (edge, rejoined, faint), own, shares_ink in zip(traced, strokes, shared, strict=True)
    ]
    return rings, Marks(density, skin.grid)


def _strokes(marks: Array, strong: Array, least_share: float) -> tuple[Array, Array]:
    """The marks that are large enough and strong over that share of their area, as a mask and as labels."""
    count, found, stats, _ = cv2.connectedComponentsWithStats(marks.view(np.uint8))
    labels, areas = np.asarray(found, np.int32), stats[:, cv2.CC_STAT_AREA]
    kept = (np.bincount(labels[strong], minlength=count) > least_share * areas) & (areas > 0.3 * PX_PER_MM**2)
    kept[0] = False
    mask = np.take(kept, labels).view(np.uint8)
    return mask, labels * mask


def _density(rgb: Array) -> Array:
    """How much light each pixel lacks beside the skin round it, for lines no wider than a pen's."""
    step = 2
    small = cv2.resize(rgb, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    reach = round(WIDEST_LINE_MM * PX_PER_MM / step) | 1
    closed = cv2.morphologyEx(cv2.blur(small, (3, 3)), cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
    # Skin between two glints would otherwise look like a line.
    usual = cv2.resize(cv2.medianBlur(np.ascontiguousarray(closed[::8, ::8]), 5), closed.shape[1::-1])
    background = cv2.resize(cv2.min(closed, cv2.convertScaleAbs(usual, alpha=1.1)), rgb.shape[1::-1])
    red, green, blue = cv2.split(to_log(background) - to_log(cv2.GaussianBlur(rgb, (3, 3), 0.6)))
    # Blue ink takes red, red ink takes green, and black takes both. Blue light is too noisy to help much.
    density: Array = np.maximum(red, 0.75 * green + 0.25 * blue)
    return density


def _strokes_round(edge: Array, labels: Array) -> set[int]:
    x, y, width, height = cv2.boundingRect(edge.astype(np.float32))
    left, top = max(0, x - 4), max(0, y - 4)
    window = labels[top : y + height + 4, left : x + width + 4]
    line = np.zeros(window.shape, np.uint8)
    cv2.polylines(line, [np.rint(edge - [left, top]).astype(np.int32)], True, 1, 4)
    return set(np.unique(window[line > 0]).tolist()) - {0}


def _like_a_digit(edge: Array, own: set[int], labels: Array, shares_ink: bool) -> bool:
    """The loop of a 4, 6, 8 or 9 has more ink hanging from it, and a 0 is narrow, with a digit beside it."""
    (x, y), sides, degrees = cv2.minAreaRect(edge.astype(np.float32))
    short_px, long_px = sorted(sides)
    if long_px > _TALLEST_DIGIT_MM * PX_PER_MM or short_px > _WIDEST_DIGIT_MM * PX_PER_MM:
        return False
    halved = shares_ink and short_px < _HALF_A_DIGIT_MM * PX_PER_MM  # as an 8 or a slashed 0 is
    if halved or (short_px + long_px) / 2 < _TIGHTEST_RING_MM * PX_PER_MM:
        return True
    pad = int(long_px + 6 * PX_PER_MM)
    corner = np.array([max(0, int(x) - pad), max(0, int(y) - pad)])
    window = labels[corner[1] : int(y) + pad, corner[0] : int(x) + pad]
    ink = np.isin(window, list(own))
    outside = np.ones(window.shape, np.uint8)
    cv2.fillPoly(outside, [np.rint(edge - corner).astype(np.int32)], 0)
    off_px = cv2.distanceTransform(outside, cv2.DIST_L2, 5)[ink]
    line_px = (off_px < 1.2 * PX_PER_MM).sum() / (
        cv2.arcLength(edge.astype(np.float32), True) + 2 * PX_PER_MM
    )
    if (off_px > 1.15 * line_px + 0.4 * PX_PER_MM).sum() > 0.15 * PX_PER_MM**2:
        return True
    turn = np.radians(degrees + (90 if sides[0] < sides[1] else 0))
    for label in set(np.unique(window).tolist()) - own - {0} if short_px < 0.8 * long_px else ():
        along, across = rotated(np.argwhere(window == label)[:, ::-1] + corner - [x, y], -turn).T
        level = abs(along.max() + along.min()) / 2 < 0.35 * long_px and 0.8 < np.ptp(along) / long_px < 1.8
        if level and np.abs(across).min() < 1.4 * long_px and np.ptp(across) < long_px:
            return True
    return False
