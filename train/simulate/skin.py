"""Bare skin: a tone, with texture from real photos or from noise."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Array
from edge.errors import SkinreadError
from edge.imaging.colour import to_log
from edge.imaging.photo import load_photo
from edge.tables import read_table
from train.simulate.canvas import Canvas
from train.simulate.fields import Rng, blur, chance, coloured, log_uniform
from train.simulate.tones import Tones

_PHOTO_PX = 256
_PATCH_PX = 64


@dataclass(frozen=True)
class SkinPhoto:
    """A close-up that may have a lesion in the middle."""

    rgb: Array
    raised: bool = False

    @cached_property
    def unlike_a_wheal(self) -> bool:
        """A raised, skin-coloured lesion looks just like a wheal, and teaching otherwise makes misses."""
        red = to_log(self.rgb)[..., 0]
        middle = red[_PHOTO_PX // 3 : -_PHOTO_PX // 3, _PHOTO_PX // 3 : -_PHOTO_PX // 3]
        return not self.raised or bool(np.percentile(middle, 25) < np.median(red) - 0.6)

    @cached_property
    def healthy(self) -> Array:
        """Log texture that tiles, quilted from the calmer parts of the photo's border."""
        log = to_log(self.rgb)
        detail = log - blur(log, 14)
        far = _PHOTO_PX - _PATCH_PX
        corners = [c for t in range(0, far + 1, 16) for c in ((0, t), (far, t), (t, 0), (t, far))]
        patches = sorted((detail[y : y + _PATCH_PX, x : x + _PATCH_PX] for y, x in corners), key=np.var)
        rng = np.random.default_rng(0)
        # Sine windows at half overlap keep the texture's variance even.
        window = np.sin(np.pi * (np.arange(_PATCH_PX) + 0.5) / _PATCH_PX).astype(np.float32)
        weight = np.outer(window, window)[..., None]
        quilt = np.zeros_like(log)
        for top in range(0, _PHOTO_PX, _PATCH_PX // 2):
            for left in range(0, _PHOTO_PX, _PATCH_PX // 2):
                patch = patches[rng.integers(len(patches) * 2 // 3)][:: rng.choice([-1, 1])]
                rows, columns = ((start + np.arange(_PATCH_PX)) % _PHOTO_PX for start in (top, left))
                quilt[np.ix_(rows, columns)] += weight * (patch - patch.mean(axis=(0, 1)))
        return quilt.astype(np.float16)


@dataclass(frozen=True)
class Materials:
    """What skin is drawn from."""

    tones: Tones
    photos: tuple[SkinPhoto, ...] = ()

    @cached_property
    def lesions(self) -> list[SkinPhoto]:
        """The photos that serve whole, as examples of what is no wheal."""
        return [photo for photo in self.photos if photo.unlike_a_wheal]

    @classmethod
    def load(
        cls, skin: Path | None = None, spectra: Path | None = None, held_out: bool = False
    ) -> "Materials":
        """Every tenth photo is kept for `held_out`, so that checks run on skin that training never saw."""
        tones = Tones.measured(spectra) if spectra else Tones.procedural()
        if skin is None:
            return cls(tones)
        paths = sorted(p for p in skin.iterdir() if p.suffix.lower() in {".jpg", ".jpeg", ".png"})
        if len(paths) < 10:
            raise SkinreadError("no-skin-photos", f"{skin} needs at least 10 JPEG or PNG close-ups of skin.")
        chosen = [path for index, path in enumerate(paths) if (index % 10 == 9) == held_out]
        index = read_table(skin / "index.csv", ["photo", "raised"]) if (skin / "index.csv").exists() else ()
        raised = {row.text("photo") for row in index if row.text("raised").lower() == "true"}
        return cls(tones, tuple(SkinPhoto(_load_photo(path), path.name in raised) for path in chosen))


def _load_photo(path: Path) -> Array:
    return cv2.resize(load_photo(path, _PHOTO_PX).rgb, (_PHOTO_PX, _PHOTO_PX), interpolation=cv2.INTER_AREA)


def _spread(
    rng: Rng, canvas: Canvas, texture: Array, width_mm: float, centre_mm: Array, border: int
) -> Array:
    """A texture laid over the canvas at any angle, `width_mm` wide and centred on a point."""
    zoom = width_mm * canvas.px_per_mm / _PHOTO_PX
    middle = (_PHOTO_PX / 2, _PHOTO_PX / 2)
    place: Array = cv2.getRotationMatrix2D(middle, rng.uniform(0, 360), zoom)
    place[:, 2] += canvas.to_px(centre_mm) - middle
    source = blur(texture.astype(np.float32), 0.35 / zoom)
    return cv2.warpAffine(source, place, canvas.shape[::-1], borderMode=border)


def add_skin_texture(rng: Rng, canvas: Canvas, materials: Materials) -> None:
    """Healthy skin: pores and lines, mottled pigment, and the body's own shape."""
    real = bool(materials.photos) and chance(rng, 0.85)
    if real:
        photo = materials.photos[rng.integers(len(materials.photos))]
        detail = _spread(
            rng, canvas, photo.healthy, rng.uniform(16, 55), canvas.somewhere(rng), cv2.BORDER_WRAP
        )
        # The photos are mostly of old, sun-damaged skin, and most patients' skin is calmer.
        canvas.texture += detail * log_uniform(rng, 0.2, 1.15)
    else:
        canvas.texture += coloured(canvas.noise(rng, 0.3), np.full(3, rng.uniform(0.008, 0.035)))
    for grain_mm in (0.9, 2.5, 8.0):
        canvas.blood += canvas.noise(rng, grain_mm * rng.uniform(0.7, 1.4)) * log_uniform(rng, 0.004, 0.03)
    for grain_mm in (0.7, 12.0):
        canvas.melanin += canvas.noise(rng, grain_mm * rng.uniform(0.7, 1.4)) * log_uniform(rng, 0.004, 0.03)
    canvas.grain_mm += canvas.noise(rng, rng.uniform(0.2, 0.5), log_uniform(rng, 0.4, 2.5)) * log_uniform(
        rng, 0.005, 0.04
    )
    canvas.height_mm += canvas.noise(rng, rng.uniform(0.5, 1.2), log_uniform(rng, 0.4, 2.5)) * log_uniform(
        rng, 0.002, 0.02
    )
    body_mm = rng.uniform(10, 30)
    canvas.height_mm += (
        canvas.noise(rng, body_mm, log_uniform(rng, 0.4, 2.5)) * body_mm * log_uniform(rng, 0.005, 0.06)
    )


def add_whole_photo(rng: Rng, canvas: Canvas, photo: SkinPhoto, centre_mm: Array, width_mm: float) -> None:
    """A real photo with its lesion, which is no wheal. It often keeps its own colour too."""
    log = to_log(photo.rgb)
    border = np.concatenate([log[8], log[-8], log[:, 8], log[:, -8]])
    level = np.median(border, axis=0)
    if chance(rng, 0.7):
        canvas.tone = replace(canvas.tone, rgb=np.exp(level - max(0, level.max() + 0.4)))
    canvas.texture += _spread(
        rng, canvas, log - level, width_mm, centre_mm, cv2.BORDER_REFLECT
    ) * rng.uniform(0.6, 1.1)
