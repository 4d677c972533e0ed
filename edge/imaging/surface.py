"""The skin as a plane or a cylinder in front of the camera: pixels to millimetres and back.

A point on the skin is (u, v) in millimetres, u along the arm and v round it. In space the skin touches the
plane z = 0 along v = 0, and curves away from the camera, towards positive z.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from edge.arrays import Array

_FAR_MM = 1e7
_NUDGE_MM = 0.1
_NUDGES_MM = _NUDGE_MM * np.array([[0, 0], [1, 0], [0, 1]])


def bend(across_mm: Array, curvature_per_mm: Array | float) -> tuple[Array, Array]:
    """The y and z of points this far round a cylinder. Curvature 0 is a plane."""
    if isinstance(curvature_per_mm, float) and not curvature_per_mm:
        return across_mm, 0 * across_mm
    half_turn = across_mm * curvature_per_mm / 2 + 1e-12
    sine = np.sin(half_turn)
    chord_mm = across_mm * sine / half_turn
    return chord_mm * np.cos(half_turn), chord_mm * sine


@dataclass(frozen=True)
class Surface:
    projection: Array  # 3×4, from space in millimetres to pixels
    curvature_per_mm: float = 0.0

    @classmethod
    def square_on(cls, mm_per_px: float) -> "Surface":
        """Flat skin that faces a distant camera."""
        return cls(np.array([[1 / mm_per_px, 0, 0, 0], [0, 1 / mm_per_px, 0, 0], [0, 0, 1 / _FAR_MM, 1]]))

    @property
    def is_square_on(self) -> bool:
        return bool(self.eye_mm[2] < -_FAR_MM / 2)

    @cached_property
    def _rays(self) -> Array:
        return np.linalg.inv(self.projection[:, :3])

    @cached_property
    def eye_mm(self) -> Array:
        eye: Array = -self._rays @ self.projection[:, 3]
        return eye

    def to_px(self, points_mm: Array) -> Array:
        space = np.empty((*points_mm.shape[:-1], 4))
        space[..., 0], space[..., 3] = points_mm[..., 0], 1
        space[..., 1], space[..., 2] = bend(points_mm[..., 1], self.curvature_per_mm)
        seen = space @ self.projection.T
        points_px: Array = seen[..., :2] / np.maximum(seen[..., 2:], 1e-6)
        return points_px

    def project(self, u_mm: Array, v_mm: Array) -> Array:
        """`to_px` for a whole grid, from a row of u and a column of v, at a fraction of the cost."""
        y, z = bend(v_mm, self.curvature_per_mm)
        x_px, y_px, depth = (a * u_mm + (b * y + c * z + d) for a, b, c, d in self.projection.tolist())
        np.maximum(depth, 1e-6, out=depth)
        x_px /= depth
        y_px /= depth
        points_px: Array = cv2.merge([x_px, y_px])
        return points_px

    def to_mm(self, points_px: Array) -> Array:
        """Where each pixel's ray first meets the skin, or NaN where it misses."""
        rays = points_px @ self._rays[:, :2].T + self._rays[:, 2]
        k, (_, eye_y, eye_z) = self.curvature_per_mm, self.eye_mm.tolist()
        ray_y, ray_z = rays[..., 1:2], rays[..., 2:]
        with np.errstate(invalid="ignore", divide="ignore"):
            if k:  # the nearer root of k(y² + z²) = 2z
                half_b, c = k * (eye_y * ray_y + eye_z * ray_z) - ray_z, k * (eye_y**2 + eye_z**2) - 2 * eye_z
                reach = c / (np.sqrt(half_b**2 - k * (ray_y**2 + ray_z**2) * c) - half_b)
            else:
                reach = -eye_z / ray_z
        met: Array = self.eye_mm + np.where((reach > 0) & np.isfinite(reach), reach, np.nan) * rays
        if k:
            met[..., 1] = np.arctan2(k * met[..., 1], 1 - k * met[..., 2]) / k
        return met[..., :2].copy()

    def facing(self, u_mm: Array, v_mm: Array) -> Array:
        """The cosine of the angle at which the camera sees the skin: 1 is square on, below 0 hidden."""
        y, z = bend(v_mm, self.curvature_per_mm)
        eye_x, eye_y, eye_z = self.eye_mm.tolist()
        turn = v_mm * self.curvature_per_mm
        towards = (eye_y - y) * np.sin(turn) - (eye_z - z) * np.cos(turn)
        cosine: Array = towards / np.sqrt((eye_x - u_mm) ** 2 + ((eye_y - y) ** 2 + (eye_z - z) ** 2))
        return cosine

    def resolutions(self, points_mm: Array) -> tuple[Array, Array]:
        """The photo's pixels per millimetre at each point, in its finest and its coarsest direction."""
        here, along, across = self.to_px(points_mm[..., None, :] + _NUDGES_MM).view(complex)[..., 0].T
        along, across = (along - here) / _NUDGE_MM, (across - here) / _NUDGE_MM
        turn, flip = abs(along - 1j * across) / 2, abs(along + 1j * across) / 2
        return turn + flip, abs(turn - flip)  # the singular values

    def px_per_mm(self, point_mm: Array) -> tuple[float, float]:
        finest, coarsest = self.resolutions(point_mm)
        return float(finest), float(coarsest)
