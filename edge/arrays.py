"""The array type used throughout. Names say the unit, and docstrings the shape."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Point = tuple[float, float]


def rotated(points: Array, angle: float) -> Array:
    cos, sin = np.cos(angle), np.sin(angle)
    turned: Array = points @ np.array([[cos, sin], [-sin, cos]])
    return turned


def compass(count: int) -> Array:
    """Unit vectors, evenly spread round a circle."""
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def percentile(values: Array, percent: float) -> float:
    """The nearest of the values. On a site's hundred pixels, NumPy's own takes twenty times as long."""
    rank, ordered = round((len(values) - 1) * percent / 100), values.copy()
    ordered.partition(rank)
    return float(ordered[rank])


def distances(points: Array, others: Array) -> Array:
    """From each point to its counterpart, or to a single point."""
    lengths: Array = np.hypot(*(points - others).T)
    return lengths


def following(points: Array) -> Array:
    """The next of each point round a closed outline."""
    return np.concatenate([points[1:], points[:1]])


def median(values: Array, axis: int = 0) -> Array:
    """NumPy's own imports its masked arrays on first use, which slows a cold start."""
    ordered, count = np.sort(values, axis), values.shape[axis]
    middle: Array = ordered.take([(count - 1) // 2, count // 2], axis).mean(axis)
    return middle
