"""A photo on its way into a test: cleared of where it was taken, then given a scale and corners."""

import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime

import cv2
from PIL import ExifTags, Image

from edge.arrays import Array, Point
from edge.errors import SkinreadError
from edge.imaging.grid import Corners
from edge.imaging.photo import Photo, PhotoSource, load_photo, open_file
from edge.imaging.skin import Setup
from edge.inference.bundle import sha256
from edge.records.clock import or_now
from edge.records.patient import new_id
from edge.records.record import AnyTest, Capture, Marked, with_capture

_START, _END = b"\xff\xd8", b"\xff\xd9"
_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
_SCAN, _COMMENT, _APPLICATION = 0xDA, 0xFE, range(0xE0, 0xF0)
_NEEDED_FOR_COLOUR = (b"ICC_PROFILE\0", b"Adobe")
_FOCAL = ExifTags.Base.FocalLengthIn35mmFilm
_LEAST_RULER_MM = 10


@dataclass(frozen=True)
class NewPhoto:
    capture: Capture
    content: bytes = field(repr=False)


def take_photo(source: PhotoSource, taken: datetime | None = None) -> NewPhoto:
    """Give `taken` for a photo from this device's camera. Without it, the time is the one in the file."""
    small = load_photo(source, 1)
    at = or_now(taken) if taken else time_in(small)
    if at is None:
        raise SkinreadError("no-capture-time", "This photo doesn't say when it was taken. Enter the time.")
    with open_file(source) as file:
        content = file.read()
    exif = Image.Exif()
    if isinstance(focal_mm := small.exif.get(_FOCAL), int):
        exif.get_ifd(ExifTags.IFD.Exif)[_FOCAL] = focal_mm
    clean = _cleared_jpeg(content, exif) if content.startswith(_START) else _as_jpeg(source, exif)
    capture = Capture(new_id(), at, "device" if taken else "photo", sha256(small.rgb.tobytes()))
    return NewPhoto(capture, clean)


def sharpest_jpeg(frames_rgb: Iterable[Array]) -> bytes:
    """The frame of a burst with the most fine detail."""
    best = max(frames_rgb, key=lambda rgb: cv2.Laplacian(rgb[..., 1], cv2.CV_32F).var())
    return _jpeg(best, Image.Exif())


def time_in(photo: Photo) -> datetime | None:
    text = str(photo.exif.get(ExifTags.Base.DateTimeOriginal, "")).strip("\0 ")
    offset = str(photo.exif.get(ExifTags.Base.OffsetTimeOriginal, "")).strip("\0 :")
    try:
        return or_now(datetime.strptime(text + offset, "%Y:%m:%d %H:%M:%S" + "%z" * bool(offset)))
    except (ValueError, OverflowError):
        return None


def _cleared_jpeg(content: bytes, exif: Image.Exif) -> bytes:
    """The same pixels, with only the orientation, the focal length and the colour profile beside them."""
    with Image.open(io.BytesIO(content)) as image:
        if (orientation := image.getexif().get(ExifTags.Base.Orientation)) in range(2, 9):
            exif[ExifTags.Base.Orientation] = orientation
    tags = exif.tobytes()
    return b"".join(
        [_START, b"\xff\xe1", (len(tags) + 2).to_bytes(2), tags, *_picture_segments(content), _END]
    )


def _picture_segments(content: bytes) -> Iterator[bytes]:
    """Up to the picture's end, after which phones append previews and videos with their own location."""
    end = len(_START)
    while (found := _MARKER.search(content, end)) and found[0] != _END:
        start, kind = found.start(), found[0][1]
        end = start + 2 + int.from_bytes(content[start + 2 : start + 4])
        if kind == _SCAN:
            following = _MARKER.search(content, end)
            end = following.start() if following else len(content)
        is_metadata = kind in _APPLICATION or kind == _COMMENT
        if not is_metadata or (kind in (0xE2, 0xEE) and content.startswith(_NEEDED_FOR_COLOUR, start + 4)):
            yield content[start:end]


def _as_jpeg(source: PhotoSource, exif: Image.Exif) -> bytes:
    return _jpeg(load_photo(source, 1e9).rgb, exif)


def _jpeg(rgb: Array, exif: Image.Exif) -> bytes:
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, "JPEG", quality=97, subsampling=0, exif=exif)
    return file.getvalue()


def set_corners(test: AnyTest, photo: str, corners: Mapping[int, Corners]) -> AnyTest:
    """The corner sites of each strip in the photo of that name. None at all means the printed strip's."""
    marked = [Marked(n, tuple((float(x), float(y)) for x, y in corners[n])) for n in sorted(corners)]
    for one in marked:
        if (
            one.strip not in test.panel.strips
            or len(one.corners_px) != 4
            or not math.isfinite(sum(map(sum, one.corners_px)))
        ):
            raise SkinreadError("bad-corners", "Mark four corner sites for a strip of this panel.")
    return with_capture(test, photo, marked=tuple(marked))


def set_scale(test: AnyTest, photo: str, one_px: Point, other_px: Point, apart_mm: float) -> AnyTest:
    """From two points on a ruler that lies on the skin, which is then taken as flat."""
    apart_px = math.dist(one_px, other_px)
    if not (apart_mm >= _LEAST_RULER_MM and apart_px > 0):
        raise SkinreadError(
            "bad-scale", f"Mark two points on the ruler, at least {_LEAST_RULER_MM} mm apart."
        )
    return with_capture(test, photo, mm_per_px=Setup(apart_mm / apart_px).mm_per_px)


def clear_scale(test: AnyTest, photo: str) -> AnyTest:
    return with_capture(test, photo, mm_per_px=None)
