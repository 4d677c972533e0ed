import csv
import io

import numpy as np
import pytest
from PIL import Image, ImageFilter

from edge.practice import PHOTO
from edge.records import review
from mobile_app.tools import visit
from mobile_app.tools.robot import Finger
from train.simulate.scene import Prick, strip_sites_mm

IDENTIFIERS = ("Example Patient", "Born 2014-02-03 · No. 0012345")


def identified(nurse):
    return set(IDENTIFIERS) <= {
        getattr(widget, "text", "") for widget in nurse.app.shell.bar.walk(restrict=True)
    }


def circle_px(taken, index, across_mm):
    """A circle on the curved skin, as the photo shows it."""
    turns = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    around_mm = across_mm / 2 * np.column_stack([np.cos(turns), np.sin(turns)])
    return taken.px(*(around_mm + strip_sites_mm(taken.scene.papers[0])[index]))


@pytest.fixture(scope="module")
def arms(shoot_strip):
    return shoot_strip({1: 6, 4: 9}), shoot_strip({5: 8}, number=2, seed=2)


def test_two_arms_from_the_pricks_to_the_saved_report(nurse, arms, tmp_path):
    nurse.tap("New prick test", "Example Patient", "europe-inhalant", "Panel", "16  dog", "Skip this site")
    assert nurse.sees("16  dog\nSKIPPED") and identified(nurse)
    nurse.tap("Done", "Medicines", "ketotifen", "Done", "Start left arm")
    nurse.wait(minutes=3)
    nurse.tap("Start right arm")
    nurse.wait(minutes=12.2)
    assert nurse.sees("Time to read: Left arm") and nurse.sees("Right arm: 2:48 to go")

    nurse.photograph(arms[0].path)
    assert {"Tag seen", "Sharp"} <= set(nurse.live)
    assert nurse.sees("10 sites read") and nurse.sees("Still to photograph: strip 2") and identified(nurse)
    nurse.wait(minutes=3)
    nurse.photograph(arms[1].path, "Next photo")
    assert not nurse.sees("Time to read") and not nurse.sees("too early")
    nurse.tap("Review")
    allergens = {site.allergen for site in nurse.test.panel.sites}
    assert set([text for text in nurse.texts() if text in allergens][-20:][:2]) == {"histamine", "saline"}
    assert nurse.site("birch").longest_mm == pytest.approx(9, abs=1.5)
    assert not nurse.target("Sign")

    nurse.tap("cat", "Type size")
    nurse.keys("2.5")
    assert identified(nurse)
    nurse.tap("Save")
    assert nurse.sees("2.5 mm") and nurse.sees("Negative")
    nurse.tap("Undo")
    assert nurse.sees("Positive")
    nurse.tap("List", "birch", "Redraw")
    nurse.stroke(*circle_px(arms[0], 3, 12))
    assert nurse.site("birch").longest_mm == pytest.approx(12, abs=0.5)

    visit.settle_sites(nurse)
    nurse.tap("Sign")
    assert nurse.sees("ketotifen") and not nurse.target("Sign")
    nurse.tap("Cancel")
    visit.sign(nurse)
    assert nurse.test.signature.by == "Example Signer" and identified(nurse)
    assert [timer.side for timer in nurse.test.timers] == ["left", "right"]

    (out := tmp_path / "out").mkdir()
    nurse.app.device.places = lambda: [out]
    for button in [one for one in nurse.widgets() if getattr(one, "text", "") == "Save"]:
        nurse.tap_widget(button)
        nurse.tap("Use this folder", "OK")
    saved = {path.name.split("-")[-1]: path for path in out.iterdir()}
    assert saved.keys() == {"report.pdf", "patient.pdf", "results.csv", "fhir.json"}
    assert not any("xample" in path.name for path in saved.values())
    rows = csv.DictReader(io.StringIO(saved["results.csv"].read_text("utf-8-sig")))
    results = {row["allergen"]: row["result"] for row in rows}
    assert {name for name, result in results.items() if result == "positive"} == {"histamine", "birch", "cat"}
    assert results["dog"] != "negative"
    for button in [one for one in nurse.widgets() if getattr(one, "text", "") == "View"][3:]:
        nurse.tap_widget(button)
    assert nurse.sees('"resourceType": "Bundle"') and identified(nurse)


def test_a_bad_photo_is_told_at_once_and_replaced_by_its_retake(nurse, tmp_path):
    Image.open(PHOTO).filter(ImageFilter.GaussianBlur(40)).save(smear := tmp_path / "smear.jpg")
    Image.open(PHOTO).crop((0, 0, 1150, 1300)).save(half := tmp_path / "half.jpg", quality=95)
    nurse.prick()
    nurse.photograph(smear)
    assert "No tag" in nurse.live
    assert nurse.sees("This photo can't be read") and nurse.sees("No tag was found") and not nurse.sees("--")
    assert not nurse.target("Review")

    nurse.photograph(half, "Retake")
    assert nurse.sees("can't be read") and nurse.sees("outside the photo")
    nurse.tap("Review", "sesame")
    assert nurse.sees("Not read") and not nurse.sees("Negative") and nurse.site("sesame").result is None

    nurse.tap("Tools", "Retake or remove")
    nurse.photograph(PHOTO, "Retake")
    assert nurse.sees("10 sites read") and len(nurse.test.captures) == 1


@pytest.mark.parametrize(("minutes", "words"), [(5, "too early"), (40, "too late")])
def test_a_photo_at_the_wrong_time_is_flagged(nurse, minutes, words):
    nurse.prick(minutes=minutes)
    nurse.photograph(PHOTO)
    assert nurse.sees("Check this photo") and nurse.sees(words)


def test_a_restart_loses_neither_the_timer_nor_a_correction(nurse, tmp_path):
    nurse.prick(minutes=5)
    nurse.killed(tmp_path / "second")
    assert nurse.sees("Left arm: 10:00 to go")
    nurse.wait(minutes=10.1)
    assert nurse.sees("Locked") and nurse.sees("Time to read: Left arm") and nurse.app.chime.sound.length > 1
    nurse.tap("Silence")
    nurse.unlock()
    assert nurse.sees("Left arm: read now, 15 min") and not nurse.sees("Time to read")

    nurse.tap("Example Patient")
    nurse.photograph(PHOTO)
    nurse.tap("Review", "wheat", "Type size", "7", "Save")
    before = nurse.test
    nurse.killed(tmp_path / "third")
    nurse.unlock()
    nurse.tap("Example Patient")
    assert nurse.test == before and nurse.sees("7.0 mm") and nurse.view.photo
    visit.settle_sites(nurse)
    visit.sign(nurse)
    assert nurse.site("wheat").result == "positive"
    for file in (path for path in (tmp_path / "third").rglob("*") if path.is_file()):
        assert not any(
            secret in file.read_bytes() for secret in (b"Example", b"0012345", PHOTO.read_bytes()[-999:-9])
        )


def test_a_test_typed_with_no_camera_and_then_amended(nurse):
    nurse.prick()
    nurse.tap("Type sizes", "Type 10 sizes", "Save")
    assert nurse.sees("not a number")
    nurse.tap("OK", "6", "At right angles", "5", "Save", "Flat", "9", "9", "9", "Save")
    assert nurse.sees("not a wheal's size")
    nurse.tap("OK", "⌫", "⌫", "⌫")
    for key in "4,5":
        nurse.press(ord(key), key)
    nurse.press(13)
    nurse.tap("Cancel")
    assert [site.longest_mm for site in nurse.test.reading.sites[:4]] == [6, 0, 4.5, None]
    assert nurse.target("Type 7 sizes") and not nurse.target("Sign")
    nurse.tap("cod", "Not tested", "List", "The rest are flat", "All are flat")
    assert (nurse.site("cod").result, nurse.site("soy").result) == (None, "negative")
    visit.sign(nurse)

    nurse.tap("Amend")
    nurse.type("Reason for the amendment", "Misread")
    nurse.tap("Amend", "egg white", "Remove", "List")
    visit.sign(nurse)
    versions = nurse.app.clinic.store.versions(nurse.test.id)
    assert [one.reading.sites[2].result for one in versions] == ["positive", "negative"]


def test_a_missed_wheal_is_tapped_and_stays_flagged_until_accepted(nurse):
    nurse.prick()
    nurse.photograph(PHOTO)
    nurse.tap("Review")
    seen = nurse.site("peanut")
    nurse.stroke(seen.at_px)
    nurse.tap("Remove", "Tools", "Outline a missed wheal")
    assert nurse.site("peanut").state == "flat"
    nurse.stroke(seen.at_px)
    assert nurse.site("peanut").longest_mm == pytest.approx(seen.longest_mm, abs=1.5)
    assert 3 in review.unsettled(nurse.test)
    nurse.tap("Accept")
    assert 3 not in review.unsettled(nurse.test)

    nurse.tap("Tools", "Measure pen outlines")
    assert nurse.test.reading.method == "pen" and nurse.sees("pen outlines")


def test_a_photo_with_no_tag_takes_a_ruler_and_dragged_corners(nurse, shoot):
    places_mm = [(25 * row - 50, across) for across in (16, -16) for row in range(5)]
    taken = shoot([Prick(at, {0: 6, 3: 9}.get(index, 0)) for index, at in enumerate(places_mm)])
    nurse.prick()
    nurse.tap("Take photo")
    nurse.choose_file("Choose a photo", taken.path)
    assert nurse.sees("When was it taken?")
    nurse.type("Time", f"{nurse.now():%H:%M}")
    nurse.type("Date", f"{nurse.now():%Y-%m-%d}")
    nurse.tap("Save", "Scale")
    for point_px in taken.px((-40, 0), (40, 0)):
        nurse.stroke(point_px)
    nurse.tap("Enter the distance", "8", "0", "Save", "Corners")
    *good, last = taken.px(*(places_mm[index] for index in (0, 5, 9, 4)))
    astray = last[0] - 150, last[1] + 100
    for point_px in (*good, astray):
        nurse.stroke(point_px)
    nurse.stroke(astray, last)
    nurse.tap("Apply")
    assert nurse.test.captures[0].marked[0].corners_px[3] == pytest.approx(last, abs=4)
    assert nurse.site("peanut").longest_mm == pytest.approx(9, abs=1.5)
    assert nurse.site("cod").state == "flat"


def test_corners_start_where_the_strip_put_them(nurse):
    nurse.prick()
    nurse.photograph(PHOTO)
    before = [site.state for site in nurse.test.reading.sites]
    nurse.tap("Review", "Tools", "Move the corner sites")
    assert nurse.view.handles[1, 1] == nurse.site("histamine").at_px
    assert nurse.view.handles[5, 2] == nurse.site("saline").at_px
    nurse.tap("Apply")
    assert nurse.test.captures[0].marked and [site.state for site in nurse.test.reading.sites] == before


def test_the_photo_zooms_by_key_and_by_pinch(nurse):
    nurse.prick()
    nurse.photograph(PHOTO)
    view, whole = nurse.view, nurse.view.scale
    nurse.tap("+")
    assert view.scale == pytest.approx(1.6 * whole)
    x, y = view.to_window(*view.middle)
    one, other = Finger((x, y)), Finger((x + 40, y))
    other.slide((x + 80, y))
    one.lift(), other.lift()
    assert view.scale == pytest.approx(3.2 * whole, rel=0.02)
