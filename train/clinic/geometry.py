"""Between a photo's pixels and the skin, for a photo that may have a surface for each strip."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.arrays import Array
from edge.imaging.surface import Surface

_HALF_STRIP_MM = np.array([70.0, 0.0])


def surface_at(surfaces: Sequence[Surface], point_px: Array) -> Surface:
    """That of the nearest strip."""

    def away_mm(surface: Surface) -> float:
        beyond_mm = (np.abs(surface.to_mm(point_px)) - _HALF_STRIP_MM).clip(0)
        return float(np.nan_to_num(np.linalg.norm(beyond_mm), nan=np.inf))

    return min(surfaces, key=away_mm)


def on_skin_mm(surfaces: Sequence[Surface], points_px: Array) -> Array:
    """Points that overhang the fitted arm are taken as flat, so that such a wheal still counts."""
    surface = surface_at(surfaces, points_px.mean(axis=0))
    points_mm = surface.to_mm(points_px)
    return points_mm if np.isfinite(points_mm).all() else Surface(surface.projection).to_mm(points_px)


def circle(centre: Array, radius: float, points: int = 64) -> Array:
    angles = np.linspace(0, 2 * np.pi, points, endpoint=False)
    outline: Array = centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return outline


def area(outline: Array) -> float:
    return float(cv2.contourArea((outline - outline[0]).astype(np.float32)))


def distance_outside(outline: Array, point: Array) -> float:
    """0 for a point inside the outline."""
    return max(0.0, -cv2.pointPolygonTest(outline.astype(np.float32), point.astype(float).tolist(), True))


def resized_points(points_px: Array, factors: Array) -> Array:
    resized: Array = (points_px + 0.5) * factors - 0.5
    return resized


def resized_surface(surface: Surface, factors: Array) -> Surface:
    """The same skin in a copy of the photo whose width and height are `factors` times as large."""
    resize = np.diag([*factors, 1.0])
    resize[:2, 2] = resized_points(np.zeros(2), factors)
    return Surface(resize @ surface.projection, surface.curvature_per_mm)
