import cv2
import numpy as np
import pytest

from edge.errors import SkinreadError
from edge.imaging.locate import locate_skin, open_and_locate
from edge.imaging.paper import CODED, Strip, Tag, marker_bits, rectangle
from edge.imaging.photo import Photo, load_photo
from edge.imaging.skin import Setup
from train.simulate.camera import BLUE, GREEN, Laid

PLAIN, SKIN = Tag(coded=False), (222, 170, 140)


def located(taken, columns_px=(), **setup):
    (skin,) = locate_skin(load_photo(taken.path), Setup(**setup), columns_px)
    return skin


def worst_error(taken, skin, v_mm=12.0):
    """Of the sides of 6 mm squares at the corners of a test, as a share."""
    squares_mm = np.array([rectangle((u, v), 6) for u in (-45, 45) for v in (-v_mm, v_mm)])
    found_mm = skin.surface.to_mm(taken.scene.shot.surface.to_px(squares_mm))
    return np.abs(np.linalg.norm(found_mm - np.roll(found_mm, 1, axis=1), axis=-1) / 6 - 1).max()


@pytest.mark.parametrize(("rgb", "group"), [(GREEN, "very light"), (BLUE, "dark")])
def test_a_plain_tag_gives_subpixel_corners_and_corrects_perspective(shoot, rgb, group):
    laid = Laid(PLAIN, angle=23, plain_rgb=rgb)
    taken = shoot(papers=[laid], skin_group=group, tilt=28, tilt_towards=60, roll=200, records_focal=False)
    skin = located(taken, body_site="back")
    true_px = np.array(taken.px(*laid.on_skin(PLAIN.outline_mm)))
    apart_px = np.linalg.norm(true_px[:, None] - skin.sighting.sides.corners_px[0], axis=-1).min(axis=1)
    assert apart_px.max() < 0.7
    assert worst_error(taken, skin, 40) < 0.02
    assert (skin.curve, skin.notices) == ("flat", ())


def painted(*shapes):
    rgb = np.full((900, 1200, 3), SKIN, np.uint8)
    for polygon, colour in shapes:
        cv2.fillPoly(rgb, [np.int32(polygon)], colour)
    return Photo(cv2.GaussianBlur(rgb, (0, 0), 1), (1200, 900))


GLOVE = np.vstack([cv2.ellipse2Poly((950, 250), (120, 110), 0, 0, 360, 10)])
NOT_TAGS = {
    "sleeve": (rectangle((100, 450), (260, 1000)), (30, 160, 60)),
    "cuff of a sleeve in the corner": (rectangle((90, 90), 200), (30, 160, 60)),
    "gloved fingertip": (GLOVE, (40, 90, 210)),
    "tourniquet": (rectangle((900, 700), (330, 110)), (40, 90, 210)),
    "oblong plaster": (rectangle((900, 700), (200, 135)), (40, 90, 210)),
}


@pytest.mark.parametrize("name", NOT_TAGS)
def test_green_and_blue_things_are_not_tags(name):
    with pytest.raises(SkinreadError, match="No tag"):
        locate_skin(painted(NOT_TAGS[name]), Setup())
    (skin,) = locate_skin(painted(NOT_TAGS[name], (rectangle((600, 450), 179), (30, 170, 70))), Setup())
    assert skin.surface.px_per_mm(np.zeros(2)) == pytest.approx((6, 6), rel=0.01)


def test_two_squares_that_disagree_about_the_scale_are_refused():
    with pytest.raises(SkinreadError, match="different sizes"):
        locate_skin(
            painted((rectangle((400, 450), 180), (30, 170, 70)), (rectangle((800, 450), 120), (40, 90, 210))),
            Setup(),
        )


@pytest.mark.parametrize("hug", [0, 1])
@pytest.mark.parametrize(("paper", "angle"), [(PLAIN, 40), (Tag(coded=True), 110), (Strip(1, child=True), 1)])
def test_the_arm_is_taken_from_its_edges_whether_or_not_the_paper_bends(shoot, paper, angle, hug):
    taken = shoot(
        papers=[Laid(paper, angle=angle, hug=hug)], radius_mm=23, tilt=18, tilt_towards=20, roll=160
    )
    skin = located(taken)
    assert skin.curve == "edges"
    assert 1 / skin.surface.curvature_per_mm == pytest.approx(23, abs=0.7)
    assert worst_error(taken, skin) < 0.03


def test_a_zoomed_photo_without_its_focal_length_reads_true(shoot):
    taken = shoot(papers=[Laid(PLAIN)], radius_mm=28, focal_35mm=130, distance_mm=750, records_focal=False)
    assert worst_error(taken, located(taken)) < 0.03


@pytest.fixture(scope="module")
def close_up(shoot):
    """So close that neither edge of the arm is in the photo."""
    return shoot(papers=[Laid(PLAIN, angle=10)], radius_mm=40, size_px=(1600, 480), distance_mm=110)


def test_without_edges_or_a_body_site_the_skin_is_flat_with_a_warning(close_up):
    skin = located(close_up)
    assert (skin.curve, skin.surface.curvature_per_mm, skin.notices[0].code) == (
        "unknown",
        0,
        "curve-unknown",
    )


def test_a_bent_tag_does_not_skew_skin_that_is_measured_as_flat(close_up):
    assert worst_error(close_up, located(close_up), v_mm=0) < 0.02


def test_without_edges_the_axis_comes_from_the_sites_and_never_from_the_tag(close_up):
    columns_px = [np.array(close_up.px((-45, v), (45, v))) for v in (-12, 12)]
    assert worst_error(close_up, located(close_up, columns_px, arm_mm=2 * np.pi * 40)) < 0.02
    assert located(close_up, arm_mm=2 * np.pi * 40).curve == "unknown"


@pytest.mark.parametrize(("age_months", "radius_mm"), [(12, 21), (None, 36)])
def test_a_strip_without_edges_assumes_a_forearm_of_the_patients_age(shoot, age_months, radius_mm):
    taken = shoot(papers=[Laid(Strip(1))], radius_mm=40, size_px=(1600, 400), distance_mm=140)
    skin = located(taken, age_months=age_months)
    assert (skin.curve, skin.notices[0].code) == ("assumed", "arm-assumed")
    assert 1 / skin.surface.curvature_per_mm == pytest.approx(radius_mm)


def test_a_strip_on_skin_too_broad_for_a_forearm_is_not_wrapped_round_one(shoot):
    taken = shoot(papers=[Laid(Strip(1))], distance_mm=220)
    assert worst_error(taken, skin := located(taken)) < 0.02
    assert skin.notices[0].code == "curve-unknown"


def test_a_given_arm_size_overrides_the_edges_and_a_wild_one_is_questioned(shoot_strip):
    skin = located(shoot_strip({}), arm_mm=140)
    assert 2 * np.pi / skin.surface.curvature_per_mm == pytest.approx(140)
    assert [notice.code for notice in skin.notices] == ["arm-size-differs"]


def test_a_tag_printed_at_94_percent_misleads_until_its_size_is_given(shoot):
    taken = shoot(papers=[Laid(Tag(coded=True), print_scale=0.94)])
    assert worst_error(taken, located(taken, body_site="back")) == pytest.approx(0.064, abs=0.012)
    assert worst_error(taken, located(taken, body_site="back", tag_mm=28.2)) < 0.012


def test_a_tag_lying_on_the_couch_gives_no_scale():
    couch = (rectangle((900, 450), (600, 900)), (150, 60, 230))
    with pytest.raises(SkinreadError, match="lying on the skin"):
        locate_skin(painted(couch, (rectangle((900, 450), 160), (30, 170, 70))), Setup())


def test_the_same_strip_twice_is_refused(shoot):
    with pytest.raises(SkinreadError, match="two copies"):
        located(shoot(papers=[Laid(Strip(1), (0, -30)), Laid(Strip(1), (0, 30))]))


def test_a_distant_tag_is_read_from_the_full_size_photo(shoot):
    taken = shoot(papers=[Laid(Tag(coded=True))], size_px=(3600, 600), distance_mm=480, radius_mm=40)
    photo, _ = open_and_locate(taken.path, Setup(), 3.2)
    assert (load_photo(taken.path).reduction, photo.reduction) == (2, 1)


def test_no_marker_looks_like_another_turned_or_mirrored():
    bits = [marker_bits(number) for paper in CODED for number in paper.markers]
    views = {np.rot90(b[::flip], turns).tobytes() for b in bits for flip in (1, -1) for turns in range(4)}
    assert len(views) == 8 * len(bits) == 8 * 97


@pytest.mark.parametrize(
    "setup",
    [
        {"mm_per_px": 0.004},
        {"mm_per_px": 1.1},
        {"mm_per_px": float("nan")},
        {"tag_mm": 3},
        {"arm_mm": 23},
        {"arm_mm": 200, "body_site": "back"},
    ],
)
def test_impossible_options_are_refused(setup):
    with pytest.raises(SkinreadError):
        Setup(**setup)
