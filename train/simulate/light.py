"""Light on skin: shading softened by scattering, cast shadows, and gloss."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array
from train.simulate.canvas import Canvas
from train.simulate.fields import Rng, chance, coloured, heading, log_uniform, smoothstep


@dataclass(frozen=True)
class Light:
    direction: Array  # towards the lamp: x and y on the skin, and z out of it
    ambient: float  # the share that comes from everywhere
    ambient_rgb: Array
    scatter_mm: float  # how far green travels under the skin
    gloss: float
    shininess: float
    width: float | None = None  # of the lamp or window, in radians; with one, bumps cast shadows

    @classmethod
    def draw(cls, rng: Rng, shadows: bool = False) -> "Light":
        elevation = np.radians(rng.uniform(70, 88) if chance(rng, 0.08) else rng.uniform(18, 65))
        warmth = rng.normal(0, 0.12)
        return cls(
            direction=np.append(heading(rng.uniform(0, 2 * np.pi)) * np.cos(elevation), np.sin(elevation)),
            ambient=rng.uniform(0.15, 0.65),
            ambient_rgb=np.exp([warmth, 0, -warmth]),
            scatter_mm=rng.uniform(0.15, 0.5),
            gloss=log_uniform(rng, 0.008, 0.13),
            shininess=log_uniform(rng, 8, 60),
            width=rng.uniform(0.4, 1.6) if shadows else None,
        )

    def level(self, facing: Array | float) -> Array:
        """Direct light on a surface whose normal has this cosine to the lamp; 1 on level skin."""
        wrap = 0.2
        lit: Array = np.maximum(facing + wrap, 0) * float((1 - self.ambient) / (self.direction[2] + wrap))
        return lit


def _facing(canvas: Canvas, height_mm: Array, roll: Array) -> tuple[Array, Array, Array]:
    """Unit normals of a height field on a body that has rolled by `roll` radians about x at each row."""
    x = cv2.Sobel(
        height_mm, cv2.CV_32F, 1, 0, ksize=1, scale=-canvas.px_per_mm / 2, borderType=cv2.BORDER_REPLICATE
    )
    y = cv2.Sobel(
        height_mm, cv2.CV_32F, 0, 1, ksize=1, scale=-canvas.px_per_mm / 2, borderType=cv2.BORDER_REPLICATE
    )
    z = 1 / np.sqrt(1 + x * x + y * y)
    x, y = x * z, y * z
    cos, sin = np.cos(roll), np.sin(roll)
    return x, y * cos + z * sin, z * cos - y * sin


def _dot(normals: tuple[Array, Array, Array], direction: Array) -> Array:
    x, y, z = direction.tolist()
    cosine: Array = normals[0] * x + normals[1] * y + normals[2] * z
    return cosine


def _unshadowed(canvas: Canvas, light: Light) -> Array:
    """The share of the lamp that no bump hides. A wheal's shadow falls beyond its outline."""
    if light.width is None:
        return np.ones_like(canvas.height_mm)
    bumps_mm = canvas.height_mm - canvas.blur(canvas.height_mm, 6.0)
    sideways = float(np.hypot(*light.direction[:2]))
    horizon = np.zeros_like(bumps_mm)
    for away_mm in (0.7, 1.5, 3.0):
        shift_px = -light.direction[:2] / max(sideways, 1e-6) * away_mm * canvas.px_per_mm
        moved = np.column_stack([np.eye(2), shift_px])
        there_mm = cv2.warpAffine(bumps_mm, moved, canvas.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
        np.maximum(horizon, (there_mm - bumps_mm) / away_mm, out=horizon)
    elevation = float(np.arctan2(light.direction[2], sideways))
    level = float(smoothstep(np.array(0.5 + elevation / light.width)))
    share: Array = smoothstep(0.5 + (elevation - np.arctan(horizon)) / light.width) / level
    return share


def shade(canvas: Canvas, light: Light, curvature_per_mm: float = 0.0) -> Array:
    """Linear RGB of the canvas, wrapped round a cylinder whose crest is the line y = 0."""
    y_mm = canvas.origin_mm[1] + np.arange(canvas.shape[0])[:, None] / canvas.px_per_mm
    roll = (y_mm * curvature_per_mm).astype(np.float32)
    normals = _facing(canvas, canvas.height_mm + 0.25 * canvas.grain_mm * (canvas.wet < 0.5), roll)
    level = light.level(_dot((np.zeros_like(roll), np.sin(roll), np.cos(roll)), light.direction))
    unshadowed = _unshadowed(canvas, light)
    direct = light.level(_dot(normals, light.direction))
    direct = np.minimum(direct, np.maximum(direct, level) * unshadowed)
    hollow = np.clip(canvas.height_mm - canvas.blur(canvas.height_mm, 1.5), -0.6, 0.3)
    ambient = light.ambient * (0.6 + 0.4 * normals[2] + 0.25 * hollow)

    # Red travels furthest under the skin, which makes shadows on it red. Melanin shortens the way.
    reach_mm = light.scatter_mm * float(np.clip(canvas.tone.rgb[1] / 0.3, 0.25, 1)) ** 0.5
    lit = cv2.split(coloured(direct, np.ones(3)) + coloured(ambient, light.ambient_rgb))
    scattered = [
        0.25 * plane + 0.75 * canvas.blur(plane, reach_mm * far)
        for plane, far in zip(lit, (2.4, 1, 0.75), strict=True)
    ]
    albedo = canvas.albedo()
    # Light that bounces about in a hollow takes on the skin's colour again.
    depth = np.clip(canvas.blur(direct, 3.0) - direct, 0, 0.5)
    diffuse = (
        albedo * cv2.merge(scattered) * (1 - coloured(canvas.blur(depth, 0.4), np.array([0, 0.22, 0.25])))
    )

    halfway = light.direction + np.array([0, 0, 1])
    mirror = _dot(
        _facing(canvas, canvas.height_mm + canvas.grain_mm, roll), halfway / np.linalg.norm(halfway)
    )
    wet = np.minimum(canvas.wet, 1)
    sheen = np.exp((mirror - 1) * light.shininess * (1 + 4 * wet)) * (light.gloss + 0.8 * wet * wet)
    radiance: Array = diffuse + coloured(sheen * unshadowed * (1 - canvas.opacity), np.ones(3))
    return radiance
