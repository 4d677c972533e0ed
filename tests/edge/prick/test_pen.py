import cv2
import numpy as np
import pytest

from benchmarks.accuracy.trial import planted
from edge.imaging.paper import Tag
from edge.imaging.unwrap import Grid, Unwrapped
from edge.panels import load_panel
from edge.prick.ink_edge import inner_edge
from edge.prick.ink_holes import PX_PER_MM
from edge.prick.measure import measure
from edge.prick.pen import find_rings
from train.simulate.camera import Laid
from train.simulate.scene import Prick

SIZES_MM = {1: 7, 2: 3, 4: 9.5, 6: 4, 8: 5, 10: 12}


@pytest.mark.parametrize(
    ("ink", "group", "radius_mm", "options", "limit_mm"),
    [
        ("blue", "very light", None, {"body_site": "back"}, 0.3),
        ("red", "light", 36, {"arm_mm": 2 * np.pi * 36}, 0.4),
        ("green", "tan", 30, {}, 0.5),
        ("black", "dark", 45, {}, 0.5),
    ],
)
def test_rings_are_measured_at_the_inner_edge_and_digits_are_not(
    reader, shoot_strip, ink, group, radius_mm, options, limit_mm
):
    taken = shoot_strip(
        SIZES_MM, ink=ink, skin_group=group, radius_mm=radius_mm, tilt=20, roll=170, size_px=(2000, 1500)
    )
    reading = reader.read(taken.path, load_panel("common-foods"), pen=True, **options)
    assert [
        p.wheal.longest_mm - p.truth.longest_mm for p in planted(taken.rendered, reading)
    ] == pytest.approx([0] * 6, abs=limit_mm)
    assert [number for number, site in enumerate(reading.sites, 1) if site.state == "measured"] == list(
        SIZES_MM
    )
    assert len(reading.wheals) == 6


def test_a_4_mm_ring_15_mm_off_the_crest_of_a_childs_arm_reads_true(reader, shoot):
    taken = shoot([Prick((30, 15), 4)], [Laid(Tag(coded=False))], ink="blue", radius_mm=20, distance_mm=130)
    curved, flat = (reader.read(taken.path, pen=True, body_site=site) for site in (None, "back"))
    ((ring,), (flattened,)) = planted(taken.rendered, curved), planted(taken.rendered, flat)
    assert ring.wheal.perpendicular_mm == pytest.approx(ring.truth.perpendicular_mm, abs=0.35)
    assert ring.wheal.area_mm2 == pytest.approx(ring.truth.area_mm2, rel=0.15)
    assert flattened.wheal.area_mm2 < 0.75 * ring.truth.area_mm2


def test_a_wheal_without_a_ring_asks_to_be_felt(reader, shoot_strip):
    reading = reader.read(shoot_strip({1: 7, 4: 8}).path, load_panel("europe-inhalant"), pen=True)
    assert [("no-ring" in site.reasons) for site in reading.sites[:5]] == [True, False, False, True, False]
    assert not reading.wheals


def ring_on(grey):
    """10 mm across inside."""
    grey[np.abs(np.hypot(*(np.indices(grey.shape) - 120)) - 42.5) < 2.5] = 70
    return cv2.GaussianBlur(grey, (0, 0), 0.7)


def drawn(*marks):
    grey = np.full((240, 240), 200, np.uint8)
    for (start, end), shade, width in marks:
        cv2.line(grey, start, end, shade, width)
    rgb = np.dstack([ring_on(grey)] * 3)
    skin = Unwrapped(rgb=rgb, seen=np.ones_like(grey), grid=Grid(np.zeros(2), PX_PER_MM))
    return [(measure(ring.outline_mm), ring) for ring in find_rings(skin, np.zeros_like(grey))[0]]


def test_a_hair_across_a_ring_leaves_one_ring_to_be_checked():
    ((size, ring),) = drawn((((105, 83), (105, 157)), 120, 3))
    assert (size.longest_mm, size.perpendicular_mm, ring.mended) == (pytest.approx(10, abs=0.2),) * 2 + (
        True,
    )


def test_a_line_of_ink_across_a_ring_makes_two_wheals_that_touch():
    assert [ring.shares_ink for _, ring in drawn((((120, 80), (120, 160)), 70, 4))] == [True, True]


def test_a_notch_of_shade_in_the_hole_is_traced_past():
    grey = ring_on(cv2.ellipse(np.full((240, 240), 200, np.uint8), (120, 82), (5, 12), 0, 0, 180, 140, -1))
    hole = cv2.circle(np.zeros_like(grey), (120, 120), 39, 1, -1)
    cv2.ellipse(hole, (120, 80), (5, 12), 0, 0, 360, 0, -1)
    ((rough,), _) = cv2.findContours(hole, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    density = np.log(200 / grey.astype(np.float32)) * 2.2
    edge = inner_edge(rough[:, 0], np.dstack([grey] * 3), density, 0.3, PX_PER_MM)
    assert np.linalg.norm(edge.points - 120, axis=1) / PX_PER_MM == pytest.approx(5, abs=0.2)
