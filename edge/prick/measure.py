"""The size and shape of an outline on the skin."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array
from edge.imaging.unwrap import Grid

_CHORDS = 64


@dataclass(frozen=True)
class Measures:
    longest_ends_mm: Array
    perpendicular_ends_mm: Array
    area_mm2: float
    centre_mm: Array

    @property
    def longest_mm(self) -> float:
        return float(np.linalg.norm(self.longest_ends_mm[1] - self.longest_ends_mm[0]))

    @property
    def perpendicular_mm(self) -> float:
        return float(np.linalg.norm(self.perpendicular_ends_mm[1] - self.perpendicular_ends_mm[0]))

    @property
    def mean_mm(self) -> float:
        return (self.longest_mm + self.perpendicular_mm) / 2


def measure(outline_mm: Array) -> Measures:
    """The longest diameter, the longest chord at right angles to it, and the area, of a closed outline."""
    origin = outline_mm.mean(axis=0)
    points = outline_mm - origin
    hull = points[cv2.convexHull(points.astype(np.float32), returnPoints=False).ravel()]
    squares = (hull * hull).sum(axis=1)
    ends = hull[list(divmod(int((squares[:, None] + squares - 2 * hull @ hull.T).argmax()), len(hull)))]
    along = (ends[1] - ends[0]) / np.linalg.norm(ends[1] - ends[0])
    across = along[::-1] * [-1, 1]

    # The widest chord of a polygon passes through a corner, so the corners are tried with an even spread.
    x, y = points @ along, points @ across
    next_x, next_y = np.roll(x, -1), np.roll(y, -1)
    cuts = np.concatenate([np.linspace(x.min(), x.max(), _CHORDS)[1:-1], x[:: -(-len(x) // _CHORDS)]])[
        :, None
    ]
    crosses = (np.minimum(x, next_x) <= cuts) & (cuts <= np.maximum(x, next_x)) & (x != next_x)
    heights = y + (cuts - x) * (next_y - y) / np.where(x == next_x, 1, next_x - x)
    low, high = (
        np.where(crosses, heights, np.inf).min(axis=1),
        np.where(crosses, heights, -np.inf).max(axis=1),
    )
    widest = int((high - low).argmax())
    chord = cuts[widest] * along + np.outer([low[widest], high[widest]], across)

    moments = cv2.moments(points.astype(np.float32))
    centre = np.array([moments["m10"], moments["m01"]]) / (moments["m00"] or 1)
    return Measures(ends + origin, chord + origin, moments["m00"], centre + origin)


def has_pseudopods(outline_mm: Array) -> bool:
    """Whether a narrow arm reaches well beyond the wheal's body."""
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
    closed = np.vstack([outline, outline[:1]]) @ [1, 1j]
    along = np.append(0, np.cumsum(np.abs(np.diff(closed))))
    even = np.interp(np.linspace(0, along[-1], points, endpoint=False), along, closed)
    sigma = min(sigma, along[-1] / 25)
    lost = 1 - np.exp(-2 * (np.pi * sigma * np.fft.fftfreq(points, along[-1] / points)) ** 2)
    smooth = np.fft.ifft(np.fft.fft(even) * (1 - lost**2))
    return np.column_stack([smooth.real, smooth.imag])
