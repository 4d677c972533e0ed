"""The inner edge of a pen ring, to a fraction of a pixel. Arrays are (rays, steps outwards along each)."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from edge.arrays import Array
from edge.imaging.colour import to_linear
from edge.imaging.photo import sample
from edge.prick.measure import outward_normals, smooth_outline

_RAYS = 96
_STEP_MM = 0.05
_STEPS_MM = np.arange(-0.6, 2.8, _STEP_MM)
_STEPS = np.arange(len(_STEPS_MM))
_SOUGHT = (_STEPS_MM > -0.13) & (_STEPS_MM < 1.5)
_SKIN_STEPS = 8
_SMOOTHING_MM = 0.55
_RAGGED_MM, _SPIKE_MM, _NOTCH_MM = 0.25, 0.6, 4.0
_SLACK_STEPS = 1.5
_BLUR_WIDENS_MM = 0.04  # each side of a line as thin as a pen's
_SHADE = np.array([0.7, 1.0, 1.05])  # in log RGB; red travels under the skin and fills a shadow


@dataclass(frozen=True)
class InkEdge:
    points: Array
    gap_mm: float  # the longest stretch without ink
    uneven_mm: float  # how much wider the line looks in places than is usual for it
    ragged: bool


def inner_edge(rough: Array, rgb: Array, density: Array, faintest: float, px_per_mm: float) -> InkEdge | None:
    """Where the ink reaches half its contrast, going outwards from a rough outline of the ring's hole."""
    edge = _traced(rough, rgb, density, faintest, px_per_mm)
    if edge is None or not edge.ragged:
        return edge
    # Shade or a hair notches the hole, and rays from a notch cross each other. Start again without it.
    again = _traced(_calmed(edge.points, px_per_mm), rgb, density, faintest, px_per_mm)
    if again is None or again.gap_mm > edge.gap_mm + _SPIKE_MM:
        return edge
    return replace(again, uneven_mm=max(again.uneven_mm, edge.uneven_mm))


def _calmed(points: Array, px_per_mm: float) -> Array:
    reach_px = round(_NOTCH_MM * px_per_mm) | 1
    corner = np.floor(points.min(axis=0)) - reach_px
    mask = np.zeros((np.ptp(points, axis=0)[::-1] + 2 * reach_px + 2).astype(int), np.uint8)
    cv2.fillPoly(mask, [np.rint(points - corner).astype(np.int32)], 1)
    for operation, side_px in (
        (cv2.MORPH_OPEN, round(_SPIKE_MM * px_per_mm) | 1),
        (cv2.MORPH_CLOSE, reach_px),
    ):
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side_px, side_px))
        mask = cv2.morphologyEx(mask, operation, disc)
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    calm: Array = max(contours, key=len, default=np.empty((0, 1, 2)))[:, 0] + corner
    return calm


def _traced(rough: Array, rgb: Array, density: Array, faintest: float, px_per_mm: float) -> InkEdge | None:
    if len(rough) < 12:
        return None
    points, outward = _rays(rough)
    probes = (points[:, None] + outward[:, None] * (_STEPS_MM * px_per_mm)[:, None]).astype(np.float32)
    colours, darkness = to_linear(sample(rgb, probes)), sample(density, probes)
    # The first dip that is nearly the deepest: a later one may be a digit beside the ring.
    ahead = darkness * _SOUGHT
    deepest = ((ahead >= 0.8 * ahead.max(axis=1, keepdims=True)) & (np.diff(ahead, append=0) <= 0)).argmax(
        axis=1
    )
    depth = _at(darkness, deepest)
    inked = depth > max(faintest, min(0.45 * np.median(depth), 1.5 * faintest))
    if inked.mean() < 0.65:
        return None

    # Light mixes linearly at a blurred edge, so the half-way point is found in linear light.
    light = colours @ np.median(colours[:, 0] - _at(colours, deepest), axis=0)
    inner, crossed = _half_way(light, deepest)
    inked &= crossed
    # The last stretch before a gap is the pen's tip, and not its side.
    inked &= np.roll(inked, 1) & np.roll(inked, -1)
    if inked.sum() < 8:
        return None
    clear = (darkness < 0.5 * np.minimum(depth, np.median(depth))[:, None]) & (deepest[:, None] < _STEPS)
    outer = np.where(clear.any(axis=1), clear.argmax(axis=1), _STEPS[-1])
    colours, inner, outer = colours[inked], inner[inked], outer[inked]
    steps = _past_shade(colours, inner, outer)
    ragged = bool(np.abs(steps - _running_median(steps)).max() * _STEP_MM > _RAGGED_MM)
    out_mm = np.interp(steps, _STEPS, _STEPS_MM) + _BLUR_WIDENS_MM
    edge = points[inked] + outward[inked] * out_mm[:, None] * px_per_mm
    gap_px = np.linalg.norm(edge - np.roll(edge, 1, axis=0), axis=1).max()
    uneven_mm = np.subtract(*np.percentile(outer - inner, [90, 30])) * _STEP_MM
    return InkEdge(
        smooth_outline(edge, _SMOOTHING_MM * px_per_mm), float(gap_px) / px_per_mm, float(uneven_mm), ragged
    )


def _at(values: Array, steps: Array) -> Array:
    picked: Array = values[np.arange(len(values)), np.rint(steps).astype(int).clip(0, _STEPS[-1])]
    return picked


def _rays(rough: Array) -> tuple[Array, Array]:
    wrapped = np.tile(rough.astype(np.float32), (3, 1))
    smooth = cv2.GaussianBlur(wrapped, (1, 0), sigmaX=0, sigmaY=2.0)[len(rough) : 2 * len(rough)]
    keep = np.s_[:: -(-len(smooth) // _RAYS)]
    return smooth[keep], outward_normals(smooth)[keep]


def _half_way(light: Array, deepest: Array) -> tuple[Array, Array]:
    """The step at which each ray last falls to half the line's contrast, and whether it does."""
    # The skin's level is taken just inside the edge, since the wheal's own slope may be in shade.
    falls = np.log(light[:, :-2].clip(1e-6) / light[:, 2:].clip(1e-6)) * (_STEPS[:-2] < deepest[:, None])
    half = (_at(light, falls.argmax(axis=1) - _SKIN_STEPS) + _at(light, deepest)) / 2
    before = (light >= half[:, None]) & (deepest[:, None] > _STEPS)
    last = _STEPS[-1] - before[:, ::-1].argmax(axis=1)
    above, below = _at(light, last), _at(light, last + 1)
    return last + ((above - half) / (above - below + 1e-9)).clip(0, 1), before.any(axis=1)


def _past_shade(colours: Array, inner: Array, outer: Array) -> Array:
    """A wheal's slope in shade widens the line inwards. The outer edge, on level skin, is sound."""
    width = np.percentile(outer - inner, 25)
    from_outer = outer - width - _SLACK_STEPS

    def absorbance(steps: Array) -> Array:
        lost: Array = np.log((_at(colours, outer + _SKIN_STEPS) + 0.004) / (_at(colours, steps) + 0.004))
        return lost

    ink = np.median(absorbance(outer - width / 2), axis=0)
    towards_shade = _SHADE / np.linalg.norm(_SHADE) - ink / (np.linalg.norm(ink) + 1e-9)
    # A line that the pen itself widened has the ink's colour all across.
    shaded = absorbance((inner + from_outer) / 2) @ towards_shade > 0
    moved: Array = inner + _running_median((from_outer - inner).clip(0) * shaded)
    return moved


def _running_median(values: Array) -> Array:
    """Round the ring."""
    return cv2.medianBlur(np.tile(values, 3).astype(np.float32)[None], 5)[0, len(values) : 2 * len(values)]
