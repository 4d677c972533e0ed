"""A photo file as upright sRGB pixels, decoded no larger than is needed."""

import io
import math
import warnings
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile

from edge.arrays import Array
from edge.errors import SkinreadError
from edge.imaging.profiles import Convert, declared_to_srgb
from edge.quiet import quiet

if TYPE_CHECKING:
    from concurrent.futures import Executor

MAX_MEGAPIXELS = 260
MAX_FILE_MB = 1000
WORKING_PX = 1800  # a photo is halved while its long side stays above this
FULL_FRAME_DIAGONAL_MM = math.hypot(36, 24)
UNDECODED_GREY = 128  # what a JPEG shows where its data ran out
_FORMATS = ["JPEG", "PNG", "WEBP", "TIFF"]
_SIDEWAYS = (5, 6, 7, 8)  # EXIF orientations
_FLIPS: dict[object, int] = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}  # and OpenCV's code for each one's flip
_LENSES_MM = range(10, 1001)
_STRAINS_MEMORY_PIXELS = 40 * 10**6

ImageFile.MAXBLOCK = 2**24  # so that pixels reach NumPy in one piece, and needn't be joined
Image.MAX_IMAGE_PIXELS = MAX_MEGAPIXELS * 10**6 // 2  # Pillow refuses at twice this


@dataclass(frozen=True)
class PhotoBytes:
    """A photo file in memory, where a stored photo stays. `str` gives its name, as it does for a path."""

    name: str
    content: bytes = field(repr=False)

    def __str__(self) -> str:
        return self.name


class KeptPhoto:
    """A photo file that is decoded only once at the working size. Given a `pool`, that starts at once."""

    def __init__(self, path: str, pool: "Executor | None" = None) -> None:
        self.path, load = path, partial(load_photo, path)
        self.working: Callable[[], Photo] = pool.submit(load).result if pool else cache(load)

    def __str__(self) -> str:
        return self.path


PhotoSource = str | Path | PhotoBytes | KeptPhoto


@dataclass(frozen=True)
class Photo:
    """Pixel coordinates are those of the upright, full-size photo, whatever the size of `stored`."""

    stored: Array  # RGB in the file's colour space, since a reading converts only the pixels that it samples
    size_px: tuple[int, int]
    reduction: int = 1
    focal_px: float | None = None
    exif: dict[int, Any] = field(default_factory=dict, repr=False)
    to_srgb: Convert = np.asarray

    @cached_property
    def rgb(self) -> Array:
        return self.to_srgb(self.stored)

    def to_working(self, points_px: Array) -> Array:
        return points_px / self.reduction + (0.5 / self.reduction - 0.5)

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
    if isinstance(path, KeptPhoto) and long_side_px == WORKING_PX:
        return path.working()
    try:
        with warnings.catch_warnings(action="ignore"), open_file(path) as file:
            return _decode(file, long_side_px)
    except SkinreadError as error:
        code, problem = error.code, error.message
    except UnidentifiedImageError:
        code, problem = (
            "not-a-photo",
            "is not a photo, or is cut off. Use a JPEG, PNG, HEIC, WebP or TIFF file.",
        )
    except Image.DecompressionBombError:
        code, problem = "photo-too-large", f"has over {MAX_MEGAPIXELS} megapixels. Take a smaller photo."
    except MemoryError:
        code, problem = (
            "photo-too-large",
            "is too large for this device's memory. Save it as a JPEG, or smaller.",
        )
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        code, problem = "damaged-photo", "is damaged or cut off. Copy it from the camera again."
        if isinstance(error, OSError) and error.strerror:
            code, problem = "no-photo", f"can't be opened: {error.strerror}. Check the photo's path."
    raise SkinreadError(code, f"{path} {problem}")


def open_file(source: PhotoSource) -> BinaryIO:
    if isinstance(source, PhotoBytes):
        return io.BytesIO(source.content)
    path = Path(str(source))
    if path.is_dir():
        raise SkinreadError("no-photo", f"is a folder. Give the photos in it, such as {path / '*.jpg'}.")
    size = path.stat().st_size
    if not size:
        raise SkinreadError("not-a-photo", "is empty. Copy or download it again.")
    if size > MAX_FILE_MB * 2**20:
        raise SkinreadError(
            "photo-too-large", f"is over {MAX_FILE_MB:,} MB. Use the photo as the camera saved it."
        )
    return path.open("rb")


def _open(file: BinaryIO) -> Image.Image:
    try:
        return JpegImageFile(file)
    except SyntaxError:
        # Loading the other decoders takes longer than reading a JPEG.
        if not find_spec("pi_heif"):  # on Android, where the system decodes HEIC
            return Image.open(file, formats=_FORMATS)
        import pi_heif

        pi_heif.register_heif_opener()
        return Image.open(file, formats=[*_FORMATS, "HEIF"])


def _decode(file: BinaryIO, long_side_px: float) -> Photo:
    image = _open(file)
    data_start, (width, height) = file.tell(), image.size
    if width * height > MAX_MEGAPIXELS * 10**6:
        raise Image.DecompressionBombError
    reduction = 2 ** int(np.clip(math.log2(max(width, height) / long_side_px), 0, 3))
    exif = image.getexif()
    if image.format == "TIFF" and _is_preview(exif):
        raise SkinreadError("raw-photo", "is a camera's RAW file. Export it as a JPEG.")
    camera = dict(exif.get_ifd(ExifTags.IFD.Exif))
    focal_35mm = camera.get(ExifTags.Base.FocalLengthIn35mmFilm)
    focal_px = (
        focal_35mm * math.hypot(width, height) / FULL_FRAME_DIAGONAL_MM
        if isinstance(focal_35mm, int) and focal_35mm in _LENSES_MM
        else None
    )
    to_srgb = declared_to_srgb(image)

    # A JPEG can skip the detail that a smaller picture doesn't need.
    drafted = image.draft(None, (max(1, width // reduction), max(1, height // reduction)))
    _load(image, width * height)
    if drafted and _may_end_early(image):
        _decode_without_end(file, data_start)
    # Only now, since the TIFF and HEIC decoders turn the picture themselves.
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    if drafted:
        reduction = round(width / drafted[1][2])
    else:
        width, height = image.size
    size_px = (height, width) if orientation in _SIDEWAYS else (width, height)
    image = _opaque(image)
    if not drafted and reduction > 1:
        image = image.reduce(reduction)
    if to_srgb and image.mode == "CMYK":
        stored, to_srgb = to_srgb(np.asarray(image)), None
    else:
        stored = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    return Photo(_upright(stored, orientation), size_px, reduction, focal_px, camera, to_srgb or np.asarray)


def _upright(pixels: Array, orientation: object) -> Array:
    """Pillow's own turning takes three times as long, and most phone photos need it."""
    if orientation in _SIDEWAYS:
        pixels = cv2.transpose(pixels)
    return cv2.flip(pixels, _FLIPS[orientation]) if orientation in _FLIPS else pixels


def _load(image: Image.Image, pixels: int) -> None:
    try:
        with quiet() if image.format == "TIFF" else nullcontext():
            image.load()
    except (OSError, ValueError, RuntimeError) as error:
        if pixels < _STRAINS_MEMORY_PIXELS:
            raise
        # The JPEG, WebP and HEIC decoders report a lack of memory as they do bad data.
        raise SkinreadError(
            "damaged-photo",
            "is damaged, cut off or too large for this device's memory. Copy it again, or save it smaller.",
        ) from error


def _is_preview(tags: Image.Exif) -> bool:
    """A RAW file passes for a TIFF of its own thumbnail, in which a given scale or point would be wrong."""
    return ExifTags.Base.DNGVersion in tags or tags.get(ExifTags.Base.NewSubfileType) == 1


def _may_end_early(jpeg: Image.Image) -> bool:
    last = jpeg.crop((jpeg.width - 1, jpeg.height - 1, jpeg.width, jpeg.height))
    return not jpeg.info.get("progressive") and set(last.tobytes()) == {UNDECODED_GREY}


def _decode_without_end(file: BinaryIO, data_start: int) -> None:
    """The decoder pads a cut JPEG with grey if it meets an end marker, and only fails if there is none."""
    file.seek(0)
    content = file.read()
    if (end := content.find(b"\xff\xd9", data_start)) >= 0:
        with Image.open(io.BytesIO(content[:end] + bytes(16))) as jpeg:
            jpeg.draft("L", (1, 1))
            jpeg.load()


def _opaque(image: Image.Image) -> Image.Image:
    """RGB, CMYK or grey, in 8 bits. What is transparent turns black, so that it isn't read as skin."""
    if image.mode.startswith("I"):
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        over, black = image if image.mode == "RGBA" else image.convert("RGBA"), Image.new("RGB", image.size)
        black.paste(over, mask=over)
        return black
    return image if image.mode in ("RGB", "CMYK", "L") else image.convert("RGB")
