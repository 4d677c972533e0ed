"""Rough outlines of the skin that lines of ink enclose."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array, percentile

PX_PER_MM = 8.0
WIDEST_LINE_MM = 2.2
_SIZES_MM = (1.0, 45.0)
_FAINT_LINE = 0.7  # of the ring's own ink
_SLASHED_ZERO_MM = 2.6  # its widest; its halves are what tell it from a ring
_RIM = np.ones((9, 9), np.uint8)


@dataclass(frozen=True)
class Hole:
    outline: Array
    rejoined: bool = False  # a hair, a shadow or the skin between glints had cut it in two


def find_holes(ink: Array, density: Array, bridges_mm: Sequence[float], taken: Array) -> list[Hole]:
    """Each is added to the mask `taken`, and none overlaps it."""
    holes: list[Hole] = []
    for outline in _enclosed(ink, bridges_mm, taken):
        hole, index = Hole(outline), 0
        while index < len(holes):
            if (whole := _across_a_faint_line(hole.outline, holes[index].outline, density)) is None:
                index += 1
            else:
                del holes[index]
                hole, index = Hole(whole, rejoined=True), 0
        holes.append(hole)
    return holes


def _enclosed(ink: Array, bridges_mm: Sequence[float], taken: Array) -> Iterator[Array]:
    """The ink is thickened step by step, to bridge gaps."""
    away_px = cv2.distanceTransform(1 - ink, cv2.DIST_L2, 5)
    for bridge_mm in bridges_mm:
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
    whole: Array = hole | (~np.isin(beyond, leaks) & (beyond > 0)).view(np.uint8)
    return whole


def _across_a_faint_line(one: Array, other: Array, density: Array) -> Array | None:
    """The two holes as one, if what parts them is much fainter than the rest of the line round each."""
    reach_px = round(WIDEST_LINE_MM * PX_PER_MM) | 1
    lows, highs = np.array([(hole.min(axis=0), hole.max(axis=0)) for hole in (one, other)]).swapaxes(0, 1)
    if (lows.max(axis=0) - highs.min(axis=0)).max() > reach_px:
        return None
    (left, top), (right, bottom) = (
        (lows.min(axis=0) - reach_px).clip(0).tolist(),
        highs.max(axis=0) + reach_px,
    )
    dark = density[top:bottom, left:right]
    parts: list[Array] = [
        cv2.drawContours(np.zeros(dark.shape, np.uint8), [hole], 0, 1, cv2.FILLED, offset=(-left, -top))
        for hole in (one, other)
    ]
    both, disc = (
        cv2.bitwise_or(parts[0], parts[1]),
        cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (reach_px, reach_px)),
    )
    whole = cv2.morphologyEx(both, cv2.MORPH_CLOSE, disc)
    contours, _ = cv2.findContours(whole, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    between, *rims = (
        percentile(dark[mask], 75) if mask.any() else 0.0
        for mask in (whole > both, *(cv2.dilate(part, _RIM) > whole for part in parts))
    )
    narrow = min(cv2.minAreaRect(contours[0])[1]) < _SLASHED_ZERO_MM * PX_PER_MM
    if len(contours) > 1 or narrow or between >= _FAINT_LINE * min(rims):
        return None
    outline: Array = contours[0][:, 0] + np.array([left, top])
    return outline
