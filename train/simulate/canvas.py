"""A piece of skin as layers on a grid in millimetres. Wheals and marks are added to it in place."""

from dataclasses import dataclass, fields, replace

import cv2
import numpy as np

from edge.arrays import Array
from train.simulate.fields import Rng, blur, coloured, noise
from train.simulate.tones import SURFACE_REFLECTANCE, Tone

_SHIFT = 4  # fractional bits of OpenCV's drawing coordinates


@dataclass
class Canvas:
    px_per_mm: float
    origin_mm: tuple[float, float]  # the centre of the first pixel
    tone: Tone
    texture: Array  # log RGB about the tone
    melanin: Array  # absorbance in green, above the tone's own
    blood: Array  # likewise
    height_mm: Array
    grain_mm: Array  # relief too fine to shade, which breaks up the gloss
    wet: Array  # 0 to 1
    paint: Array  # linear RGB of whatever lies on the skin, times its opacity
    opacity: Array
    cover: Array  # 0 to 1: the test's skin can't be seen here

    @classmethod
    def blank(
        cls, tone: Tone, shape: tuple[int, int], px_per_mm: float, origin_mm: tuple[float, float]
    ) -> "Canvas":
        layers = {
            field.name: np.zeros((*shape, 3) if field.name in ("texture", "paint") else shape, np.float32)
            for field in fields(cls)
            if field.type is Array
        }
        return cls(px_per_mm, origin_mm, tone, **layers)

    @property
    def shape(self) -> tuple[int, int]:
        return self.blood.shape[0], self.blood.shape[1]

    @property
    def size_mm(self) -> Array:
        size: Array = np.array(self.shape[::-1]) / self.px_per_mm
        return size

    def somewhere(self, rng: Rng) -> Array:
        point: Array = self.origin_mm + rng.random(2) * self.size_mm
        return point

    def around(self, points_mm: Array, margin_mm: float) -> "Canvas":
        """A view of the same layers near the points. It is never empty, even for points off the canvas."""
        points_px = self.to_px(np.atleast_2d(points_mm))
        limit = np.array(self.shape[::-1])
        low = np.clip(points_px.min(axis=0) - margin_mm * self.px_per_mm, 0, limit - 2).astype(int)
        high = np.clip(points_px.max(axis=0) + margin_mm * self.px_per_mm + 2, low + 2, limit).astype(int)
        layers = {
            field.name: layer[low[1] : high[1], low[0] : high[0]]
            for field in fields(self)
            if isinstance(layer := getattr(self, field.name), np.ndarray)
        }
        x_mm, y_mm = self.origin_mm + low / self.px_per_mm
        return replace(self, origin_mm=(x_mm, y_mm), **layers)  # type: ignore[arg-type]

    def to_px(self, points_mm: Array) -> Array:
        points_px: Array = (np.asarray(points_mm) - self.origin_mm) * self.px_per_mm
        return points_px

    def offsets_mm(self, centre_mm: Array, angle: float = 0.0) -> tuple[Array, Array]:
        """Each pixel's position from a centre, along the direction `angle` and across it."""
        x0, y0 = self.to_px(centre_mm).tolist()
        x = (np.arange(self.shape[1], dtype=np.float32) - x0) / self.px_per_mm
        y = (np.arange(self.shape[0], dtype=np.float32)[:, None] - y0) / self.px_per_mm
        cos, sin = float(np.cos(angle)), float(np.sin(angle))
        return x * cos + y * sin, y * cos - x * sin

    def distance_mm(self, centre_mm: Array) -> Array:
        return cv2.magnitude(*self.offsets_mm(centre_mm))

    def noise(self, rng: Rng, grain_mm: float, stretch: float = 1.0) -> Array:
        return noise(rng, self.shape, grain_mm * self.px_per_mm, stretch)

    def blur(self, layer: Array, sigma_mm: float) -> Array:
        return blur(layer, sigma_mm * self.px_per_mm)

    def inside(self, outline_mm: Array) -> Array:
        """How much of each pixel the outline covers."""
        fine = 4
        points = (self.to_px(outline_mm) + 0.5) * fine - 0.5
        # OpenCV also fills the pixels under the edge, so the edge moves in by their reach.
        along = np.roll(points, -1, axis=0) - np.roll(points, 1, axis=0)
        inward = along[:, ::-1] * [-1, 1] * np.sign(cv2.contourArea(points.astype(np.float32), oriented=True))
        points = points + 0.45 * inward / (np.linalg.norm(inward, axis=1, keepdims=True) + 1e-9)
        mask = np.zeros((self.shape[0] * fine, self.shape[1] * fine), np.uint8)
        cv2.fillPoly(mask, [np.rint(points * 2**_SHIFT).astype(np.int32)], 255, shift=_SHIFT)
        return cv2.resize(mask, self.shape[::-1], interpolation=cv2.INTER_AREA).astype(np.float32) / 255

    def strokes(self, paths_mm: list[Array], width_mm: float) -> Array:
        """How much of each pixel the lines cover."""
        fine = 2
        width = width_mm * self.px_per_mm * fine
        mask = np.zeros((self.shape[0] * fine, self.shape[1] * fine), np.uint8)
        paths = [np.rint(((self.to_px(p) + 0.5) * fine - 0.5) * 2**_SHIFT).astype(np.int32) for p in paths_mm]
        cv2.polylines(mask, paths, False, 255, max(1, round(width) - 1), cv2.LINE_AA, _SHIFT)
        drawn = cv2.resize(mask, self.shape[::-1], interpolation=cv2.INTER_AREA)
        return drawn.astype(np.float32) * (min(1.0, width) / 255)

    def stain(self, amount: Array, absorbance_rgb: Array) -> None:
        self.texture -= coloured(amount, absorbance_rgb)

    def lay(self, opacity: Array, rgb: Array) -> None:
        """Put something opaque on top: one colour, or an image."""
        share = coloured(opacity, np.ones(3))
        self.paint += share * (np.asarray(rgb, np.float32) - self.paint)
        self.opacity += opacity * (1 - self.opacity)

    def albedo(self) -> Array:
        pigments = coloured(self.melanin, self.tone.melanin) + coloured(self.blood, self.tone.haemoglobin)
        surface = min(SURFACE_REFLECTANCE, 0.6 * float(self.tone.rgb.min()))
        tint = np.column_stack([np.diag(self.tone.rgb - surface), np.full(3, surface)])
        skin = cv2.transform(cv2.exp(self.texture - pigments), tint)
        albedo: Array = skin * coloured(1 - self.opacity, np.ones(3)) + self.paint
        return albedo
