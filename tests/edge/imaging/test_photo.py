import io
import struct

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageCms

from edge.errors import SkinreadError
from edge.imaging.colour import to_linear
from edge.imaging.photo import load_photo

UPRIGHT = np.repeat(
    np.repeat(
        np.array(
            [[[200, 120, 90], [40, 160, 60], [30, 30, 30]], [[50, 60, 200], [230, 230, 230], [150, 90, 70]]],
            np.uint8,
        ),
        64,
        0,
    ),
    64,
    1,
)
STORED_AS = {
    1: lambda a: a,
    2: lambda a: a[:, ::-1],
    3: lambda a: a[::-1, ::-1],
    4: lambda a: a[::-1],
    5: lambda a: a.transpose(1, 0, 2),
    6: lambda a: np.rot90(a),
    7: lambda a: a[::-1, ::-1].transpose(1, 0, 2),
    8: lambda a: np.rot90(a, -1),
}


def middles(rgb):
    height, width = rgb.shape[:2]
    return rgb[height // 4 :: height // 2, width // 6 :: width // 3].astype(int)


def assert_upright(photo):
    assert photo.size_px == (192, 128)
    assert np.abs(middles(photo.rgb) - middles(UPRIGHT)).max() <= 6


@pytest.mark.parametrize("orientation", STORED_AS)
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "heic"])
@pytest.mark.parametrize("long_side_px", [192, 96])
def test_every_format_and_orientation_comes_out_upright(tmp_path, suffix, orientation, long_side_px):
    path, exif = tmp_path / f"größe.{suffix}", Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    image = Image.fromarray(np.ascontiguousarray(STORED_AS[orientation](UPRIGHT)))
    if suffix == "heic":
        pillow_heif.from_bytes("RGB", image.size, image.tobytes()).save(path, exif=exif.tobytes(), quality=95)
    else:
        image.save(path, exif=exif)
    photo = load_photo(path, long_side_px)
    assert_upright(photo)
    assert photo.rgb.shape[1] * photo.reduction == 192


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [("CMYK", "JPEG", {}), ("RGB", "JPEG", {"progressive": True}), ("RGBA", "PNG", {}), ("P", "PNG", {})],
)
def test_other_ways_of_saving_give_the_same_pixels_whatever_the_name(tmp_path, mode, kind, options):
    Image.fromarray(UPRIGHT).convert(mode, palette=Image.Palette.ADAPTIVE).save(
        tmp_path / "a.heic", kind, **options
    )
    with (tmp_path / "a.heic").open("ab") as file:
        file.write(b"\0\0\0\x18ftypmp42 the video of a motion photo")
    assert_upright(load_photo(tmp_path / "a.heic"))


def test_sixteen_bits_are_scaled_and_not_clipped(tmp_path):
    Image.fromarray(np.full((8, 8), 0x8000, np.uint16)).save(tmp_path / "a.png")
    assert (load_photo(tmp_path / "a.png").rgb == 128).all()


def test_transparent_pixels_do_not_show_what_is_under_them(tmp_path):
    Image.new("RGBA", (8, 8), (200, 150, 120, 0)).save(tmp_path / "a.png")
    assert not load_photo(tmp_path / "a.png").rgb.any()


def display_p3():
    """The sRGB profile with Display P3's primaries."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    primaries = {
        b"rXYZ": (0.5151, 0.2412, -0.0011),
        b"gXYZ": (0.2920, 0.6922, 0.0419),
        b"bXYZ": (0.1571, 0.0666, 0.7841),
    }
    for tag, xyz in primaries.items():
        (at,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, at + 8, *(round(value * 65536) for value in xyz))
    return bytes(profile)


def in_display_p3(image):
    return ImageCms.profileToProfile(image, ImageCms.createProfile("sRGB"), io.BytesIO(display_p3()))


def heic(rgb, **options):
    """8 bits a channel, or 10 for an array of 16."""
    file, mode = io.BytesIO(), "RGB" if rgb.dtype == np.uint8 else "RGB;16"
    pillow_heif.from_bytes(mode, rgb.shape[1::-1], rgb.tobytes()).save(
        file, quality=90, enc_params={"preset": "ultrafast"}, **options
    )
    return file.getvalue()


def coded(primaries, curve):
    """How a HEIC declares its colours with no profile."""
    return {"color_primaries": primaries, "transfer_characteristics": curve, "matrix_coefficients": 6}


def test_display_p3_has_the_redness_of_srgb(tmp_path):
    stored = np.asarray(in_display_p3(Image.fromarray(UPRIGHT)))
    assert np.abs(middles(stored) - middles(UPRIGHT)).max() > 20
    Image.fromarray(stored).save(tmp_path / "a.jpg", icc_profile=display_p3())
    (tmp_path / "profile.heic").write_bytes(heic(stored, icc_profile=display_p3()))
    (tmp_path / "coded.heic").write_bytes(heic(stored, **coded(12, 13)))
    for path in tmp_path.iterdir():
        assert_upright(load_photo(path))


def test_a_cameras_adobe_rgb_has_the_redness_of_srgb(tmp_path):
    red, green, blue = np.moveaxis(to_linear(UPRIGHT), -1, 0)
    wide = np.stack([0.7152 * red + 0.2848 * green, green, 0.0412 * green + 0.9588 * blue], -1)
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ColorSpace: 0xFFFF, ExifTags.IFD.Interop: {1: "R03"}}
    Image.fromarray(np.rint(255 * wide ** (1 / 2.2)).astype(np.uint8)).save(tmp_path / "a.jpg", exif=exif)
    assert_upright(load_photo(tmp_path / "a.jpg"))


def test_a_tag_of_the_wrong_type_does_not_stop_a_photo_being_turned(tmp_path):
    resolution_as_text = struct.pack("<HHI4s", 282, 2, 3, b"72")
    tags = struct.pack("<IHHHII", 8, 2, ExifTags.Base.Orientation, 3, 1, 3) + resolution_as_text + bytes(4)
    Image.fromarray(UPRIGHT).rotate(180).save(tmp_path / "a.jpg", exif=b"Exif\0\0II*\0" + tags)
    assert_upright(load_photo(tmp_path / "a.jpg"))


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}, {"quality": 100}])
def test_a_whole_photo_that_ends_in_grey_is_not_taken_for_a_cut_one(tmp_path, options):
    Image.fromarray(np.vstack([UPRIGHT, np.full_like(UPRIGHT, 128)])).save(tmp_path / "a.jpg", **options)
    assert (load_photo(tmp_path / "a.jpg").rgb[-1] == 128).all()


def test_a_reduced_photo_keeps_full_size_coordinates(tmp_path):
    rgb = np.zeros((1001, 1603, 3), np.uint8)
    rgb[:, 1000:] = 200
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 26
    Image.fromarray(rgb).save(tmp_path / "a.jpg", quality=98, exif=exif)
    photo = load_photo(tmp_path / "a.jpg", 400)
    assert (photo.reduction, photo.size_px) == (4, (1603, 1001))
    assert photo.sample(np.array([[[999.5, 500.0]]]))[0, 0, 0] == pytest.approx(100, abs=4)
    assert photo.focal_px == pytest.approx(1135.7, abs=0.1)


def encoded(kind, **options):
    file = io.BytesIO()
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (99, 99, 3), np.uint8)).save(
        file, kind, **options
    )
    return file.getvalue()


def enormous():
    jpeg = bytearray(encoded("JPEG"))
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5, 60000, 60000)
    return bytes(jpeg)


def with_a_hole(content):
    return content[:2000] + b"\xff" * 500 + content[2500:]


BAD_FILES = {
    "empty": (b"", "not-a-photo"),
    "text": (b"allergen,row\n", "not-a-photo"),
    "cut jpeg": (encoded("JPEG")[:2000], "damaged-photo"),
    "cut jpeg with an end": (encoded("JPEG")[:2000] + b"\xff\xd9", "damaged-photo"),
    "cut png": (encoded("PNG")[:2000], "damaged-photo"),
    "cut webp": (encoded("WEBP")[:2000], "damaged-photo"),
    "holed tiff": (with_a_hole(encoded("TIFF", compression="tiff_lzw")), "damaged-photo"),
    "cut profile": (encoded("JPEG", icc_profile=display_p3()[:200]), "damaged-photo"),
    "useless profile": (encoded("JPEG", icc_profile=display_p3().replace(b"rTRC", b"none")), "damaged-photo"),
    "dng": (encoded("TIFF", tiffinfo={ExifTags.Base.DNGVersion: b"\1\4\0\0"}), "raw-photo"),
    "nef": (encoded("TIFF", tiffinfo={ExifTags.Base.NewSubfileType: 1}), "raw-photo"),
    "hlg": (heic(UPRIGHT, **coded(9, 18)), "hdr-photo"),
    "enormous": (enormous(), "photo-too-large"),
    "absent": (None, "no-photo"),
}


@pytest.mark.parametrize(("content", "code"), BAD_FILES.values(), ids=BAD_FILES)
def test_bad_files_are_refused_by_name(tmp_path, capfd, content, code):
    if content is not None:
        (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(SkinreadError, match=r"a\.jpg") as refusal:
        load_photo(tmp_path / "a.jpg")
    assert refusal.value.code == code
    assert not capfd.readouterr().err
