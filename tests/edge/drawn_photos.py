"""Photos drawn with OpenCV alone: flat colours and hard edges, which the simulator never makes."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from PIL import Image

TEXELS_PER_MM = 20
FAIR, BROWN, DARK = (224, 182, 156), (150, 104, 76), (82, 56, 42)
GREEN, BLUE, BLUE_INK = (30, 160, 60), (30, 80, 200), (25, 35, 130)


@dataclass
class Drawing:
    """Skin from -size/2 to size/2, with x along the arm."""

    skin: tuple = FAIR
    size_mm: tuple = (200, 120)
    rgb: np.ndarray = field(init=False)

    def __post_init__(self):
        self.rgb = np.empty((self.size_mm[1] * TEXELS_PER_MM, self.size_mm[0] * TEXELS_PER_MM, 3), np.uint8)
        self.rgb[:] = self.skin

    def _fill(self, outline_mm, colour):
        texels = (np.array(outline_mm) + np.array(self.size_mm) / 2) * TEXELS_PER_MM - 0.5
        cv2.fillPoly(self.rgb, [np.rint(texels * 16).astype(np.int32)], colour, shift=4)

    def tag(self, at_mm, colour=GREEN):
        half = 15 - 0.5 / TEXELS_PER_MM
        self._fill(np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * half + at_mm, colour)

    def disc(self, at_mm, size_mm, colour):
        turns = np.linspace(0, 2 * np.pi, 180)
        half = np.array(size_mm) / 2 - 0.5 / TEXELS_PER_MM
        self._fill(np.column_stack([np.cos(turns), np.sin(turns)]) * half + at_mm, colour)

    def ring(self, at_mm, inner_mm, ink=BLUE_INK, line_mm=0.6):
        self.disc(at_mm, np.array(inner_mm) + 2 * line_mm, ink)
        self.disc(at_mm, inner_mm, self.skin)


@dataclass(frozen=True)
class Shot:
    """A pinhole camera over a plane, or over an arm of `radius_mm`."""

    size_px: tuple = (1600, 1200)
    focal_px: float = 1400.0
    distance_mm: float = 170.0
    turn_degrees: tuple = (0, 0, 0)
    radius_mm: float | None = None
    backdrop: tuple = (70, 74, 82)

    @property
    def _rotation(self):
        return cv2.Rodrigues(np.radians(np.array(self.turn_degrees, float)))[0]

    def px(self, at_mm):
        (x, v), radius = at_mm, self.radius_mm or 1e6
        seen = self._rotation @ [x, radius * np.sin(v / radius), radius * (1 - np.cos(v / radius))]
        at = seen[:2] / (seen[2] + self.distance_mm) * self.focal_px + (np.array(self.size_px) - 1) / 2
        return tuple(at.tolist())

    def take(self, drawing, path, light=None):
        """`light` gives the share of the light at each x and y in pixels."""
        x, y = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in self.size_px))
        flat = [(at - (side - 1) / 2) / self.focal_px for at, side in zip((x, y), self.size_px, strict=True)]
        ray = [a * flat[0] + b * flat[1] + c for a, b, c in self._rotation.T.tolist()]
        eye, k = (-self._rotation[2] * self.distance_mm).tolist(), 1 / (self.radius_mm or 1e6)
        half_b = k * (eye[1] * ray[1] + eye[2] * ray[2]) - ray[2]
        c = k * (eye[1] ** 2 + eye[2] ** 2) - 2 * eye[2]
        square = half_b**2 - k * (ray[1] ** 2 + ray[2] ** 2) * c
        reach = c / (np.sqrt(square.clip(0)) - half_b)
        u, across, depth = (start + reach * way for start, way in zip(eye, ray, strict=True))
        on_skin = (u, np.arctan2(k * across, 1 - k * depth) / k)
        maps = [
            (at + side / 2) * TEXELS_PER_MM - 0.5 for at, side in zip(on_skin, drawing.size_mm, strict=True)
        ]
        rgb = cv2.remap(drawing.rgb, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        rgb[square < 0] = self.backdrop
        if light:
            rgb = (rgb * light(x, y)[..., None]).astype(np.uint8)
        Image.fromarray(rgb).save(path, quality=92, compress_level=1)
        return path
