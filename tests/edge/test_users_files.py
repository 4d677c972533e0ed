"""Photos and tables as people have them, through the commands."""

import io

import cv2
import numpy as np
import openpyxl
import pytest
from PIL import ExifTags, Image

from edge import load_panel
from edge.patch.features import REDNESS
from edge.practice import PANEL, PHOTO
from edge.tables import read_table
from tests.edge.imaging.test_photo import STORED_AS, coded, display_p3, heic, in_display_p3
from tests.edge.records.clinic import back


def saved(image, kind="JPEG", **options):
    file = io.BytesIO()
    image.save(file, kind, **{"quality": 95, "exif": image.getexif()} | options)
    return file.getvalue()


def stored_as(image, orientation):
    """The pixels and tags of a camera that was held another way."""
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = image.getexif().get_ifd(ExifTags.IFD.Exif)
    exif[ExifTags.Base.Orientation] = orientation
    return np.ascontiguousarray(STORED_AS[orientation](np.asarray(image))), exif


def turned_jpeg(image, orientation):
    rgb, exif = stored_as(image, orientation)
    return saved(Image.fromarray(rgb), exif=exif)


def turned_10_bit_heic(image):
    rgb, exif = stored_as(image, 6)
    return heic(rgb * np.uint16(257), exif=exif.tobytes())


def sixteen_bits(image, suffix):
    return cv2.imencode(suffix, np.asarray(image)[..., ::-1] * np.uint16(257))[1].tobytes()


def p3_jpeg(image):
    return saved(in_display_p3(image), icc_profile=display_p3(), exif=image.getexif())


def p3_heic(image):
    return heic(np.asarray(in_display_p3(image)), exif=image.getexif().tobytes(), **coded(12, 13))


COPIES = {
    **{f"orientation {n}": lambda image, n=n: turned_jpeg(image, n) for n in range(2, 9)},
    "turned 10-bit heic": turned_10_bit_heic,
    "display p3": p3_jpeg,
    "progressive": lambda image: saved(image, progressive=True),
    "cmyk": lambda image: saved(image.convert("CMYK")),
    "16-bit png": lambda image: sixteen_bits(image, ".png"),
    "16-bit tiff": lambda image: sixteen_bits(image, ".tif"),
    "alpha": lambda image: saved(image.convert("RGBA"), "PNG", compress_level=1),
    "webp": lambda image: saved(image, "WEBP", method=0),
    "motion photo": lambda image: saved(image) + b"\0\0\0\x18ftypmp42" + bytes(range(256)) * 999,
    "messenger": lambda image: saved(image.resize((1600, 1040), Image.LANCZOS), quality=75, exif=b""),
}


def sizes_mm(reading):
    return [site["longest_mm"] for site in reading["sites"]]


@pytest.fixture(scope="module")
def clean(reader):
    return reader.read(PHOTO, load_panel(PANEL)).to_json()


@pytest.fixture
def prick(command, tmp_path):
    def prick(content, *options):
        path = tmp_path / "Müller 腕 (1).JPG"
        path.write_bytes(content)
        return command("prick", path, "--panel", PANEL, *options)

    return prick


@pytest.mark.parametrize("copy", COPIES)
def test_every_kind_of_copy_gives_the_same_millimetres(prick, clean, copy):
    reading = prick(COPIES[copy](Image.open(PHOTO)))
    assert sum(map(bool, sizes_mm(clean))) >= 3
    assert sizes_mm(reading) == pytest.approx(sizes_mm(clean), abs=0.5 if copy == "messenger" else 0.21)
    assert "mirrored" not in [warning["code"] for warning in reading["warnings"]]


def test_a_black_and_white_photo_is_pointed_out(prick, clean):
    assert "no-colour" not in [warning["code"] for warning in clean["warnings"]]
    assert "no-colour" in [
        warning["code"] for warning in prick(saved(Image.open(PHOTO).convert("L")))["warnings"]
    ]


def test_sites_lost_from_a_cut_photo_that_was_saved_again_are_never_flat(prick):
    content = PHOTO.read_bytes()
    padded = Image.open(io.BytesIO(content[: len(content) * 55 // 100] + b"\xff\xd9"))
    sites = prick(saved(padded))["sites"]
    lost = [
        site
        for site in sites
        if not site["at_px"] or padded.getpixel(tuple(map(round, site["at_px"]))) == (128,) * 3
    ]
    assert len(lost) >= 3 and {site["state"] for site in lost} == {"unreadable"}


def test_display_p3_gives_a_patch_test_the_same_redness(command, tmp_path):
    content, corners_px = back()[72]
    rows = [f"{n},{1 + n % 5},{1 + n // 5}\n" for n in range(10)]
    (tmp_path / "panel.csv").write_text("".join(["allergen,row,column\n", *rows]))

    def redness(name, encode):
        (tmp_path / name).write_bytes(encode(Image.open(io.BytesIO(content))))
        options = ["--panel", tmp_path / "panel.csv", "--corners", *(f"{x},{y}" for x, y in corners_px)]
        command("patch", tmp_path / name, "--hours", 72, *options, "--out", tmp_path / f"{name}-out")
        return np.array(
            [row.number(REDNESS) for row in read_table(tmp_path / f"{name}-out/features.csv", [REDNESS])]
        )

    srgb = redness("srgb", saved)
    undeclared = redness("undeclared", lambda image: saved(in_display_p3(image), icc_profile=None))
    assert undeclared.max() < srgb.max() - 0.05
    lossless = redness("png", lambda image: saved(in_display_p3(image), "PNG", icc_profile=display_p3()))
    assert lossless == pytest.approx(srgb, abs=0.02)
    # A lossy copy rounds its colours a second time.
    for name, encode in (("jpeg", p3_jpeg), ("heic", p3_heic)):
        assert redness(name, encode) == pytest.approx(srgb, abs=0.05)


def test_a_folder_is_refused_and_the_rest_of_the_batch_is_written_under_their_names(skinread, tmp_path):
    (tmp_path / "Фото").mkdir()
    (photo := tmp_path / "Фото" / "Müller 腕.jpg").write_bytes(PHOTO.read_bytes())
    ran = skinread("prick", photo.parent, photo, "--panel", PANEL, "--out", tmp_path / "Résultats", "--json")
    assert ran.status == 2 and "is a folder" in ran.objects[0]["error"]
    assert (tmp_path / "Résultats" / "Müller 腕" / "report.pdf").exists()
    assert "Müller 腕.jpg" in (tmp_path / "Résultats" / "results.csv").read_text("utf-8")


def test_a_table_from_a_german_excel_scores_as_a_clean_one(command, tmp_path):
    rows = [("histamine", 6.5, 5), ("saline", 0, 0), ("Gräser", 3.5, 2.5), ("cat", 2.9, 2)]
    lines = ["allergen,longest_mm,perpendicular_mm", *("{},{},{}".format(*row) for row in rows)]
    (tmp_path / "clean.csv").write_text("\n".join(lines), "utf-8")
    typed = [
        "Praxis;;",
        "",
        "Allergen; Longest (mm);PERPENDICULAR_MM",
        *("{} ;{} mm;{}".format(*r) for r in rows),
    ]
    for encoding in ("cp1252", "utf-16", "utf-8-sig"):
        (tmp_path / f"{encoding}.csv").write_bytes("\r\n".join(typed).replace(".", ",").encode(encoding))
    book = openpyxl.Workbook()
    for row in [["Praxis"], [], lines[0].split(","), *rows]:
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    clean = command("score", tmp_path / "clean.csv")
    assert [site["result"] for site in clean["sites"][2:]] == ["positive", "negative"]
    assert [command("score", path) for path in tmp_path.iterdir()] == [clean] * 5
