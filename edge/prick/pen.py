"""The inner edges of rings drawn in pen round wheals."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array, rotated
from edge.imaging.colour import to_linear, to_log
from edge.imaging.photo import sample
from edge.imaging.unwrap import Unwrapped
from edge.prick.measure import smooth_outline

PX_PER_MM = 8.0
_WIDEST_LINE_MM = 2.2
_FAINTEST = (0.13, 0.3)  # absorbance
_SKIN_STEPS = 8
_SMOOTHING_MM = 0.55
_BRIDGES_MM = (0.0, 0.35, 0.7, 1.1, 1.6)  # half the width of the gaps closed, narrowest first
_SIZES_MM = (1.0, 45.0)
_TALLEST_DIGIT_MM, _WIDEST_DIGIT_MM = 10.0, 4.5
_POINTS = 96


@dataclass(frozen=True)
class Ring:
    outline_mm: Array
    gap_mm: float  # the longest stretch without ink
    uneven_mm: float  # how much wider the line is in places than is usual for it
    like_a_digit: bool
    shares_ink: bool  # its line also bounds another ring


@dataclass(frozen=True)
class _Edge:
    points: Array
    gap_mm: float
    uneven_mm: float


def find_rings(skin: Unwrapped, ignore: Array) -> list[Ring]:
    """`ignore` is a mask, the size of the skin, of places that hold no pen marks."""
    density = _density(skin.rgb)
    density[(ignore > 0) | (skin.seen == 0)] = 0
    # Ink is faint on dark skin, so the darkest lines in the photo set the standard.
    sampled = density[::2, ::2].ravel()
    darkest = np.partition(sampled, -min(200, len(sampled)))[-min(200, len(sampled))]
    faintest = float(np.clip(0.33 * darkest, *_FAINTEST))
    # A line is what stands out from the strongest ink nearby, which a hair or a shadow does not.
    ink = ((density > faintest) & (density > 0.4 * cv2.dilate(density, np.ones((33, 33))))).view(np.uint8)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    areas = stats[:, cv2.CC_STAT_AREA]
    strong = (np.bincount(labels[density > 1.4 * faintest], minlength=count) > 0.25 * areas) & (
        areas > 0.3 * PX_PER_MM**2
    )
    strong[0] = False
    ink = strong[labels].view(np.uint8)
    labels *= ink

    traced = [edge for hole in _holes(ink) if (edge := _inner_edge(hole, skin.rgb, density, faintest))]
    strokes = [_strokes_round(edge.points, labels) for edge in traced]
    return [
        Ring(
            outline_mm=skin.grid.to_mm(edge.points),
            gap_mm=edge.gap_mm,
            uneven_mm=edge.uneven_mm,
            like_a_digit=_like_a_digit(edge.points, own, labels),
            shares_ink=sum(bool(own & other) for other in strokes) > 1,
        )
        for edge, own in zip(traced, strokes, strict=True)
    ]


def _density(rgb: Array) -> Array:
    """How much light each pixel lacks beside the skin round it, for lines no wider than a pen's."""
    step = 2
    small = cv2.resize(rgb, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    reach = round(_WIDEST_LINE_MM * PX_PER_MM / step) | 1
    closed = cv2.morphologyEx(cv2.blur(small, (3, 3)), cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
    # Skin between two glints would otherwise look like a line.
    usual = cv2.resize(cv2.medianBlur(np.ascontiguousarray(closed[::8, ::8]), 5), closed.shape[1::-1])
    background = cv2.resize(cv2.min(closed, cv2.convertScaleAbs(usual, alpha=1.1)), rgb.shape[1::-1])
    red, green, blue = cv2.split(to_log(background) - to_log(cv2.GaussianBlur(rgb, (3, 3), 0.6)))
    # Blue ink takes red, red ink takes green, and black takes both. Blue light is too noisy to help much.
    density: Array = np.maximum(red, 0.75 * green + 0.25 * blue)
    return density


def _holes(ink: Array) -> Iterator[Array]:
    """Rough outlines of the areas that ink encloses, thickening it step by step to bridge gaps."""
    away_px = cv2.distanceTransform(1 - ink, cv2.DIST_L2, 5)
    taken = np.zeros_like(ink)
    for bridge_mm in _BRIDGES_MM:
        bridge_px = bridge_mm * PX_PER_MM
        contours, family = cv2.findContours(
            (away_px <= bridge_px).view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE
        )
        for contour, (_, _, _, parent) in zip(contours, family[0] if contours else (), strict=True):
            x, y, width, height = cv2.boundingRect(contour)
            if (
                parent < 0
                or not _SIZES_MM[0] < (max(width, height) + 2 * bridge_px) / PX_PER_MM < _SIZES_MM[1]
            ):
                continue
            pad = int(bridge_px) + 2
            left, top = max(0, x - pad), max(0, y - pad)
            window = np.s_[top : y + height + pad, left : x + width + pad]
            outside = np.ones_like(ink[window])
            cv2.drawContours(outside, [contour], 0, 0, cv2.FILLED, offset=(-left, -top))
            if taken[window][outside == 0].any():
                continue
            hole = (cv2.distanceTransform(outside, cv2.DIST_L2, 5) <= bridge_px).view(np.uint8)
            if bridge_px:
                hole = _into_corners(hole, ink[window], away_px[window], bridge_px)
            taken[window] |= hole
            yield max(cv2.findContours(hole, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=len)[
                :, 0
            ] + np.array([left, top])


def _into_corners(hole: Array, ink: Array, away_px: Array, bridge_px: float) -> Array:
    """Thickened ink also fills the ring's narrow ends. Give them back, but not the way out by the gap."""
    _, beyond = cv2.connectedComponents(((hole == 0) & (ink == 0)).view(np.uint8), connectivity=4)
    leaks = np.concatenate(
        [beyond[0], beyond[-1], beyond[:, 0], beyond[:, -1], beyond[away_px > bridge_px + 1]]
    )
    return hole | (~np.isin(beyond, leaks) & (beyond > 0)).view(np.uint8)


def _inner_edge(rough: Array, rgb: Array, density: Array, faintest: float) -> _Edge | None:
    """Where the ink reaches half its contrast, going outwards."""
    if len(rough) < 12:
        return None
    wrapped = np.tile(rough.astype(np.float32), (3, 1))
    smooth = cv2.GaussianBlur(wrapped, (1, 0), sigmaX=0, sigmaY=2.0)[len(rough) : 2 * len(rough)]
    tangents = np.roll(smooth, -1, axis=0) - np.roll(smooth, 1, axis=0)
    outward = tangents[:, ::-1] * [1, -1] * np.sign(cv2.contourArea(smooth, oriented=True))
    outward /= np.linalg.norm(outward, axis=1, keepdims=True) + 1e-9
    keep = np.s_[:: -(-len(smooth) // _POINTS)]
    points, outward = smooth[keep], outward[keep]

    steps_px = np.arange(-0.6, 1.5, 0.05) * PX_PER_MM
    probes = (points[:, None] + outward[:, None] * steps_px[:, None]).astype(np.float32)
    colours, darkness = to_linear(sample(rgb, probes)), sample(density, probes)
    first = int(np.searchsorted(steps_px, -1))
    each, index = np.arange(len(points)), np.arange(len(steps_px))
    # The first dip that is nearly the deepest: a later one may be a digit beside the ring.
    ahead = np.where(index >= first, darkness, 0)
    deepest = ((ahead >= 0.8 * ahead.max(axis=1, keepdims=True)) & (np.diff(ahead, append=0) <= 0)).argmax(
        axis=1
    )
    inked = darkness[each, deepest] > max(faintest, 0.55 * np.median(darkness[each, deepest]))
    if inked.mean() < 0.65:
        return None
    # Light mixes linearly at a blurred edge, so the half-way point is found in linear light.
    light = colours @ np.median(colours[:, 0] - colours[each, deepest], axis=0)
    # The skin's level is taken just inside the edge, since the wheal's own slope may be in shade.
    falls = np.where(
        index[:-2] < deepest[:, None], np.log(light[:, :-2].clip(1e-6) / light[:, 2:].clip(1e-6)), 0
    )
    skin_level = light[each, (falls.argmax(axis=1) - _SKIN_STEPS).clip(0)]
    half = (skin_level + light[each, deepest]) / 2
    before = (light >= half[:, None]) & (index < deepest[:, None])
    last = (len(index) - 1 - before[:, ::-1].argmax(axis=1)).clip(0, len(index) - 2)
    inked &= before.any(axis=1)
    share = ((light[each, last] - half) / (light[each, last] - light[each, last + 1] + 1e-9)).clip(0, 1)
    out_px = np.interp(last + share, index, steps_px)
    # The last stretch before a gap is the pen's tip, and not its side.
    inked &= np.roll(inked, 1) & np.roll(inked, -1)
    if inked.sum() < 8:
        return None
    edge = points[inked] + outward[inked] * out_px[inked, None]
    gap_px = np.linalg.norm(edge - np.roll(edge, 1, axis=0), axis=1).max()
    edge = smooth_outline(edge, _SMOOTHING_MM * PX_PER_MM)
    # Shade or gloss beside the ink moves the edge, which shows as a line of uneven width.
    widths_px = ((light < half[:, None]) & (index > last[:, None])).cumsum(axis=1)
    widths_px = widths_px[each, (deepest + 14).clip(0, len(index) - 1)][inked] * (steps_px[1] - steps_px[0])
    uneven_px = np.subtract(*np.percentile(widths_px, [95, 30]))
    return _Edge(edge, float(gap_px) / PX_PER_MM, float(uneven_px) / PX_PER_MM)


def _strokes_round(edge: Array, labels: Array) -> set[int]:
    x, y, width, height = cv2.boundingRect(edge.astype(np.float32))
    left, top = max(0, x - 4), max(0, y - 4)
    window = labels[top : y + height + 4, left : x + width + 4]
    line = np.zeros(window.shape, np.uint8)
    cv2.polylines(line, [np.rint(edge - [left, top]).astype(np.int32)], True, 1, 4)
    return set(np.unique(window[line > 0]).tolist()) - {0}


def _like_a_digit(edge: Array, own: set[int], labels: Array) -> bool:
    """The loop of a 4, 6, 8 or 9 has more ink hanging from it, and a 0 is narrow, with a digit beside it."""
    (x, y), sides, degrees = cv2.minAreaRect(edge.astype(np.float32))
    short_px, long_px = sorted(sides)
    if long_px > _TALLEST_DIGIT_MM * PX_PER_MM or short_px > _WIDEST_DIGIT_MM * PX_PER_MM:
        return False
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
    for label in set(np.unique(window).tolist()) - own - {0} if short_px < 0.68 * long_px else ():
        along, across = rotated(np.argwhere(window == label)[:, ::-1] + corner - [x, y], -turn).T
        level = abs(along.max() + along.min()) / 2 < 0.35 * long_px and 0.8 < np.ptp(along) / long_px < 1.8
        if level and np.abs(across).min() < 1.4 * long_px and np.ptp(across) < long_px:
            return True
    return False
