"""A photo file as upright sRGB pixels, decoded no larger than is needed."""

import io
import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from edge.arrays import Array
from edge.errors import SkinreadError

MAX_MEGAPIXELS = 260
WORKING_PX = 1800  # a photo is halved while its long side stays above this
FULL_FRAME_DIAGONAL_MM = math.hypot(36, 24)
_FORMATS = ["JPEG", "PNG", "WEBP", "TIFF"]

Image.MAX_IMAGE_PIXELS = MAX_MEGAPIXELS * 10**6 // 2  # Pillow refuses at twice this


@dataclass(frozen=True)
class PhotoBytes:
    """A photo file in memory, where a stored photo stays. `str` gives its name, as it does for a path."""

    name: str
    content: bytes = field(repr=False)

    def __str__(self) -> str:
        return self.name


PhotoSource = str | Path | PhotoBytes


@dataclass(frozen=True)
class Photo:
    """Pixel coordinates are those of the upright, full-size photo, whatever the size of `stored`."""

    stored: Array  # RGB in the file's colour space, since a reading converts only the pixels that it samples
    size_px: tuple[int, int]
    reduction: int = 1
    focal_px: float | None = None
    exif: dict[int, Any] = field(default_factory=dict, repr=False)
    to_srgb: Callable[[Array], Array] = np.asarray

    @cached_property
    def rgb(self) -> Array:
        return self.to_srgb(self.stored)

    def to_working(self, points_px: Array) -> Array:
        return (points_px + 0.5) / self.reduction - 0.5

    def from_working(self, points: Array) -> Array:
        return (points + 0.5) * self.reduction - 0.5

    @cached_property
    def halved(self) -> "Photo":
        height, width = self.stored.shape[0] // 2, self.stored.shape[1] // 2
        half = cv2.resize(
            self.stored[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA
        )
        return replace(self, stored=half, reduction=2 * self.reduction)

    def reduced(self, at_most: float) -> "Photo":
        """Halved for as long as the reduction stays within `at_most`."""
        halve = 2 * self.reduction <= at_most and min(self.stored.shape[:2]) >= 4
        return self.halved.reduced(at_most) if halve else self

    def sample(self, points_px: Array) -> Array:
        """RGB at points of shape (rows, columns, 2)."""
        return self.to_srgb(sample(self.stored, self.to_working(points_px)))

    def contains(self, points_px: Array) -> Array:
        x, y = points_px[..., 0], points_px[..., 1]
        inside: Array = (
            (x >= -0.5) & (y >= -0.5) & (x <= self.size_px[0] - 0.5) & (y <= self.size_px[1] - 0.5)
        )
        return inside


def sample(image: Array, points: Array) -> Array:
    """An image's values between its pixels. Beyond its edges it is mirrored."""
    where = points.astype(np.float32, copy=False)
    return cv2.remap(image, where, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def load_photo(path: PhotoSource, long_side_px: float = WORKING_PX) -> Photo:
    """Decode at the smallest size whose long side is at least `long_side_px`."""
    file = io.BytesIO(path.content) if isinstance(path, PhotoBytes) else Path(path)
    try:
        with warnings.catch_warnings(action="ignore"), _open(file) as image:
            return _decode(image, long_side_px)
    except UnidentifiedImageError as error:
        raise SkinreadError(
            "not-a-photo", f"{path} is not a photo. Use a JPEG, PNG, HEIC, WebP or TIFF file."
        ) from error
    except Image.DecompressionBombError as error:
        raise SkinreadError(
            "photo-too-large", f"{path} has over {MAX_MEGAPIXELS} megapixels. Take a smaller photo."
        ) from error
    except MemoryError as error:
        raise SkinreadError(
            "photo-too-large", f"{path} is too large for this device's memory. Save it as a JPEG, or smaller."
        ) from error
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise SkinreadError("no-photo", f"{path}: {error.strerror}. Check the photo's path.") from error
        raise SkinreadError(
            "damaged-photo", f"{path} is damaged or cut off. Copy it from the camera again."
        ) from error


def _open(path: Path | io.BytesIO) -> Image.Image:
    try:
        return Image.open(path, formats=_FORMATS[:1])
    except UnidentifiedImageError:
        # Loading the other decoders takes longer than reading a JPEG.
        import pi_heif

        pi_heif.register_heif_opener()
        return Image.open(path, formats=[*_FORMATS, "HEIF"])


def _decode(image: Image.Image, long_side_px: float) -> Photo:
    width, height = image.size
    reduction = 2 ** int(np.clip(math.log2(max(width, height) / long_side_px), 0, 3))
    exif = image.getexif()
    orientation = exif.get(ExifTags.Base.Orientation, 1)
    camera = dict(exif.get_ifd(ExifTags.IFD.Exif))
    focal_35mm = camera.get(ExifTags.Base.FocalLengthIn35mmFilm)
    focal_px = (
        focal_35mm * math.hypot(width, height) / FULL_FRAME_DIAGONAL_MM
        if isinstance(focal_35mm, int) and focal_35mm
        else None
    )
    profile = image.info.get("icc_profile")

    # A JPEG can skip the detail that a smaller picture doesn't need.
    drafted = image.draft(None, (max(1, width // reduction), max(1, height // reduction)))
    ImageOps.exif_transpose(image, in_place=True)
    if drafted:
        reduction = round(width / drafted[1][2])
        size_px = (height, width) if orientation in (5, 6, 7, 8) else (width, height)
    else:
        size_px = image.size
    image = _opaque(image)
    if not drafted and reduction > 1:
        image = image.reduce(reduction)
    to_srgb = _to_srgb(profile, image.mode) if profile else None
    if to_srgb and image.mode == "CMYK":
        return Photo(to_srgb(np.asarray(image)), size_px, reduction, focal_px, camera)
    stored = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    return Photo(stored, size_px, reduction, focal_px, camera, to_srgb or np.asarray)


def _opaque(image: Image.Image) -> Image.Image:
    """RGB, CMYK or grey, in 8 bits. What is transparent turns black, so that it isn't read as skin."""
    if image.mode.startswith("I"):
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        return Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA")).convert(
            "RGB"
        )
    return image if image.mode in ("RGB", "CMYK", "L") else image.convert("RGB")


@lru_cache(maxsize=8)
def _to_srgb(profile: bytes, mode: str) -> Callable[[Array], Array] | None:
    from PIL import ImageCms

    source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
    if source.profile.xcolor_space.strip() != mode:
        return None
    transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")

    def convert(pixels: Array) -> Array:
        return np.array(transform.apply(Image.frombytes(mode, pixels.shape[1::-1], pixels.tobytes())))

    probes = np.array([[[200, 120, 90], [40, 160, 60], [50, 60, 200], [30, 30, 30]]], np.uint8)
    is_srgb = mode == "RGB" and cv2.absdiff(convert(probes), probes).max() <= 1
    return None if is_srgb else convert
