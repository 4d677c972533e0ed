import cv2
import numpy as np
import pytest
from PIL import Image

from edge import PatchReader, SkinreadError
from edge.imaging.locate import locate_skin
from edge.imaging.photo import load_photo
from edge.imaging.skin import Setup
from edge.panels import Panel, PanelSite
from edge.reports.patch_text import format_reading
from tests.edge.drawn_photos import BLUE, BLUE_INK, BROWN, DARK, FAIR, GREEN, Drawing, Shot

RINGS_MM = {(-10, -14): (3, 3), (15, -14): (10, 6), (40, 14): (3, 5), (65, 14): (12, 12)}


@pytest.mark.parametrize(
    ("skin", "tag", "ink", "shot"),
    [
        (FAIR, (0, 255, 0), (0, 0, 255), Shot(turn_degrees=(25, 15, 20))),
        (DARK, BLUE, (20, 20, 20), Shot()),
        (BROWN, GREEN, (190, 25, 35), Shot(radius_mm=22, turn_degrees=(10, 15, 30))),
    ],
)
def test_hard_edged_rings_read_true_on_a_plane_and_on_a_thin_arm(reader, tmp_path, skin, tag, ink, shot):
    drawing = Drawing(skin)
    drawing.tag((-45, 0), tag)
    for at_mm, size_mm in RINGS_MM.items():
        drawing.ring(np.multiply(at_mm, (1, 0.6)), size_mm, ink)
    wheals = reader.read(shot.take(drawing, tmp_path / "arm.jpg"), pen=True).wheals
    assert np.array(sorted((w.longest_mm, w.perpendicular_mm) for w in wheals)) == pytest.approx(
        np.array([(3, 3), (5, 3), (10, 6), (12, 12)]), abs=0.3
    )


@pytest.mark.parametrize(("height_px", "weight"), [(60, 8), (80, 1), (100, 1), (100, 10)])
def test_printed_digits_are_no_rings_and_a_2_mm_ring_is_one(reader, tmp_path, height_px, weight):
    drawing = Drawing()
    drawing.tag((-55, 0))
    drawing.ring((0, -20), (2, 2))
    size = cv2.getFontScaleFromHeight(0, height_px, weight)
    for index, text in enumerate(("4", "6", "8", "9", "10", "20")):
        cv2.putText(drawing.rgb, text, (1500 + 350 * index, 1400), 0, size, BLUE_INK, weight)
    wheals = reader.read(Shot().take(drawing, tmp_path / "digits.jpg"), pen=True).wheals
    assert [wheal.longest_mm for wheal in wheals] == pytest.approx([2], abs=0.2)


@pytest.mark.parametrize(
    ("at_mm", "own_shadow_mm", "shade_above_px"),
    [((-80.5, 0), 0, 0), ((-55, 0), 0.8, 0), ((-55, 0), 2, 0), ((-55, 0), 0, 485), ((-55, 0), 0, 500)],
    ids=["at the frame's edge", "thin shadow", "wide shadow", "shade 1 mm inside", "shade 3 mm inside"],
)
def test_a_shadow_or_the_frame_beside_a_tag_leaves_the_scale(tmp_path, at_mm, own_shadow_mm, shade_above_px):
    drawing, shot = Drawing(), Shot()
    drawing.tag(np.add(at_mm, own_shadow_mm), tuple(0.6 * level for level in FAIR))
    drawing.tag(at_mm)
    path = shot.take(drawing, tmp_path / "tag.jpg", lambda _, y: np.where(y < shade_above_px, 0.55, 1))
    (skin,) = locate_skin(load_photo(path), Setup(body_site="back"))
    ends_mm = skin.surface.to_mm(np.array([shot.px((30, 0)), shot.px((40, 0))]))
    assert np.linalg.norm(ends_mm[1] - ends_mm[0]) == pytest.approx(10, rel=0.015)


def test_two_strips_on_one_photo_keep_their_allergens_and_swapped_axes_are_refused(reader, tmp_path):
    def site_mm(strip, row, column):
        return -45 + 72 * (strip - 1) + 22 * (row - 1), 28 * column - 42

    sites = [PanelSite(f"{s}/{c}/{r}", r, c, s) for s in (1, 2) for c in (1, 2) for r in (1, 2, 3)]
    sizes_mm = [0 if index % 3 == 1 else 3 + index * 0.6 for index in range(12)]
    drawing, shot = Drawing(), Shot(radius_mm=35, turn_degrees=(0, 0, 180))
    drawing.tag((-76, 0))
    for site, size_mm in zip(sites, sizes_mm, strict=True):
        if size_mm:
            drawing.ring(site_mm(site.strip, site.row, site.column), (size_mm, size_mm))
    path, panel = shot.take(drawing, tmp_path / "arm.jpg"), Panel("two", tuple(sites), True)
    corners = [[shot.px(site_mm(s, *at)) for at in ((1, 1), (1, 2), (3, 2), (3, 1))] for s in (1, 2)]
    reading = reader.read(path, panel, corners=corners, pen=True)
    assert [site.longest_mm for site in reading.sites] == pytest.approx(sizes_mm, abs=0.35)
    with pytest.raises(SkinreadError, match="swap rows and columns"):
        reader.read(path, panel, corners=[[a, d, c, b] for a, b, c, d in corners], pen=True)


COLUMN = Panel("column", tuple(PanelSite(f"site {row}", row, 1) for row in range(1, 5)))


def read_column(reader, tmp_path, drawing, **options):
    """Four sites at x = 0, 25, 50 and 75."""
    shot = Shot(radius_mm=options.pop("radius_mm", None))
    drawing.tag((-55, 0))
    corners = [[shot.px((x, 0)) for x in (0, 0, 75, 75)]]
    return reader.read(shot.take(drawing, tmp_path / "a.jpg"), COLUMN, corners=corners, pen=True, **options)


def test_ink_round_a_site_that_makes_no_ring_is_unreadable_and_never_flat(reader, tmp_path):
    drawing = Drawing()
    drawing.ring((1, -1), (8, 8))
    drawing.disc((5, -1), (5, 5), FAIR)
    for turn in np.arange(10) * np.pi / 5:
        drawing.disc((25 + 5 * np.cos(turn), 5 * np.sin(turn)), (0.9, 0.9), BLUE_INK)
    for at_mm, size_mm in (((50, 0), (1, 1)), ((50, 7), (5, 0.6)), ((57, 0), (0.6, 4))):
        drawing.disc(at_mm, size_mm, BLUE_INK)
    sites = read_column(reader, tmp_path, drawing, body_site="back").sites
    assert [site.state for site in sites] == ["unreadable", "unreadable", "flat", "flat"]
    assert sites[0].reasons == ("open-ring",)


def test_a_broad_green_ring_is_no_cover_and_a_round_zero_is_no_ring(reader, tmp_path):
    drawing = Drawing()
    drawing.ring((0, 0), (5, 5), (20, 110, 50), line_mm=1.8)
    drawing.ring((26, 4), (3, 4.2), line_mm=0.5)
    drawing.disc((22, 4), (0.6, 5.2), BLUE_INK)
    sites = read_column(reader, tmp_path, drawing, body_site="back").sites
    assert [site.longest_mm for site in sites] == pytest.approx([5, 0, 0, 0], abs=0.3)


def test_a_gap_at_a_rings_tip_is_allowed_for(reader, tmp_path):
    drawing = Drawing()
    drawing.ring((0, 0), (8, 4))
    drawing.disc((4.6, 0), (2.2, 2.6), FAIR)
    low_mm, high_mm = read_column(reader, tmp_path, drawing, body_site="back").sites[0].longest_interval_mm
    assert low_mm < 8 <= high_mm


def test_a_tag_on_the_table_or_a_wrong_arm_size_flags_every_wheal(reader, tmp_path):
    drawing = Drawing()
    drawing.ring((25, 0), (6, 6))
    assert "scale-doubtful" not in read_column(reader, tmp_path, drawing, radius_mm=36).sites[1].reasons
    assert (
        "scale-doubtful" in read_column(reader, tmp_path, drawing, radius_mm=36, arm_mm=130).sites[1].reasons
    )
    drawing.rgb[:, :1400] = (228, 226, 220)
    reading = read_column(reader, tmp_path, drawing)
    assert "scale-doubtful" in reading.sites[1].reasons
    assert "tag-off-skin" in {warning.code for warning in reading.warnings}


def test_a_lone_reaction_wider_than_its_tile_asks_for_review(tmp_path):
    site = chamber(tmp_path / "wide.png", (215, 120, 110), radius_px=170, side_px=700)
    assert "red-surround" in site.reasons


def chamber(path, colour, radius_px=45, side_px=400):
    """A flat disc on grainy skin."""
    rgb = FAIR + np.random.default_rng(0).normal(0, 3, (side_px, side_px, 1))
    rgb[np.hypot(*np.indices((side_px, side_px)) - side_px // 2) < radius_px] = colour
    Image.fromarray(rgb.astype(np.uint8)).save(path)
    return PatchReader().read(path, [72], at=[(side_px // 2,) * 2], mm_per_px=0.1).sites[0]


@pytest.mark.parametrize("colour", [(215, 120, 110), (170, 40, 60)], ids=["swollen smooth", "deep red"])
def test_a_strong_reaction_is_scored_and_not_taken_for_blur_or_a_cover(tmp_path, colour):
    site = chamber(tmp_path / "red.png", colour)
    assert (site.result.band, site.reasons) == ("above-standard", ("intense",))


@pytest.mark.parametrize(("colour", "fault"), [(FAIR, "blur"), (BLUE, "covered"), ((235,) * 3, "covered")])
def test_a_smudged_or_covered_chamber_gets_no_score(tmp_path, colour, fault):
    site = chamber(tmp_path / "hidden.png", colour)
    assert (site.result.score, site.reasons) == (None, (fault,))


@pytest.mark.parametrize(("moved_px", "state"), [(0, "measured"), (40, "unreadable")])
def test_marks_far_from_a_chamber_say_whether_its_pixels_are_the_same_skin(tmp_path, moved_px, state):
    rng = np.random.default_rng(1)
    freckles = np.kron(rng.random((80, 50)) < 0.1, np.full((5, 5), -40))[..., None]
    paths = [tmp_path / "48.png", tmp_path / "72.png"]
    for path, shift_px in zip(paths, (0, moved_px), strict=True):
        rgb = FAIR + rng.normal(0, 1.5, (400, 800, 1))
        rgb[:, shift_px : shift_px + 250] += freckles
        Image.fromarray(rgb.astype(np.uint8)).save(path)
    reading = PatchReader().read(paths, [48, 72], at=[(650, 200)], mm_per_px=0.2)
    assert reading.sites[0].result.state == state
    assert ("unread" in format_reading(reading).splitlines()[4].split()) == (state == "unreadable")
