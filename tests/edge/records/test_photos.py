import io
from datetime import UTC, datetime

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms

from edge.imaging.photo import PhotoBytes, load_photo
from edge.records.photos import take_photo

SECRET = b"Example Street"


def phone_photo(format="JPEG", timed=True, **options):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, SECRET.decode()
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (52.0, 1.0, 2.0)})
    camera = exif.get_ifd(ExifTags.IFD.Exif)
    camera[ExifTags.Base.FocalLengthIn35mmFilm] = 26
    if timed:
        camera.update(
            {
                ExifTags.Base.DateTimeOriginal: "2026:03:02 09:16:00",
                ExifTags.Base.OffsetTimeOriginal: "-05:00",
            }
        )
    rgb = np.random.default_rng(0).integers(0, 255, (12, 16, 3), np.uint8)
    image, file = Image.fromarray(rgb).resize((320, 240), Image.Resampling.BICUBIC), io.BytesIO()
    image.save(file, format, exif=exif, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("format", "options"),
    [
        ("JPEG", {"xmp": SECRET, "comment": SECRET, "restart_marker_rows": 1}),
        ("JPEG", {"progressive": True, "comment": SECRET}),
        ("PNG", {}),
        ("WEBP", {"xmp": SECRET}),
    ],
)
def test_location_goes_and_the_picture_stays(format, options):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    preview = phone_photo() if format == "JPEG" else b""
    source = PhotoBytes("phone", phone_photo(format, icc_profile=profile, **options) + preview)
    photo = take_photo(source)
    assert SECRET in source.content and SECRET not in photo.content
    stored = Image.open(io.BytesIO(photo.content))
    assert not stored.getexif().get_ifd(ExifTags.IFD.GPSInfo)
    assert (stored.info.get("icc_profile") == profile) == (format == "JPEG")
    before, after = load_photo(source), load_photo(PhotoBytes("stored", photo.content))
    assert list(after.exif) == [ExifTags.Base.FocalLengthIn35mmFilm]
    assert (after.size_px, after.focal_px) == ((240, 320), before.focal_px)
    assert np.abs(after.rgb.astype(int) - before.rgb).mean() <= (0 if format == "JPEG" else 1)
    assert (photo.capture.taken, photo.capture.time_from) == (
        datetime(2026, 3, 2, 14, 16, tzinfo=UTC),
        "photo",
    )


def test_the_time_of_import_never_stands_in_for_the_time_of_capture(refused):
    with refused("no-capture-time"):
        take_photo(PhotoBytes("untimed", phone_photo(timed=False)))
    with refused("not-a-photo"):
        take_photo(PhotoBytes("text", b"no photo"))


def test_other_metadata_does_not_make_another_photo():
    one, other = (take_photo(PhotoBytes("", phone_photo(comment=text))) for text in (b"a", b"b"))
    assert one.capture.fingerprint == other.capture.fingerprint
