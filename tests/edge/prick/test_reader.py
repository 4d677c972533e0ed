"""Whole photos. The tests on silent errors follow the harms that a clinic would suffer."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from benchmarks.accuracy.trial import planted
from edge import PrickReader, SkinreadError, load_panel
from edge.imaging.paper import Strip, Tag
from edge.imaging.visibility import Visibility
from edge.panels import Panel, PanelSite
from edge.prick.flare import Redness
from train.simulate import marks, scene
from train.simulate.camera import Laid
from train.simulate.scene import Prick, strip_sites_mm

FOODS, INHALANTS = load_panel("common-foods"), load_panel("europe-inhalant")
SIZES_MM = {1: 7, 4: 9, 7: 6}


def measured(reading):
    return {
        number: site.longest_mm
        for number, site in enumerate(reading.sites, 1)
        if site.state == "measured" and site.longest_mm >= 3
    }


def codes(reading):
    return {warning.code for warning in reading.warnings}


@pytest.fixture(scope="module")
def arm(shoot_strip):
    return shoot_strip(SIZES_MM, tilt=12, roll=8)


def test_a_wheal_after_blank_sites_goes_to_its_own_allergen(reader, arm):
    reading = reader.read(arm.path, FOODS)
    assert measured(reading) == pytest.approx(SIZES_MM, abs=1.2)
    egg, peanut = reading.sites[2:4]
    assert (egg.allergen, egg.state, egg.longest_mm, egg.result) == ("egg white", "flat", 0, "negative")
    assert (peanut.allergen, peanut.result, peanut.histamine_index_area > 1) == ("peanut", "positive", True)
    assert peanut.longest_interval_mm[0] < 9 < peanut.longest_interval_mm[1]
    assert reading.controls.valid
    assert not reading.warnings


def test_a_flat_food_asks_to_be_felt_and_a_flat_inhalant_does_not(reader, arm):
    assert "food" in reader.read(arm.path, FOODS).sites[8].reasons
    assert (
        reader.read(arm.path, Panel("as inhalants", tuple(replace(s, food=False) for s in FOODS.sites)))
        .sites[8]
        .review
        is False
    )


def test_flat_sites_on_dark_skin_ask_to_be_felt(reader, shoot_strip):
    reading = reader.read(shoot_strip({1: 7}, skin_group="dark").path, INHALANTS)
    assert all("dark-skin" in site.reasons for site in reading.sites[1:10])


@pytest.mark.parametrize("orientation", range(1, 9))
def test_no_turn_or_mirror_swaps_columns_or_ends(reader, arm, tmp_path, orientation):
    with Image.open(arm.path) as image:
        exif = image.getexif()
        exif[ExifTags.Base.Orientation] = orientation
        image.save(tmp_path / "a.jpg", exif=exif, quality=95)
    reading = reader.read(tmp_path / "a.jpg", FOODS)
    assert measured(reading) == pytest.approx(SIZES_MM, abs=1.2)
    assert ("mirrored" in codes(reading)) == (orientation in (2, 4, 5, 7))


def test_a_childs_strip_with_half_of_its_markers_covered_gives_a_full_result(reader, shoot_strip):
    reading = reader.read(
        shoot_strip(SIZES_MM, child=True, gauze_mm=[(-50, 0), (10, 0), (50, 0)], distance_mm=140).path, FOODS
    )
    assert measured(reading) == pytest.approx(SIZES_MM, abs=1.0)
    assert "tag-partly-hidden" in codes(reading)


def test_a_column_pricked_one_row_out_is_flagged_whole(reader, shoot_strip):
    taken = shoot_strip({1: 7, 3: 6, 5: 7}, moved_mm=dict.fromkeys(range(1, 6), (25, 0)), distance_mm=190)
    reading = reader.read(taken.path, FOODS)
    assert [("grid-shifted" in site.reasons) for site in reading.sites] == [True] * 5 + [False] * 5
    (stray,) = [warning for warning in reading.warnings if warning.code == "stray-wheal"]
    assert stray.message.endswith("is tied to no result. Check the overlay.")


def test_a_flare_beyond_the_last_row_flags_its_column(reader, shoot_strip, monkeypatch):
    add_wheal = scene.add_wheal
    monkeypatch.setattr(scene, "add_wheal", lambda *args: args[2][0, 0] < 60 and add_wheal(*args))
    taken = shoot_strip({1: 7, 5: 7}, moved_mm=dict.fromkeys(range(1, 6), (25, 0)), distance_mm=190)
    assert all("grid-shifted" in site.reasons for site in reader.read(taken.path, FOODS).sites[:5])


def test_an_unsure_wheal_between_two_sites_has_both_felt(reader, shoot_strip, monkeypatch):
    run = reader.method.network.run
    monkeypatch.setattr(reader.method.network, "run", lambda tile: np.minimum(run(tile), 0))
    taken = shoot_strip({3: 4}, moved_mm={3: (12.5, 0)}, seed=2)
    sites = reader.read(taken.path, INHALANTS).sites[:10]
    assert {site.state for site in sites} == {"flat"}
    assert [number for number, site in enumerate(sites, 1) if "faint" in site.reasons] == [3, 4]


@pytest.mark.parametrize(
    ("redness", "detail", "reason"),
    [(0.08, 0.78, "no-edge"), (-0.25, 0.95, "covered")],
    ids=["a smudge over a small wheal", "gauze on pale skin"],
)
def test_what_nearly_passes_for_skin_is_unreadable(reader, shoot_strip, monkeypatch, redness, detail, reason):
    monkeypatch.setattr(Redness, "at", lambda *_: redness)
    monkeypatch.setattr(Visibility, "detail_at", lambda *_: detail)
    site = reader.read(shoot_strip({}).path, FOODS).sites[2]
    assert (site.state, site.reasons) == ("unreadable", (reason,))


@pytest.mark.parametrize(
    ("hidden", "reason"),
    [("blur", "blur"), ("dark", "dark"), ("glare", "glare"), ("gauze", "covered"), ("finger", "covered")],
)
def test_a_hidden_site_is_unreadable_and_never_negative(reader, shoot_strip, hidden, reason):
    reading = reader.read(shoot_strip(SIZES_MM, hidden={4: hidden}).path, FOODS)
    site = reading.sites[3]
    assert (site.state, site.longest_mm, site.result, site.review, site.reasons) == (
        "unreadable",
        None,
        None,
        True,
        (reason,),
    )
    assert reason in codes(reading)
    assert reading.sites[0].state == "measured"


@pytest.mark.parametrize(
    ("shot", "unreadable", "code"),
    [
        ({"aim_mm": (75, 0)}, [1, 2, 6, 7], "out-of-frame"),
        ({"tilt": 42, "tilt_towards": 90}, [6, 7, 8, 9, 10], "tilt"),
    ],
)
def test_sites_that_the_camera_cannot_face_are_unreadable(reader, shoot_strip, shot, unreadable, code):
    reading = reader.read(shoot_strip(SIZES_MM, **shot).path, FOODS)
    assert [
        number for number, site in enumerate(reading.sites, 1) if site.state == "unreadable"
    ] == unreadable
    assert code in codes(reading)


@pytest.mark.parametrize(
    ("spoil", "code"),
    [
        (lambda bgr: cv2.GaussianBlur(bgr, (0, 0), 3.2), "blur"),
        (lambda bgr: bgr // 5, "dark"),
        (lambda bgr: cv2.convertScaleAbs(bgr, alpha=1.6), "overexposed"),
        (lambda bgr: cv2.resize(bgr, None, fx=0.45, fy=0.45, interpolation=cv2.INTER_AREA), "low-resolution"),
    ],
)
def test_a_poor_photo_is_measured_with_advice(reader, arm, tmp_path, spoil, code):
    cv2.imwrite(str(tmp_path / "a.png"), spoil(cv2.imread(str(arm.path))))
    (warning,) = [warning for warning in reader.read(tmp_path / "a.png").warnings if warning.code == code]
    assert "retake" in warning.message.lower()


@pytest.mark.parametrize(("child", "distance_mm"), [(False, 165), (True, 140)])
def test_a_photo_blurred_all_over_has_no_flat_site(reader, shoot_strip, tmp_path, child, distance_mm):
    taken = shoot_strip(SIZES_MM, child=child, distance_mm=distance_mm)
    blur_px = 0.6 * taken.scene.shot.surface.px_per_mm(np.zeros(2))[0]
    cv2.imwrite(str(tmp_path / "a.png"), cv2.GaussianBlur(cv2.imread(str(taken.path)), (0, 0), blur_px))
    assert {site.state for site in reader.read(tmp_path / "a.png", FOODS).sites} == {"unreadable"}


def test_with_every_site_flat_nothing_is_negative(reader, shoot_strip):
    reading = reader.read(shoot_strip({}).path, FOODS)
    assert {site.result for site in reading.sites} == {"invalid"}


def test_drops_blood_moles_and_ink_are_not_wheals(reader, shoot_strip, monkeypatch):
    def add_marks(rng, canvas, described, outlines):
        for index, prick in enumerate(described.pricks):
            (marks.add_drop, marks.add_blood, marks.add_mole, marks.add_puncture, marks.add_imprint)[
                index % 5
            ](rng, canvas, np.array(prick.at_mm))

    monkeypatch.setattr(scene, "_add_reactions", add_marks)
    assert measured(reader.read(shoot_strip({}, ink="blue").path, FOODS)) == {}


def test_a_3_mm_wheal_in_a_20_mm_flare_is_3_mm(reader, shoot_strip, monkeypatch):
    add_flare = scene.add_flare
    monkeypatch.setattr(
        scene,
        "add_flare",
        lambda rng, canvas, at, *_: at[0] == 0 < at[1] and add_flare(rng, canvas, at, 10, 0.45),
    )
    site = reader.read(shoot_strip({3: 3}).path, FOODS).sites[2]
    assert site.longest_mm == pytest.approx(3, abs=0.8)
    assert site.flare_mm == pytest.approx(20, abs=6)
    assert "near-threshold" in site.reasons


def test_two_arms_are_one_test_with_shared_controls(reader, arm, shoot_strip):
    other = shoot_strip({3: 8}, number=2, roll=180)
    reading = reader.read([other.path, arm.path], INHALANTS)
    assert measured(reading) == pytest.approx(SIZES_MM | {13: 8}, abs=1.2)
    assert [site.photo for site in reading.sites] == [1] * 10 + [0] * 10
    assert reading.sites[12].result == "positive"
    assert [wheal.number for wheal in reading.wheals] == list(range(1, len(reading.wheals) + 1))

    alone = reader.read(other.path, INHALANTS)
    assert {site.state for site in alone.sites[:10]} == {"unreadable"}
    assert "negative" not in {site.result for site in alone.sites}
    assert "sites-not-located" in codes(alone)


def test_two_strips_are_not_both_read_as_a_panel_that_names_none(reader, arm, shoot_strip):
    unnamed, other = replace(FOODS, names_strips=False), shoot_strip({1: 7}, number=2)
    assert reader.read(other.path, unnamed).sites[0].state == "measured"
    with pytest.raises(SkinreadError, match="different strips"):
        reader.read([arm.path, other.path], unnamed)


def test_photos_of_one_strip_that_disagree_ask_for_review(reader, arm, shoot_strip):
    reading = reader.read([arm.path, shoot_strip({1: 7, 7: 6}).path], FOODS)
    assert [number for number, site in enumerate(reading.sites, 1) if "photos-disagree" in site.reasons] == [
        4
    ]


def test_strips_side_by_side_on_a_back_each_keep_their_own_wheals(reader, shoot):
    strips = [Laid(Strip(1), (0, 27)), Laid(Strip(2), (0, -27))]
    sites_mm = [at for laid in strips for at in strip_sites_mm(laid)]
    taken = shoot([Prick(sites_mm[site - 1], 7) for site in (1, 8, 12)], strips, seed=2)
    reading = reader.read(taken.path, INHALANTS, body_site="back")
    assert measured(reading) == pytest.approx({1: 7, 8: 7, 12: 7}, abs=1.2)
    assert len([wheal for wheal in reading.wheals if wheal.longest_mm >= 3]) == 3


THREE = Panel("three", tuple(PanelSite(f"allergen {n}", 3, 1, n) for n in (1, 2, 3)), names_strips=True)


@pytest.fixture(scope="module")
def back(shoot):
    strips = [Laid(Strip(number), (0, v_mm)) for number, v_mm in ((1, 56), (2, 0), (3, -56))]
    pricks = [Prick(strip_sites_mm(laid)[2], size) for laid, size in zip(strips, (7, 10, 13), strict=True)]
    return shoot(pricks, strips, distance_mm=250).path


def test_three_strips_side_by_side_are_on_a_back_unless_said_otherwise(reader, back):
    unsaid, said, arms = (reader.read(back, THREE, body_site=site) for site in (None, "back", "forearm"))
    assert unsaid.sites == said.sites
    assert ["back-assumed" in codes(reading) for reading in (unsaid, said, arms)] == [True, False, False]
    assert all(scale.arm_mm for scale in arms.photos[0].scales)


def test_three_strips_in_two_lanes_could_be_on_two_arms(reader, shoot):
    places_mm = ((-64, 30), (64, 30), (0, -30))
    strips = [
        Laid(Strip(n, child=True), at, print_scale=1 + (n == 3) / 20) for n, at in enumerate(places_mm, 1)
    ]
    reading = reader.read(shoot([], strips, distance_mm=260).path, THREE)
    assert len(reading.photos[0].scales) == 3
    assert "back-assumed" not in codes(reading)


@pytest.mark.parametrize("runtime", ["litert", "opencv", "onnx"])
def test_strips_read_on_several_cores_give_what_one_core_does(back, runtime):
    alone, shared = (PrickReader(runtime=runtime, threads=threads).read(back, THREE) for threads in (1, 2))
    assert [site.longest_mm for site in shared.sites] == pytest.approx([7, 10, 13], rel=0.15)
    assert shared.sites == alone.sites


@pytest.mark.parametrize(("v_mm", "flagged"), [(-2, True), (-13, False)])
def test_the_next_strips_wheal_flags_a_site_only_if_it_could_be_from_there(reader, shoot, v_mm, flagged):
    strips = [Laid(Strip(1), (0, 27)), Laid(Strip(2), (0, -27))]
    reading = reader.read(shoot([Prick((0, v_mm), 7)], strips, seed=2).path, INHALANTS, body_site="back")
    assert ("between-sites" in reading.sites[7].reasons) == flagged
    assert measured(reading).keys() == {13}


FOUR = Panel(
    "four",
    (
        PanelSite("histamine", 1, 1),
        PanelSite("birch", 2, 1),
        PanelSite("cat", 1, 2),
        PanelSite("saline", 2, 2),
    ),
)


@pytest.fixture(scope="module")
def tagged(shoot):
    return shoot(
        [Prick((25, 13), 7), Prick((53, 15), 6)],
        [Laid(Tag(coded=False), (-15, 0))],
        roll=100,
    )


def corners(taken):
    return taken.px((25, 13), (25, -13), (50, -13), (50, 13))


def test_four_corners_place_the_sites_and_tolerate_a_misplaced_prick(reader, tagged):
    reading = reader.read(tagged.path, FOUR, corners=[corners(tagged)], body_site="back")
    assert measured(reading) == pytest.approx({1: 7, 2: 6}, abs=1.2)
    assert not {"off-site", "between-sites"} & set(reading.sites[1].reasons)


def test_an_unknown_curve_flags_the_site_that_it_could_turn_positive(reader, shoot):
    tagged = shoot([Prick((25, -13), 2.4)], [Laid(Tag(coded=False), (-15, 0))], ink="blue")
    flat, unknown = (
        reader.read(tagged.path, FOUR, corners=[corners(tagged)], body_site=site, pen=True)
        for site in ("back", None)
    )
    assert unknown.sites[2].longest_interval_mm[1] > max(3, flat.sites[2].longest_interval_mm[1] + 0.5)
    assert "near-threshold" in unknown.sites[2].reasons
    assert "curve-unknown" in codes(unknown)


def test_without_strip_or_corners_wheals_are_numbered_and_nothing_is_attributed(reader, tagged):
    reading = reader.read(tagged.path, FOUR)
    assert all(p.wheal for p in planted(tagged.rendered, reading) if p.truth.longest_mm > 3)
    assert {(site.state, site.result) for site in reading.sites} == {("unreadable", None)}


@pytest.mark.parametrize("order", [(0, 2, 1, 3), (0, 1, 3, 2), (0, 0, 0, 0)])
def test_corners_out_of_order_are_refused(reader, tagged, order):
    with pytest.raises(SkinreadError, match="order"):
        reader.read(tagged.path, FOUR, corners=[[corners(tagged)[index] for index in order]])


def test_corners_that_could_be_either_strip_are_refused(reader, tagged):
    with pytest.raises(SkinreadError, match="once for each strip"):
        reader.read(tagged.path, INHALANTS, corners=[corners(tagged)])


def test_a_panel_larger_than_the_strip_is_refused(reader, arm):
    with pytest.raises(SkinreadError, match="strip column"):
        reader.read(arm.path, Panel("long", tuple(PanelSite(f"a{row}", row, 1) for row in range(1, 8))))


def test_a_skipped_site_keeps_its_place(reader, arm):
    skipping = replace(
        FOODS, sites=tuple(replace(site, tested=site.allergen != "egg white") for site in FOODS.sites)
    )
    reading = reader.read(arm.path, skipping)
    assert (reading.sites[2].state, reading.sites[2].result, reading.sites[3].result) == (
        "not-tested",
        None,
        "positive",
    )


def test_a_given_scale_overrides_the_tag(reader, tagged):
    true = reader.read(tagged.path, body_site="back")
    halved = reader.read(tagged.path, mm_per_px=0.75 / true.photos[0].scales[0].px_per_mm)
    assert max(w.longest_mm for w in halved.wheals) == pytest.approx(
        0.75 * max(w.longest_mm for w in true.wheals), abs=0.5
    )


def test_skin_too_large_for_one_pass_has_each_wheal_once(reader, shoot):
    pricks = [Prick((u, 0), 12) for u in (-200, -30, 0, 30, 200)]
    taken = shoot(pricks, size_px=(2400, 200), distance_mm=312)
    reading = reader.read(taken.path, mm_per_px=1 / taken.scene.shot.surface.px_per_mm(np.zeros(2))[0])
    assert len([wheal for wheal in reading.wheals if wheal.longest_mm > 3]) == 5


@pytest.mark.parametrize("size_px", [(1, 1), (3, 700), (40, 30)])
@pytest.mark.parametrize("pen", [False, True])
def test_a_photo_with_a_scale_is_always_measured(reader, tmp_path, size_px, pen):
    Image.new("RGB", size_px, (210, 160, 130)).save(tmp_path / "a.png")
    assert reader.read(tmp_path / "a.png", mm_per_px=0.05, pen=pen).wheals == ()


@pytest.mark.parametrize("runtime", ["onnx", "opencv"])
def test_every_runtime_gives_the_same_millimetres(reader, arm, runtime):
    other = PrickReader(runtime=runtime).read(arm.path, FOODS)
    assert measured(other) == pytest.approx(measured(reader.read(arm.path, FOODS)), abs=0.21)
    assert other.model.runtime == runtime
