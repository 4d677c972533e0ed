"""What hides the skin: fingers, clothes, paper, and whatever lies beyond the arm's edge."""

from typing import Literal

import cv2
import numpy as np

from edge.arrays import Array, rotated
from train.simulate.canvas import Canvas
from train.simulate.fields import Rng, chance, coloured, log_uniform, noise, smoothstep


def backdrop(rng: Rng, shape: tuple[int, int], px_per_mm: float) -> Array:
    """Linear RGB of cloth, a couch, wood or a room out of focus."""
    kind = rng.integers(4)
    colour = (
        np.array([0.5, 0.32, 0.16]) * rng.uniform(0.3, 1.4),
        np.full(3, log_uniform(rng, 0.01, 0.85)) * rng.uniform(0.9, 1.1, 3),
        np.array([0.12, 0.3, 0.5]) * rng.uniform(0.3, 1.5, 3),
        rng.uniform(0.03, 0.6, 3),
    )[kind]
    pattern = noise(rng, shape, log_uniform(rng, 2, 20) * px_per_mm, log_uniform(rng, 0.2, 5))
    if chance(rng, 0.25):
        pattern = np.tanh(5 * pattern)
    weave = noise(rng, shape, rng.uniform(0.3, 1) * px_per_mm, log_uniform(rng, 0.2, 5))
    shade = cv2.exp(pattern * log_uniform(rng, 0.03, 0.4) + weave * log_uniform(rng, 0.01, 0.2))
    return coloured(shade, colour)


def _hide(near: Canvas, opacity: Array, rgb: Array, shadow: float = 0.0) -> None:
    near.stain(near.blur(opacity, 1.8) * shadow, np.array([0.8, 1, 1.05]))
    near.lay(opacity, rgb)
    near.height_mm -= opacity * (near.height_mm - near.blur(near.height_mm, 5))
    np.maximum(near.cover, opacity, out=near.cover)


def add_finger(rng: Rng, canvas: Canvas, tip_mm: Array, angle: float) -> None:
    """A bare or gloved finger that covers `tip_mm` and runs off in the direction `angle`."""
    radius_mm = rng.uniform(6.5, 9.5)
    near = canvas.around(np.array([tip_mm, tip_mm + rotated(np.array([80.0, 0]), angle)]), 16)
    along, across = near.offsets_mm(tip_mm, angle)
    reach = np.hypot(np.minimum(along, 0) + np.maximum(along - 70, 0), across) / radius_mm
    opacity = smoothstep((1 - reach) * radius_mm / rng.uniform(0.2, 0.8))
    roundness = np.sqrt(np.maximum(1 - reach**2, 0))
    lit = (
        1.05 - rng.uniform(0.15, 0.65) * (1 - roundness) + rng.uniform(-0.3, 0.3) * across / radius_mm
    ).clip(0.1)
    lit *= 1 + 0.03 * near.noise(rng, 0.4)
    if chance(rng, 0.3):
        colour = coloured(
            lit, np.array([[0.1, 0.3, 0.7], [0.75, 0.73, 0.65], [0.25, 0.15, 0.55]])[rng.integers(3)]
        )
    else:
        creases = np.exp(-(((along - rng.uniform(14, 22)) / 3) ** 2)) * np.sin(along * 4 + 0.02 * across**2)
        colour = coloured(
            lit * (1 + 0.12 * creases), canvas.tone.rgb * rng.uniform(0.7, 1.4) * [1.05, 0.92, 0.92]
        )
        if chance(rng, 0.75):
            plate = np.hypot((along - 0.05 * radius_mm) / 0.85, across / 0.66) / radius_mm
            nail = smoothstep((1 - plate) * 12)[..., None]
            free_edge = smoothstep((-along / radius_mm - 0.55) * 10)
            pink = coloured(
                lit * (1 + 0.4 * free_edge),
                np.sqrt(canvas.tone.rgb * [0.6, 0.36, 0.36]) * rng.uniform(0.8, 1.2),
            )
            glint = np.exp(-(((across / radius_mm - rng.uniform(-0.4, 0.4)) / rng.uniform(0.1, 0.3)) ** 2))
            pink = pink + coloured(glint, np.full(3, rng.uniform(0, 0.25)))
            groove = np.exp(-(((plate - 1) * 12) ** 2))[..., None] * rng.uniform(0.2, 1.3)
            colour = (colour + nail * (pink - colour)) * (
                1 - groove * np.array([0.2, 0.35, 0.35], np.float32)
            )
    _hide(near, opacity, colour, rng.uniform(0.15, 1.2))


def add_cloth(rng: Rng, canvas: Canvas, edge_mm: Array, angle: float) -> None:
    """A sleeve over everything beyond a wavy line through `edge_mm`, in the direction `angle`."""
    beyond, _ = canvas.offsets_mm(edge_mm, angle)
    opacity = smoothstep((beyond + canvas.noise(rng, 15) * rng.uniform(0, 2)) / 0.4)
    _hide(canvas, opacity, backdrop(rng, canvas.shape, canvas.px_per_mm), rng.uniform(0.2, 1.2))


def add_arm_edge(rng: Rng, canvas: Canvas, edge_mm: Array, angle: float) -> None:
    """Skin that turns away into shade or sheen, and then ends."""
    beyond, along = canvas.offsets_mm(edge_mm, angle)
    beyond += along**2 * rng.uniform(-0.003, 0.012)
    turning = np.exp(np.minimum(beyond, 0) / rng.uniform(2, 10))
    canvas.stain(turning * rng.uniform(-0.4, 1.3), np.array([0.85, 1, 1.05]))
    _hide(
        canvas, smoothstep(beyond / log_uniform(rng, 0.25, 2)), backdrop(rng, canvas.shape, canvas.px_per_mm)
    )


def add_paper(
    rng: Rng,
    canvas: Canvas,
    centre_mm: Array,
    size_mm: Array,
    angle: float,
    kind: Literal["gauze", "printed", "tag"],
) -> Array:
    """Gauze, tape or printed paper, or else a plain tag. Returns how much of each pixel it covers."""
    along, across = canvas.offsets_mm(centre_mm, angle)
    margin_mm = np.minimum(size_mm[0] / 2 - np.abs(along), size_mm[1] / 2 - np.abs(across)).astype(np.float32)
    opacity = smoothstep(margin_mm * canvas.px_per_mm + 0.5)
    if kind == "gauze":
        colour = coloured(1 + 0.05 * canvas.noise(rng, 0.5), np.full(3, rng.uniform(0.6, 0.85)))
    elif kind == "printed":
        cell_mm = rng.uniform(1.1, 3.5)
        cells = rng.random((16, 16)) < 0.5
        black = cells[(along // cell_mm).astype(int) % 16, (across // cell_mm).astype(int) % 16] & (
            margin_mm > 1.5
        )
        colour = coloured(canvas.blur(np.where(black, 0.04, 0.8).astype(np.float32), 0.1), np.ones(3))
    else:
        colour = np.array([[0.03, 0.45, 0.08], [0.02, 0.12, 0.55]])[rng.integers(2)] * rng.uniform(
            0.6, 1.4, 3
        )
    _hide(canvas, opacity, colour, rng.uniform(0, 0.3))
    return opacity
