"""Regular against irregular shapes: how far an area from two diameters is from the area itself."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array, rotated
from edge.imaging.unwrap import Grid
from edge.prick.measure import has_pseudopods, measure
from edge.prick.outlines import outlines_of_mask
from edge.prick.ruler import ruler_size
from train.clinic.geometry import circle
from train.simulate.fields import Rng
from train.wheal.matching import dice

REGULAR_DICE = 0.93
DRAWN_SHAPES = 150  # of each kind, as in the paper
DRAWN_PX_PER_MM = 4.0  # 640 pixels across 160 mm
_ANGLES = np.linspace(-np.pi, np.pi, 360, endpoint=False)


@dataclass(frozen=True)
class Deviation:
    """From the true value, in percent. Only the bias and `percents` keep their sign."""

    count: int
    mean: float
    sd: float
    largest: float
    bias: float
    percents: tuple[float, ...]


def ma1_mm2(longest_mm: float, perpendicular_mm: float) -> float:
    """The paper's equation 2: a circle of the mean diameter."""
    return float(np.pi * ((longest_mm + perpendicular_mm) / 4) ** 2)


def ma2_mm2(longest_mm: float, perpendicular_mm: float) -> float:
    """The paper's equation 3: an ellipse."""
    return ruler_size(longest_mm, perpendicular_mm).area_mm2


def is_regular(outline_mm: Array) -> bool:
    """Whether it has no pseudopod and is close to the ellipse of the same centre and spread."""
    points = outline_mm - outline_mm.mean(axis=0)
    m = cv2.moments(points.astype(np.float32))
    variances, axes = np.linalg.eigh(np.array([[m["mu20"], m["mu11"]], [m["mu11"], m["mu02"]]]) / m["m00"])
    ellipse = (
        circle(np.zeros(2), 2) * np.sqrt(variances.clip(0)) @ axes.T
        + np.array([m["m10"], m["m01"]]) / m["m00"]
    )
    return dice(points, ellipse) >= REGULAR_DICE and not has_pseudopods(outline_mm)


def deviations(pairs: Sequence[dict[str, tuple[float, float]]]) -> dict[str, Deviation]:
    """By method, from each shape's estimate and true value by that method."""
    found = {}
    for method in dict.fromkeys(method for pair in pairs for method in pair):
        estimate, truth = np.array([pair[method] for pair in pairs if method in pair]).T
        percents = 100 * (estimate / truth - 1)
        size = np.abs(percents)
        sd = float(size.std(ddof=1)) if len(size) > 1 else np.nan
        found[method] = Deviation(
            len(size),
            float(size.mean()),
            sd,
            float(size.max()),
            float(percents.mean()),
            tuple(percents.tolist()),
        )
    return found


def drawn_outline_mm(rng: Rng, regular: bool) -> Array:
    """A circle or an ellipse, with two to five arms if it is irregular."""
    radii = np.ones_like(_ANGLES)
    arms = 0 if regular else int(rng.integers(2, 6))
    for towards in 2 * np.pi * (np.arange(arms) + rng.uniform(-0.25, 0.25, arms)) / max(arms, 1):
        turn = np.angle(np.exp(1j * (_ANGLES - towards)))
        radii += rng.uniform(0.6, 1.2) * np.exp(-0.5 * (turn / rng.uniform(0.18, 0.3)) ** 2)
    stretch = rng.uniform(3, 7) * np.array([1, rng.choice([1, rng.uniform(0.6, 1)])])
    outline_mm = radii[:, None] * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]) * stretch
    return rotated(outline_mm, rng.uniform(0, np.pi))


def drawn_deviations(regular: bool, count: int = DRAWN_SHAPES) -> dict[str, Deviation]:
    """The paper's experiment: shapes of known size are turned into pixels and measured from those."""
    rng = np.random.default_rng([int(regular)])
    pairs = []
    for _ in range(count):
        outline_mm = drawn_outline_mm(rng, regular)
        grid = Grid(outline_mm.min(axis=0) - rng.uniform(2, 3, 2), DRAWN_PX_PER_MM)
        mask = _pixels_inside(outline_mm, grid)
        true = measure(outline_mm)
        traced = max(map(measure, outlines_of_mask(mask, grid)), key=lambda size: size.area_mm2)
        diameters = traced.longest_mm, traced.perpendicular_mm
        pairs.append(
            {
                "pixel count": (np.count_nonzero(mask) / DRAWN_PX_PER_MM**2, true.area_mm2),
                "traced outline": (traced.area_mm2, true.area_mm2),
                "MA1": (ma1_mm2(*diameters), true.area_mm2),
                "MA2": (ma2_mm2(*diameters), true.area_mm2),
                "longest diameter": (traced.longest_mm, true.longest_mm),
            }
        )
    return deviations(pairs)


def _pixels_inside(outline_mm: Array, grid: Grid) -> Array:
    """By their centres, for a shape round the origin. Filling a polygon would add half a pixel all round."""
    side = int(np.ceil((outline_mm.max(axis=0) + 2 - grid.corner_mm).max() * grid.px_per_mm))
    centres = grid.to_mm(np.indices((side, side)).T) @ [1, 1j]
    edge = outline_mm @ [1, 1j]
    inside: Array = np.abs(centres) < np.interp(
        np.angle(centres), np.angle(edge), np.abs(edge), period=2 * np.pi
    )
    return inside
