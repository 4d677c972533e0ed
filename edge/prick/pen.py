"""The inner edges of rings drawn in pen round wheals."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array
from edge.imaging.colour import to_linear, to_log
from edge.imaging.photo import sample
from edge.imaging.unwrap import Unwrapped

PX_PER_MM = 8.0
_WIDEST_LINE_MM = 2.2
_FAINTEST = 0.3  # absorbance
_BRIDGES_MM = (0.0, 0.35, 0.7, 1.1, 1.6)  # half the width of the gaps closed, narrowest first
_SIZES_MM = (1.0, 45.0)
_TALLEST_DIGIT_MM = 10.0
_POINTS = 96


@dataclass(frozen=True)
class Ring:
    outline_mm: Array
    gap_mm: float  # the longest stretch without ink
    like_a_digit: bool
    shares_ink: bool  # its line also bounds another ring


def find_rings(skin: Unwrapped, ignore: Array) -> list[Ring]:
    """`ignore` is a mask, the size of the skin, of places that hold no pen marks."""
    log = cv2.GaussianBlur(to_log(skin.rgb), (0, 0), 0.7)
    reach = round(_WIDEST_LINE_MM * PX_PER_MM) | 1
    smooth = cv2.blur(skin.rgb, (5, 5))
    background = cv2.morphologyEx(smooth, cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
    red, green, blue = cv2.split(to_log(background) - log)
    # Blue ink takes red, red ink takes green, and black takes both. Blue light is too noisy to help.
    density = np.maximum(red, 0.75 * green + 0.25 * blue)
    density[(ignore > 0) | (skin.seen == 0)] = 0
    # A line is what stands out from the strongest ink nearby, which a hair or a shadow does not.
    ink = ((density > _FAINTEST) & (density > 0.42 * cv2.dilate(density, np.ones((17, 17))))).view(np.uint8)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    strong = (
        np.bincount(labels[density > 1.5 * _FAINTEST], minlength=count) > 0.25 * stats[:, cv2.CC_STAT_AREA]
    )
    strong &= stats[:, cv2.CC_STAT_AREA] > 0.3 * PX_PER_MM**2
    strong[0] = False
    ink = strong[labels].view(np.uint8)

    linear = to_linear(skin.rgb)
    traced = [
        (hole, edge) for hole in _holes(ink) if (edge := _inner_edge(hole, linear, density)) is not None
    ]
    strokes = [_strokes_round(edge[0], labels * ink) for _, edge in traced]
    return [
        Ring(
            outline_mm=skin.grid.to_mm(points),
            gap_mm=gap_mm,
            like_a_digit=_like_a_digit(points, own, labels, strong),
            shares_ink=sum(bool(own & other) for other in strokes) > 1,
        )
        for (_, (points, gap_mm)), own in zip(traced, strokes, strict=True)
    ]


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
    """Thickened ink also fills the ring's narrow ends. Give them back, but not the way out through the gap."""
    _, beyond = cv2.connectedComponents(((hole == 0) & (ink == 0)).view(np.uint8), connectivity=4)
    leaks = np.concatenate(
        [beyond[0], beyond[-1], beyond[:, 0], beyond[:, -1], beyond[away_px > bridge_px + 1]]
    )
    return hole | (~np.isin(beyond, leaks) & (beyond > 0)).view(np.uint8)


def _inner_edge(rough: Array, linear: Array, density: Array) -> tuple[Array, float] | None:
    """Where the ink reaches half its contrast, going outwards, and the longest stretch that has none."""
    if len(rough) < 12:
        return None
    wrapped = np.tile(rough.astype(np.float32), (3, 1))
    smooth = cv2.GaussianBlur(wrapped, (1, 0), sigmaX=0, sigmaY=2.0)[len(rough) : 2 * len(rough)]
    tangents = np.roll(smooth, -1, axis=0) - np.roll(smooth, 1, axis=0)
    outward = tangents[:, ::-1] * [1, -1] * np.sign(cv2.contourArea(smooth, oriented=True))
    outward /= np.linalg.norm(outward, axis=1, keepdims=True) + 1e-9
    keep = np.s_[:: -(-len(smooth) // _POINTS)]
    points, outward = smooth[keep], outward[keep]

    steps_px = np.arange(-0.5, 0.8, 0.05) * PX_PER_MM
    probes = (points[:, None] + outward[:, None] * steps_px[:, None]).astype(np.float32)
    colours, darkness = (sample(image, probes) for image in (linear, density))
    first = int(np.searchsorted(steps_px, -1))
    deepest = first + darkness[:, first:].argmax(axis=1)
    each = np.arange(len(points))
    inked = darkness[each, deepest] > max(_FAINTEST, 0.45 * np.median(darkness[each, deepest]))
    if inked.mean() < 0.7:
        return None
    # Light mixes linearly at a blurred edge, so the half-way point is found in linear light.
    light = colours @ np.median(colours[:, 0] - colours[each, deepest], axis=0)
    half = (light[:, :first].max(axis=1) * 0.5 + light[:, :3].mean(axis=1) * 0.5 + light[each, deepest]) / 2
    before = (light >= half[:, None]) & (np.arange(len(steps_px)) < deepest[:, None])
    last = (len(steps_px) - 1 - before[:, ::-1].argmax(axis=1)).clip(0, len(steps_px) - 2)
    inked &= before.any(axis=1)
    if inked.sum() < 8:
        return None
    share = ((light[each, last] - half) / (light[each, last] - light[each, last + 1] + 1e-9)).clip(0, 1)
    out_px = np.interp(last + share, np.arange(len(steps_px)), steps_px)
    out_px = np.median([np.roll(out_px[inked], shift) for shift in (-1, 0, 1)], axis=0)
    edge = points[inked] + outward[inked] * out_px[:, None]
    return edge, float(np.linalg.norm(edge - np.roll(edge, 1, axis=0), axis=1).max() / PX_PER_MM)


def _strokes_round(edge: Array, labels: Array) -> set[int]:
    x, y, width, height = cv2.boundingRect(edge.astype(np.float32))
    left, top = max(0, x - 4), max(0, y - 4)
    window = labels[top : y + height + 4, left : x + width + 4]
    line = np.zeros(window.shape, np.uint8)
    cv2.polylines(line, [np.rint(edge - [left, top]).astype(np.int32)], True, 1, 4)
    return set(np.unique(window[line > 0]).tolist()) - {0}


def _like_a_digit(edge: Array, own: set[int], labels: Array, strong: Array) -> bool:
    """The loop of a 4, 6, 8 or 9 has more ink hanging from it, and a 0 is narrow and has a digit beside it."""
    (x, y), sides, degrees = cv2.minAreaRect(edge.astype(np.float32))
    short_px, long_px = sorted(sides)
    if long_px > _TALLEST_DIGIT_MM * PX_PER_MM:
        return False
    pad = int(long_px + 6 * PX_PER_MM)
    left, top = max(0, int(x) - pad), max(0, int(y) - pad)
    window = labels[top : int(y) + pad, left : int(x) + pad]

    def pixels(which: list[int]) -> Array:
        return np.argwhere(np.isin(window, which))[:, ::-1] + np.array([left, top])

    ink = pixels(list(own))
    off_mm = np.linalg.norm(ink[:, None] - edge, axis=-1).min(axis=1) / PX_PER_MM
    line_mm = 2 * np.percentile(off_mm, 30) if len(ink) else 0.0
    if (off_mm > line_mm + 0.6).sum() > 0.3 * PX_PER_MM**2 and short_px < 4.2 * PX_PER_MM:
        return True
    if short_px > 0.68 * long_px:
        return False
    turn = np.radians(degrees + (90 if sides[0] < sides[1] else 0))
    axes = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    for label in set(np.unique(window).tolist()) - own:
        if strong[label]:
            along, across = ((pixels([label]) - [x, y]) @ axes).T
            level = (
                abs(along.max() + along.min()) / 2 < 0.35 * long_px and 0.8 < np.ptp(along) / long_px < 1.8
            )
            if level and np.abs(across).min() < 1.1 * long_px and np.ptp(across) < long_px:
                return True
    return False
