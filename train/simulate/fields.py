"""Random numbers, noise fields and curves that the other layers are made of."""

import cv2
import numpy as np

from edge.arrays import Array

Rng = np.random.Generator


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def chance(rng: Rng, probability: float) -> bool:
    return rng.random() < probability


def heading(angle: float | Array) -> Array:
    return np.array([np.cos(angle), np.sin(angle)])


def noise(rng: Rng, shape: tuple[int, ...], grain_px: float, stretch: float = 1.0) -> Array:
    """Smooth noise of about unit variance, with features `grain_px` high and `stretch` times as wide."""
    height, width = shape[:2]
    grain_px = max(grain_px, 1.0)
    grain_x_px = max(grain_px * stretch, 1.0)
    coarse = rng.standard_normal((int(height / grain_px) + 3, int(width / grain_x_px) + 3), np.float32)
    fine = cv2.resize(coarse, None, fx=grain_x_px, fy=grain_px, interpolation=cv2.INTER_CUBIC)
    top, left = rng.integers(int(grain_px) + 1), rng.integers(int(grain_x_px) + 1)
    return fine[top : top + height, left : left + width]


def blur(image: Array, sigma_px: float) -> Array:
    """A Gaussian blur whose cost does not grow with its width."""
    if sigma_px < 0.3:
        return image
    step = int(sigma_px / 2.5)
    if step < 2 or min(image.shape[:2]) < 4 * step:
        return cv2.GaussianBlur(image, (0, 0), sigma_px)
    height, width = image.shape[:2]
    small = cv2.resize(image, (width // step, height // step), interpolation=cv2.INTER_AREA)
    small = cv2.GaussianBlur(small, (0, 0), sigma_px / step)
    return cv2.resize(small, (width, height), interpolation=cv2.INTER_CUBIC)


def smoothstep(values: Array) -> Array:
    ramp = np.clip(values, 0, 1)
    eased: Array = ramp * ramp * (3 - 2 * ramp)
    return eased


def coloured(field: Array, rgb: Array) -> Array:
    """`field[..., None] * rgb`, which NumPy is slow at."""
    return cv2.transform(field, np.asarray(rgb, np.float32).reshape(3, 1))


def wander(rng: Rng, start_mm: Array, angle: float, length_mm: float, bend: float, points: int = 12) -> Array:
    """A gently turning path of (points, 2). `bend` is its typical total turn in radians."""
    turns = angle + np.cumsum(rng.normal(rng.normal(0, bend), bend, points)) / points
    path: Array = start_mm + np.cumsum(heading(turns).T, axis=0) * length_mm / points
    return path


def blob(rng: Rng, radius_mm: float, roughness: float, points: int = 48) -> Array:
    """A closed outline round the origin: a circle with random lobes."""
    angles = np.linspace(0, 2 * np.pi, points, endpoint=False)
    orders = np.arange(2, 10)[:, None]
    sizes = rng.normal(0, roughness, orders.shape) * (2 / orders) ** rng.uniform(0.6, 1.6)
    wobble = (sizes * np.cos(orders * angles + rng.uniform(0, 2 * np.pi, orders.shape))).sum(axis=0)
    outline: Array = np.column_stack([np.cos(angles), np.sin(angles)]) * (radius_mm * np.exp(wobble))[:, None]
    return outline
