"""Pen on skin: site numbers, dashes, and rings drawn round wheals."""

import cv2
import numpy as np

from edge.arrays import Array, rotated
from train.simulate.canvas import Canvas
from train.simulate.fields import Rng, smoothstep, wander

# Absorbance in R, G and B.
INKS = {
    "blue": np.array([2.3, 1.8, 0.45]),
    "black": np.array([2.2, 2.1, 1.9]),
    "red": np.array([0.25, 2.2, 1.7]),
    "green": np.array([2.3, 0.7, 1.1]),
}


def _arc(x: float, y: float, width: float, height: float, start: float = 0, end: float = 360) -> Array:
    angles = np.radians(np.linspace(start, end, 20))
    return np.column_stack([x + width * np.cos(angles), y + height * np.sin(angles)])


# Strokes in a box 0.6 wide and 1 high, with y down.
_DIGITS = {
    "0": [_arc(0.3, 0.5, 0.28, 0.5)],
    "1": [np.array([[0.15, 0.2], [0.35, 0], [0.35, 1]])],
    "2": [np.vstack([_arc(0.3, 0.27, 0.27, 0.27, 180, 400), np.array([[0, 1], [0.6, 1]])])],
    "3": [_arc(0.27, 0.24, 0.26, 0.24, 200, 450), _arc(0.27, 0.74, 0.3, 0.26, 270, 520)],
    "4": [np.array([[0.48, 1], [0.48, 0], [0, 0.68], [0.66, 0.68]])],
    "5": [np.vstack([[[0.55, 0], [0.1, 0]], _arc(0.27, 0.7, 0.3, 0.3, 230, 510)])],
    "6": [_arc(0.5, 0.7, 0.48, 0.7, 270, 180), _arc(0.3, 0.72, 0.28, 0.28)],
    "7": [np.array([[0, 0], [0.6, 0], [0.2, 1]])],
    "8": [_arc(0.3, 0.23, 0.23, 0.23), _arc(0.3, 0.73, 0.29, 0.27)],
    "9": [_arc(0.3, 0.28, 0.28, 0.28), np.array([[0.58, 0.28], [0.48, 1]])],
}


def _ink(rng: Rng, near: Canvas, coverage: Array, ink: str, strength: float) -> None:
    flow = 1 + 0.15 * near.noise(rng, 1.5)
    # Ink is a filter, so a part-covered pixel mixes light and not absorbance.
    passed = np.exp(-(flow * strength)[..., None] * INKS[ink].astype(np.float32))
    near.texture += np.log1p(coverage[..., None] * (passed - 1))


def add_number(
    rng: Rng, canvas: Canvas, centre_mm: Array, text: str, ink: str, strength: float = 1.0
) -> None:
    paths = [
        stroke + np.array([0.8 * index - 0.4 * len(text), -0.5]) + rng.normal(0, 0.015, 2)
        for index, digit in enumerate(text)
        for stroke in _DIGITS[digit]
    ]
    height_mm, angle = rng.uniform(3.5, 7), rng.integers(4) * np.pi / 2 + rng.normal(0, 0.15)
    paths = [rotated(path * height_mm, angle) + centre_mm for path in paths]
    near = canvas.around(np.concatenate(paths), 1.5)
    _ink(rng, near, near.strokes(paths, rng.uniform(0.3, 0.65)), ink, strength)


def add_dash(rng: Rng, canvas: Canvas, centre_mm: Array, ink: str, strength: float = 1.0) -> None:
    path = wander(rng, centre_mm, rng.uniform(0, 2 * np.pi), rng.uniform(1, 6), 0.3)
    near = canvas.around(path, 2)
    bled = near.blur(near.strokes([path], rng.uniform(0.3, 1.0)), rng.uniform(0, 0.3))
    _ink(rng, near, bled, ink, strength)


def add_ring(
    rng: Rng, canvas: Canvas, outline_mm: Array, ink: str, strength: float = 1.0, gap_mm: float = 0.0
) -> None:
    """A line whose inner edge is exactly the outline, with one gap where the pen lifted."""
    near = canvas.around(outline_mm, 2)
    fine_px_per_mm = 4 * near.px_per_mm
    inside = Canvas.blank(
        near.tone,
        (near.shape[0] * 4, near.shape[1] * 4),
        fine_px_per_mm,
        (near.origin_mm[0] - 1.5 / fine_px_per_mm, near.origin_mm[1] - 1.5 / fine_px_per_mm),
    ).inside(outline_mm)
    away_px = cv2.distanceTransform((inside < 0.5).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    line = (1 - inside) * (away_px <= rng.uniform(0.4, 0.9) * fine_px_per_mm)
    coverage = cv2.resize(line, near.shape[::-1], interpolation=cv2.INTER_AREA)
    if gap_mm:
        lifted = outline_mm[rng.integers(len(outline_mm))]
        outward = (lifted - outline_mm.mean(axis=0)) / np.linalg.norm(lifted - outline_mm.mean(axis=0))
        along, across = near.offsets_mm(lifted, float(np.arctan2(outward[1], outward[0])))
        coverage *= np.maximum(smoothstep((np.abs(across) - gap_mm / 2) / 0.1), np.abs(along) > 1.2)
    _ink(rng, near, coverage, ink, strength)
