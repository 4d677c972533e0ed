import csv
from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge import PatchReader, SkinreadError, load_patch_panel
from edge.imaging.colour import to_lab
from edge.panels import Panel
from edge.patch.features import RELATIVE
from edge.patch.series import Keys
from train.patch.dataset import Request, load_dataset
from train.simulate import patch_scene
from train.simulate.patch import Course
from train.simulate.patch_scene import COOL, WARM, corners_px, photograph_back, visit_shot
from train.simulate.sensor import Sensor
from train.simulate.skin import Materials

PANEL = Panel("ten", load_patch_panel("european-baseline").sites[:10])
ALLERGIC, IRRITANT = (1, 8), 4
MATERIALS = Materials.load()


class Back:
    """One patient at 48 h in cool light, and at 72 h in warm light and in cool."""

    def __init__(self, folder):
        rng = np.random.default_rng(3)
        courses = [Course("negative", seed=n) for n in range(10)]
        courses[1], courses[8] = Course("allergic", 1.5, 110, 1), Course("allergic", 2.8, 110, 2)
        courses[IRRITANT], courses[6] = (
            Course("irritant", 0.45, 34, 4),
            Course("negative", seed=6, distractor="stain"),
        )
        self.tone = MATERIALS.tones.draw(rng, "light")
        tested = patch_scene.tested_back(rng, MATERIALS, self.tone, PANEL, courses, (260, 280))
        first, second = (visit_shot(rng, (1100, 1400), 170) for _ in range(2))
        self.corners = corners_px(PANEL, first) + corners_px(PANEL, second)
        self.pictures = [
            photograph_back(np.random.default_rng(hours), tested, hours, shot, Sensor(white_balance=light))
            for hours, shot, light in ((48, first, COOL), (72, second, WARM), (72, second, COOL))
        ]
        self.early, self.warm, self.cool = (
            picture.save(folder / f"{number}.jpg") for number, picture in enumerate(self.pictures)
        )


@pytest.fixture(scope="module")
def back(tmp_path_factory):
    return Back(tmp_path_factory.mktemp("back"))


@pytest.fixture(scope="module")
def reader():
    return PatchReader()


def high(reading):
    return tuple(n for n, site in enumerate(reading.sites) if site.result.band == "above-standard")


def scores(reading):
    return np.array([site.result.score for site in reading.sites])


def codes(reading):
    return {warning.code for warning in reading.warnings}


def test_reactions_land_on_their_allergens_with_their_trends(reader, back):
    reading = reader.read([back.early, back.warm], [48, 72], PANEL, corners=back.corners)
    assert high(reading) == ALLERGIC
    trends = {n: site.result.trend for n, site in enumerate(reading.sites) if site.result.trend != "steady"}
    assert trends == {1: "growing", 8: "growing", IRRITANT: "fading"}
    assert {(site.result.forest, site.result.probability, site.grade) for site in reading.sites} == {
        ("change", None, None)
    }
    assert not codes(reading) & {
        "hours-differ",
        "incomplete",
        "corners-disagree",
        "corners-mirrored",
        "angry-back",
    }
    backwards = reader.read([back.warm, back.early], [72, 48], PANEL, corners=back.corners[::-1])
    assert backwards.sites == reading.sites


def test_warm_and_cool_light_give_the_same_scores_and_colours(reader, back):
    warm, cool = (
        reader.read(photo, [72], PANEL, corners=back.corners[1:]) for photo in (back.warm, back.cool)
    )
    assert high(warm) == ALLERGIC
    assert {(site.result.forest, site.result.trend) for site in warm.sites} == {("single", None)}
    # JPEG's rounding of colour moves the faint irritant by 0.12. The next test holds it without JPEG.
    assert np.delete(np.abs(scores(warm) - scores(cool)), IRRITANT).max() < 0.1
    for reading in (warm, cool):
        seen = reading.sites[0].result.features
        assert [seen["a_star"], seen["b_star"]] == pytest.approx(to_lab(back.tone.rgb)[1:], abs=5)
    unchanged = reader.read([back.cool, back.warm], [48, 72], PANEL, corners=back.corners[1:])
    assert {site.result.trend for site in unchanged.sites} == {"steady"}


def test_the_lights_colour_alone_moves_no_score(reader, back, tmp_path):
    found = []
    for picture in back.pictures[1:]:
        cv2.imwrite(str(tmp_path / "lossless.png"), picture.rgb[..., ::-1])
        found.append(scores(reader.read(tmp_path / "lossless.png", [72], PANEL, corners=back.corners[1:])))
    assert found[0] == pytest.approx(found[1], abs=0.03)


def test_the_first_photos_corners_are_carried_by_the_skin_and_not_the_tag(reader, back, tmp_path):
    cv2.imwrite(str(tmp_path / "turned.png"), cv2.imread(str(back.warm))[::-1, ::-1])
    reading = reader.read([back.early, tmp_path / "turned.png"], [48, 72], PANEL, corners=back.corners[:1])
    (strip,) = reading.photos[1].strips
    assert strip.placement == "matched"
    assert np.abs(np.array([1099, 1399]) - strip.corners_px - back.corners[1]).max() < 8
    assert high(reading) == ALLERGIC


def test_a_strip_that_is_not_found_again_is_not_read(reader, back, tmp_path):
    rng = np.random.default_rng(9)
    other = patch_scene.tested_back(rng, MATERIALS, back.tone, PANEL, [Course("negative")] * 10, (260, 280))
    other.canvas.texture[:] = other.canvas.texture[::-1]
    photograph_back(rng, other, 72, visit_shot(rng, (1000, 1300), 170)).save(tmp_path / "other.jpg")
    reading = reader.read([back.early, tmp_path / "other.jpg"], [48, 72], PANEL, corners=back.corners[:1])
    assert {(site.result.state, site.result.score) for site in reading.sites} == {("unreadable", None)}
    assert "not-aligned" in codes(reading)


def test_corners_that_swap_the_allergens_are_caught(reader, back):
    first, second = back.corners
    turned = reader.read([back.early, back.warm], [48, 72], PANEL, corners=[first, second[2:] + second[:2]])
    assert all("corners-disagree" in site.reasons for site in turned.sites)
    mirrored = [second[index] for index in (1, 0, 3, 2)]
    assert "corners-mirrored" in codes(reader.read(back.warm, [72], PANEL, corners=[mirrored]))


def test_a_grid_one_row_out_is_caught(reader, back):
    top_left, top_right, bottom_right, bottom_left = corners = np.array(back.corners[1])
    two_rows = (bottom_left - top_left + bottom_right - top_right) / 4
    shorter = replace(PANEL, sites=tuple(site for site in PANEL.sites if site.row < 4))
    # The strong reaction in row 4 is left just outside.
    given = [top_left, top_right, top_right + two_rows, top_left + two_rows]
    reading = reader.read(back.warm, [72], shorter, corners=[given])
    assert "red-beyond-strip" in codes(reading)
    assert all(site.review for site in reading.sites)
    assert "red-beyond-strip" not in codes(reader.read(back.warm, [72], PANEL, corners=[corners]))


def test_a_blank_that_reacts_is_pointed_out(reader, back):
    def warned(number):
        sites = [replace(s, allergen="Blank") if n == number else s for n, s in enumerate(PANEL.sites)]
        panel = replace(PANEL, sites=tuple(sites))
        return "blank-reacts" in codes(reader.read(back.warm, [72], panel, corners=back.corners[1:]))

    assert warned(ALLERGIC[0])
    assert not warned(0)


def test_a_reaction_beside_its_chamber_asks_for_review(reader, back):
    x, y = reader.read(back.warm, [72], PANEL, corners=back.corners[1:]).sites[8].result.at_px
    assert "off-centre" in reader.read(back.warm, [72], at=[(x + 55, y)]).sites[0].reasons


@pytest.mark.parametrize(
    ("colour", "reason"), [((5, 5, 8), "dark"), ((255,) * 3, "glare"), ((200, 120, 30), "covered")]
)
def test_a_hidden_chamber_is_never_negative(reader, back, tmp_path, colour, reason):
    hidden = cv2.circle(cv2.imread(str(back.warm)), np.rint(back.corners[1][0]).astype(int), 50, colour, -1)
    cv2.imwrite(str(tmp_path / "hidden.jpg"), hidden)
    panel = replace(PANEL, sites=(*PANEL.sites[:9], replace(PANEL.sites[9], tested=False)))
    reading = reader.read([back.early, tmp_path / "hidden.jpg"], [48, 72], panel, corners=back.corners)
    first, *_, last = (site.to_json() for site in reading.sites)
    assert (first["state"], first["score"], first["band"], first["reasons"]) == (
        "unreadable",
        None,
        None,
        (reason,),
    )
    assert (last["state"], last["score"]) == ("not-tested", None)
    assert high(reading) == ALLERGIC


def test_a_chamber_outside_the_photo_is_not_read(reader, back):
    assert reader.read(back.warm, [72], at=[(5000, 300)], mm_per_px=0.15).sites[0].reasons == (
        "out-of-frame",
    )


@pytest.mark.parametrize(("hours", "code"), [([48, 96], "hours-differ"), ([24, 48], "incomplete")])
def test_other_reading_times_are_taken_with_a_warning(reader, back, hours, code):
    reading = reader.read([back.early, back.warm], hours, PANEL, corners=back.corners)
    assert code in codes(reading)
    assert high(reading) == ALLERGIC


@pytest.mark.parametrize(
    ("hours", "options", "message"),
    [
        ([72], {"at": [(1, 1)]}, "one time each"),
        ([2, 3], {"at": [(1, 1)]}, "not days"),
        ([72, 73], {"at": [(1, 1)]}, "same reading"),
        ([48, 72], {}, "Say where the chambers are"),
        ([48, 72], {"panel": PANEL}, "once for each strip"),
        ([48, 72], {"at": [(float("nan"), 1)]}, "corner"),
    ],
)
def test_unclear_requests_are_refused(reader, back, hours, options, message):
    with pytest.raises(SkinreadError, match=message):
        reader.read([back.early, back.warm], hours, **options)


def test_the_export_is_a_table_that_trains_and_scores_alike(command, back, table_of, tmp_path):
    panel = table_of(
        [{"allergen": f"=own {n}", "row": s.row, "column": s.column} for n, s in enumerate(PANEL.sites)]
    )
    corners = [word for strip in back.corners for word in ("--corners", *(f"{x},{y}" for x, y in strip))]
    out = tmp_path / "out"
    result = command(
        "patch", back.early, back.warm, "--hours", "48,72", "--panel", panel, *corners, "--out", out
    )
    assert "simulated training, not a probability" in result["model"]["meaning"]
    assert {"features.csv", "overlay.jpg", "overlay-48h.jpg", "reading.json"} <= {
        p.name for p in out.iterdir()
    }

    again = command("patch", "--table", out / "features.csv")["sites"][1::2]
    assert [s["score"] for s in again] == pytest.approx([s["score"] for s in result["sites"]], abs=0.01)
    rows = list(csv.DictReader((out / "features.csv").read_text("utf-8-sig").splitlines()))
    assert rows[0]["allergen"] == "'=own 0"
    for number, row in enumerate(rows[1::2]):
        row["grade"] = "+" if number in ALLERGIC else "-"
    dataset = load_dataset(Request(table_of(rows), Keys("grade", "patient", "site", "hours")))
    assert (dataset.selection.source, dataset.simulated) == (result["model"]["source"], False)
    assert set(dataset.single.features) <= set(RELATIVE)
    assert tuple(np.flatnonzero(dataset.change.rows.positive)) == ALLERGIC


def test_the_built_in_layouts_ask_to_be_confirmed():
    baseline, true = load_patch_panel("european-baseline"), load_patch_panel("TRUE-test")
    assert (len(baseline.sites), baseline.sites[6].allergen, baseline.sites[-1].strip) == (
        32,
        "nickel sulfate",
        4,
    )
    assert (len(true.sites), true.sites[8].allergen, true.sites[12].strip) == (36, "blank", 2)
    assert "Confirm" in baseline.confirm
    assert "24-position" in true.confirm
