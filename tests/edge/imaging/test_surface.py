from dataclasses import replace

import numpy as np
import pytest

from train.simulate.camera import Shot


@pytest.mark.parametrize(
    ("radius_mm", "off_crest_mm", "seems_mm"),
    [(20, 10, 3.37), (20, 15, 2.67), (20, 25, 0.87), (35, 15, 3.46), (35, 25, 2.62)],
)
def test_a_4_mm_wheal_taken_as_flat_reads_as_trigonometry_says(radius_mm, off_crest_mm, seems_mm):
    arm = Shot(distance_mm=200, radius_mm=radius_mm).surface
    ends_px = arm.to_px(np.array([[0, off_crest_mm - 2.0], [0, off_crest_mm + 2.0]]))
    assert np.ptp(replace(arm, curvature_per_mm=0).to_mm(ends_px)[:, 1]) == pytest.approx(seems_mm, abs=0.01)
    assert np.ptp(arm.to_mm(ends_px)[:, 1]) == pytest.approx(4)


@pytest.mark.parametrize("seed", range(20))
def test_millimetres_survive_the_round_trip_through_any_camera(seed):
    rng = np.random.default_rng(seed)
    radius_mm = rng.uniform(15, 60) if seed % 4 else None
    surface = Shot(
        tilt=rng.uniform(0, 45),
        tilt_towards=rng.uniform(0, 360),
        roll=rng.uniform(0, 360),
        radius_mm=radius_mm,
        mirrored=seed % 2 == 1,
    ).surface
    points_mm = rng.uniform(-1, 1, (200, 2)) * [90, 2 * (radius_mm or 40)]
    seen_mm = points_mm[surface.facing(*points_mm.T) > 0.05]
    assert len(seen_mm) > 50
    assert surface.to_mm(surface.to_px(seen_mm)) == pytest.approx(seen_mm, abs=1e-6)


def test_a_ray_that_misses_the_arm_has_no_millimetres():
    assert np.isnan(Shot(radius_mm=20).surface.to_mm(np.array([1000.0, 0.0]))).all()
