"""Light on skin: shading softened by scattering, shadow in hollows, and gloss."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array
from train.simulate.canvas import Canvas
from train.simulate.fields import Rng, chance, coloured, heading, log_uniform


@dataclass(frozen=True)
class Light:
    direction: Array  # towards the lamp: x and y on the skin, and z out of it
    ambient: float  # the share that comes from everywhere
    ambient_rgb: Array
    scatter_mm: float  # how far green travels under the skin
    gloss: float
    shininess: float

    @classmethod
    def draw(cls, rng: Rng) -> "Light":
        elevation = np.radians(rng.uniform(70, 88) if chance(rng, 0.08) else rng.uniform(18, 65))
        warmth = rng.normal(0, 0.12)
        return cls(
            direction=np.append(heading(rng.uniform(0, 2 * np.pi)) * np.cos(elevation), np.sin(elevation)),
            ambient=rng.uniform(0.15, 0.65),
            ambient_rgb=np.exp([warmth, 0, -warmth]),
            scatter_mm=rng.uniform(0.15, 0.5),
            gloss=log_uniform(rng, 0.008, 0.13),
            shininess=log_uniform(rng, 8, 60),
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


def shade(canvas: Canvas, light: Light, curvature_per_mm: float = 0.0) -> Array:
    """Linear RGB of the canvas, wrapped round a cylinder whose crest is the line y = 0."""
    y_mm = canvas.origin_mm[1] + np.arange(canvas.shape[0])[:, None] / canvas.px_per_mm
    roll = (y_mm * curvature_per_mm).astype(np.float32)
    normals = _facing(canvas, canvas.height_mm + 0.25 * canvas.grain_mm * (canvas.wet < 0.5), roll)
    direct = light.level(_dot(normals, light.direction))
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
    radiance: Array = diffuse + coloured(sheen * (1 - canvas.opacity), np.ones(3))
    return radiance
