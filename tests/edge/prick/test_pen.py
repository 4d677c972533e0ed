import numpy as np
import pytest

from benchmarks.accuracy.trial import planted
from edge.imaging.paper import Tag
from edge.panels import load_panel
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
