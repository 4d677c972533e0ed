"""The size and shape of an outline on the skin."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from edge.arrays import Array, following
from edge.imaging.unwrap import Grid

_MOST_CUTS = 256


@dataclass(frozen=True)
class Measures:
    longest_ends_mm: Array
    perpendicular_ends_mm: Array
    area_mm2: float
    centre_mm: Array

    @cached_property
    def longest_mm(self) -> float:
        return math.dist(*self.longest_ends_mm.tolist())

    @property
    def perpendicular_mm(self) -> float:
        return math.dist(*self.perpendicular_ends_mm.tolist())

    @property
    def mean_mm(self) -> float:
        return (self.longest_mm + self.perpendicular_mm) / 2


def longest_ends(outline: Array) -> Array:
    """The two points that lie furthest apart."""
    x, y = (outline - outline[0]).T
    squares, ones = x * x + y * y, np.ones(len(x))
    apart = np.array([squares, ones, x, y]).T @ np.array([ones, squares, -2 * x, -2 * y])
    ends: Array = outline.take(divmod(int(apart.argmax()), len(x)), axis=0)
    return ends


def measure(outline_mm: Array) -> Measures:
    """The longest diameter, the longest chord at right angles to it, and the area, of a closed outline."""
    origin = outline_mm[0]
    points = outline_mm - origin
    single = points.astype(np.float32)
    ends = longest_ends(points.take(cv2.convexHull(single, returnPoints=False).ravel(), axis=0))
    along = (ends[1] - ends[0]) / math.dist(*ends)
    across = along[::-1] * [-1, 1]

    # The widest chord of a polygon passes through a corner, so only those cuts are tried.
    x, y = points @ along, points @ across
    next_x, next_y, cuts = following(x), following(y), np.sort(x[:: -(-len(x) // _MOST_CUTS)])
    first = cuts.searchsorted(np.minimum(x, next_x))
    crossings = (cuts.searchsorted(np.maximum(x, next_x), "right") - first) * (x != next_x)
    side = np.arange(len(x)).repeat(crossings)
    cut = np.arange(len(side)) + (first + crossings - crossings.cumsum())[side]
    heights = y[side] + (cuts[cut] - x[side]) * (next_y - y)[side] / (next_x - x)[side]
    low, high = np.full(len(cuts), np.inf), np.full(len(cuts), -np.inf)
    np.minimum.at(low, cut, heights)
    np.maximum.at(high, cut, heights)
    widest = int((high - low).argmax())
    chord = cuts[widest] * along + np.array([[low[widest]], [high[widest]]]) * across

    moments = cv2.moments(single)
    centre = np.array([moments["m10"], moments["m01"]]) / (moments["m00"] or 1)
    return Measures(ends + origin, chord + origin, moments["m00"], centre + origin)


def has_pseudopods(outline_mm: Array) -> bool:
    """Whether a narrow arm reaches well beyond the wheal's body."""
    points = outline_mm.astype(np.float32)
    if cv2.contourArea(cv2.convexHull(points)) < 1.01 * cv2.contourArea(points):
        return False
    grid = Grid(outline_mm.min(axis=0) - 1, 4.0)
    width, height = np.ceil((np.ptp(outline_mm, axis=0) + 2) * grid.px_per_mm).astype(int)
    inside = grid.fill((height, width), [outline_mm])
    depth = cv2.distanceTransform(inside, cv2.DIST_L2, 5)
    # The body is wherever a disc fits that has 0.6 of the width of the largest one.
    radius = 0.6 * float(depth.max())
    beyond = cv2.distanceTransform((depth < radius).view(np.uint8), cv2.DIST_L2, 5)[inside > 0].max() - radius
    return bool(beyond > max(1.0 * grid.px_per_mm, 0.75 * radius))


def smooth_outline(outline: Array, sigma: float, points: int = 96) -> Array:
    """Evenly spaced, without wiggles shorter than a few `sigma`. Unlike a blur, this doesn't shrink it."""
    closed = np.concatenate([outline, outline[:1]]) @ np.array([1, 1j])
    along = np.zeros(len(closed))
    np.abs(closed[1:] - closed[:-1]).cumsum(out=along[1:])
    length, steps = float(along[-1]), np.arange(points)
    even = np.interp(steps * (length / points), along, closed).view(float).reshape(1, points, 2)
    waves = np.minimum(steps, points - steps)
    lost = np.expm1(-2 * (math.pi * min(sigma / length, 1 / 25)) ** 2 * waves**2)
    smooth: Array = cv2.idft(cv2.dft(even) * (1 - lost**2)[:, None], flags=cv2.DFT_SCALE)[0]
    return smooth


def outward_normals(outline: Array) -> Array:
    tangents = following(outline) - np.concatenate([outline[-1:], outline[:-1]])
    normals = (
        tangents[:, ::-1] * [1, -1] * np.sign(cv2.contourArea(outline.astype(np.float32), oriented=True))
    )
    unit: Array = normals / (np.hypot(*normals.T)[:, None] + 1e-9)
    return unit
