import json
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pypdfium2
import pytest
from PIL import Image

from edge.imaging import photo
from edge.imaging.locate import locate_skin
from edge.imaging.markers import find_markers
from edge.imaging.paper import Strip
from edge.imaging.photo import Photo
from edge.imaging.skin import Setup
from edge.practice import PHOTO


def test_the_demo_reads_a_whole_panel_from_the_strip(skinread, tmp_path):
    ran = skinread("demo", "--out", tmp_path)
    assert (ran.status, ran.err) == (0, "")
    assert "simulated" in ran.out.splitlines()[0]
    assert str(tmp_path / "overlay.jpg") in ran.out
    reading = json.loads((tmp_path / "reading.json").read_text())
    positives = [site["allergen"] for site in reading["sites"] if site["result"] == "positive"]
    assert positives == ["histamine", "egg white", "peanut", "hazelnut"]
    assert reading["controls"]["valid"]
    assert "unreadable" not in {site["state"] for site in reading["sites"]}


def test_a_reading_needs_no_training_package_and_prints_only_json():
    code = (
        "import sys; from edge.cli import main; status = main(sys.argv[1:]); "
        "assert not {'tensorflow', 'keras', 'scipy', 'sklearn', 'train'} & set(sys.modules); sys.exit(status)"
    )
    done = subprocess.run(
        [sys.executable, "-c", code, "prick", PHOTO, "--panel", "common-foods", "--json"],
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr, done.stdout.count("\n")) == (0, "", 1)
    reading = json.loads(done.stdout)
    assert reading["schema"] == 1
    assert {"outline_px", "longest_mm", "perpendicular_mm", "mean_mm", "area_mm2"} <= reading["wheals"][
        0
    ].keys()
    assert {"allergen", "state", "longest_mm", "result", "review"} <= reading["sites"][0].keys()


@pytest.mark.parametrize("options", [[], ["--one-test"]])
def test_each_photo_is_decoded_once_for_its_reading_and_its_reports(skinread, tmp_path, monkeypatch, options):
    decode, sizes = photo._decode, []
    monkeypatch.setattr(photo, "_decode", lambda *args: sizes.append(args[1]) or decode(*args))
    photos = [PHOTO, shutil.copy(PHOTO, tmp_path / "other.jpg")]
    assert skinread("prick", *photos, *options, "--out", tmp_path / "out").status == 0
    assert sizes == [photo.WORKING_PX] * 2


def test_a_refusal_is_not_lost_while_another_thread_silences_a_library():
    code = (
        "import threading, time; from edge.cli.output import refuse; from edge.quiet import quiet\n"
        "inside = threading.Event()\n"
        "def decode():\n"
        "    with quiet(): inside.set(); time.sleep(0.2)\n"
        "threading.Thread(target=decode).start(); inside.wait(); refuse(ValueError('no panel'))"
    )
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
        == "skinread: no panel\n"
    )


def test_a_bad_photo_does_not_stop_a_batch_and_no_result_is_overwritten(skinread, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "bad.jpg").write_text("not a photo")
    photos = [PHOTO, tmp_path / "bad.jpg", shutil.copy(PHOTO, tmp_path / "other")]
    for _ in range(2):
        ran = skinread("prick", *photos, "--json", "--out", tmp_path / "out")
    assert ran.status == 2
    assert [(one["file"], "error" in one) for one in ran.objects] == list(
        zip(map(str, photos), (False, True, False), strict=True)
    )
    assert len(list(tmp_path.glob("out*/*/overlay.jpg"))) == 4


def test_a_batchs_folders_say_whose_photo_they_hold(skinread, tmp_path):
    for patient in "ab":
        (tmp_path / patient).mkdir()
    photos = [shutil.copy(PHOTO, tmp_path / patient / "arm.jpg") for patient in "ba"]
    assert skinread("prick", *photos, "--out", tmp_path / "out").status == 0
    for patient in "ab":
        reading = json.loads((tmp_path / "out" / f"{patient}-arm" / "reading.json").read_bytes())
        assert reading["file"] == str(tmp_path / patient / "arm.jpg")


def test_a_batch_on_several_cores_keeps_its_order_and_its_results(skinread, tmp_path):
    photos = [PHOTO] * 3 + [tmp_path / "absent.jpg"] + [PHOTO] * 5
    ran = skinread("prick", *photos, "--json", "--threads", 2, "--panel", "common-foods")
    assert ran.refused("absent.jpg")
    assert ["error" in one for one in ran.objects] == [photo != PHOTO for photo in photos]
    assert ran.objects[-1:] == skinread("prick", PHOTO, "--json", "--panel", "common-foods").objects


def test_one_test_gives_one_object(skinread):
    (reading,) = skinread("prick", PHOTO, PHOTO, "--one-test", "--panel", "common-foods", "--json").objects
    assert (len(reading["photos"]), len(reading["sites"])) == (2, 10)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "--mm-per-px"),
        (["--mm-per-px", "2"], "0.005 to 1"),
        (["--mm-per-px", "0,1"], "--mm-per-px"),
        (["--model", "nowhere"], "no model nowhere"),
        (["--runtime", "cuda"], "no runtime"),
        (["--threads", "0"], "threads"),
        (["--panel", "nowhere"], "nowhere"),
        (["--mm-per-px", "0.1", "--corners", "1,1", "2,2", "3,3", "4,4"], "--panel"),
        (["--corners", "1,1", "2", "3,3", "4,4"], "x,y"),
    ],
)
def test_a_refusal_is_one_line_with_the_remedy(skinread, tmp_path, options, words):
    Image.new("RGB", (400, 300), (210, 160, 130)).save(tmp_path / "skin.jpg")
    ran = skinread("prick", tmp_path / "skin.jpg", *options)
    assert ran.refused(words), ran
    assert ran.out == ""


def test_a_command_whose_extra_is_missing_says_which(skinread, monkeypatch, tmp_path):
    monkeypatch.delitem(sys.modules, "export.wheal.bundle", raising=False)
    monkeypatch.setitem(sys.modules, "export.wheal.convert", None)
    assert skinread("export", tmp_path, "--out", tmp_path).refused(".[train]")


@pytest.mark.parametrize(("paper", "width_mm"), [("a4", 210), ("letter", 215.9)])
def test_the_printed_sheet_is_read_back_at_its_true_scale(skinread, tmp_path, paper, width_mm):
    assert skinread("tag", "--paper", paper, "--out", tmp_path / "tags.pdf").status == 0
    px_per_mm = 8
    rgb = np.array(
        pypdfium2.PdfDocument(tmp_path / "tags.pdf")[0].render(px_per_mm * 25.4 / 72).to_pil().convert("RGB")
    )
    assert rgb.shape[1] / px_per_mm == pytest.approx(width_mm, abs=0.2)

    ink = rgb[..., 0] < 128
    for lines in (ink, ink.T):
        unbroken = cv2.morphologyEx(lines.astype(np.uint8), cv2.MORPH_OPEN, np.ones((1, 99 * px_per_mm + 1)))
        assert unbroken.sum(axis=1).max() / px_per_mm == pytest.approx(150, abs=0.4)

    one_tag = rgb[235 * px_per_mm :, : 62 * px_per_mm]
    (tag,) = locate_skin(Photo(one_tag, one_tag.shape[1::-1]), Setup(body_site="back"))
    assert tag.surface.px_per_mm(np.zeros(2)) == pytest.approx((8, 8), rel=0.008)

    strips = Photo(rgb[: 235 * px_per_mm], (rgb.shape[1], 235 * px_per_mm))
    found = {sighting.paper: sighting for sighting in find_markers(strips, strips, 1.0)}
    assert found.keys() == {Strip(number, child) for number in range(1, 5) for child in (False, True)}
    for strip, sighting in found.items():
        first, down, across = sighting.roughly_px(
            np.array([strip.site_mm(*at) for at in ((1, 1), (5, 1), (1, 2))])
        )
        assert not sighting.mirrored
        assert (down - first) / px_per_mm == pytest.approx([0, 4 * strip.pitch_mm], abs=0.3)
        assert (across - first) / px_per_mm == pytest.approx([2 * strip.site_offset_mm, 0], abs=0.6)


def test_the_sheet_does_not_overwrite_another_file(skinread, tmp_path):
    (tmp_path / "tags.pdf").write_text("mine")
    assert skinread("tag", "--out", tmp_path / "tags.pdf", "--json").objects == [
        {"file": str(tmp_path / "tags-2.pdf")}
    ]
    assert (tmp_path / "tags.pdf").read_text() == "mine"
