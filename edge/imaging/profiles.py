"""From the colour space that a photo file declares to sRGB. Read as sRGB, a wide one loses redness."""

import io
from collections.abc import Callable, Sequence
from functools import lru_cache
from importlib.util import find_spec

import cv2
import numpy as np
from PIL import ExifTags, Image

from edge.arrays import Array
from edge.errors import SkinreadError
from edge.imaging.colour import LINEAR, XYZ_TO_RGB, to_srgb

Convert = Callable[[Array], Array]

# The codes are those of ITU-T H.273.
_SRGB_OR_UNSTATED = (1, 2)
_HDR_CURVES = (16, 18)
_UNCALIBRATED = 0xFFFF
_ADOBE_PRIMARIES = ((0.64, 0.33), (0.21, 0.71), (0.15, 0.06))
_ADOBE_LINEAR = ((np.arange(256) / 255) ** 2.2).astype(np.float32)


def declared_to_srgb(image: Image.Image) -> Convert | None:
    """`None` for sRGB, which a file that declares nothing is taken to be."""
    if profile := image.info.get("icc_profile"):
        return _from_icc(profile, "CMYK" if image.mode == "CMYK" else "RGB")
    if coded := image.info.get("nclx_profile"):
        if coded["transfer_characteristics"] in _HDR_CURVES:
            raise SkinreadError("hdr-photo", "is in HDR colours. Turn HDR off, or export it as a JPEG.")
        if coded["color_primaries"] not in _SRGB_OR_UNSTATED:
            names = [f"color_primary_{colour}" for colour in ("red", "green", "blue")]
            return _from_primaries([(coded[f"{name}_x"], coded[f"{name}_y"]) for name in names], LINEAR)
    return _from_primaries(_ADOBE_PRIMARIES, _ADOBE_LINEAR) if _marks_adobe_rgb(image.getexif()) else None


def _marks_adobe_rgb(exif: Image.Exif) -> bool:
    """A camera set to Adobe RGB embeds no profile, and leaves this mark."""
    camera = exif.get_ifd(ExifTags.IFD.Exif)
    return (
        camera.get(ExifTags.Base.ColorSpace) == _UNCALIBRATED
        and ExifTags.IFD.Interop in camera
        and (exif.get_ifd(ExifTags.IFD.Interop) or {}).get(ExifTags.Interop.InteropIndex) == "R03"
    )


def _from_primaries(primaries_xy: Sequence[tuple[float, float]], linear: Array) -> Convert:
    x, y = np.transpose(primaries_xy)
    unscaled = XYZ_TO_RGB @ np.array([x, y, 1 - x - y])
    matrix = unscaled * np.linalg.solve(unscaled, np.ones(3))  # white stays white
    return lambda pixels: cv2.convertScaleAbs(
        to_srgb(cv2.transform(cv2.LUT(pixels, linear), matrix)), alpha=255
    )


@lru_cache(maxsize=8)
def _from_icc(profile: bytes, mode: str) -> Convert | None:
    if not find_spec("PIL._imagingcms"):  # on Android, where the system has turned the photo to sRGB
        return None
    from PIL import ImageCms

    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if source.profile.xcolor_space.strip() != mode:
            return None
        transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ImageCms.PyCMSError) as error:
        raise SkinreadError(
            "damaged-photo",
            "has a damaged colour profile. Copy it from the camera again, or save it as sRGB.",
        ) from error

    def convert(pixels: Array) -> Array:
        return np.array(transform.apply(Image.frombytes(mode, pixels.shape[1::-1], pixels.tobytes())))

    probes = np.array([[[200, 120, 90], [40, 160, 60], [50, 60, 200], [30, 30, 30]]], np.uint8)
    is_srgb = mode == "RGB" and cv2.absdiff(convert(probes), probes).max() <= 1
    return None if is_srgb else convert
