import numpy as np
import pytest

from edge.patch.features import FEATURES, measure
from train.simulate.canvas import Canvas
from train.simulate.patch_scene import COOL, WARM
from train.simulate.sensor import Sensor, expose
from train.simulate.skin import Materials

MATERIALS = Materials.load()


def planted(skin, pigment=None, light=(1, 1, 1)):
    rng = np.random.default_rng(0)
    canvas = Canvas.blank(MATERIALS.tones.draw(rng, skin), (128, 128), 4, (-15.875, -15.875))
    disc = canvas.distance_mm(np.zeros(2)) < 5
    if pigment == "bumps":
        canvas.stain(disc * canvas.noise(rng, 1.0) * 0.1, np.ones(3))
    elif pigment:
        getattr(canvas, pigment)[disc] = 0.3
    rgb = expose(rng, canvas.albedo(), Sensor(white_balance=light, noise=0.003))
    return dict(zip(FEATURES, measure(rgb, np.ones((128, 128), np.uint8)), strict=True))


@pytest.mark.parametrize("skin", ["light", "brown"])
def test_blood_melanin_and_relief_are_told_apart(skin):
    blood, melanin, bumps = (planted(skin, pigment) for pigment in ("blood", "melanin", "bumps"))
    assert blood["haemoglobin_mean_rel"] == pytest.approx(0.27, abs=0.09)
    assert melanin["melanin_mean_rel"] == pytest.approx(0.23, abs=0.12)
    assert max(abs(melanin["haemoglobin_mean_rel"]), abs(blood["melanin_mean_rel"])) < 0.1
    assert abs(bumps["haemoglobin_mean_rel"]) < 0.03
    assert bumps["texture_rel"] > 1 + planted(skin)["texture_rel"]


def test_relative_features_ignore_the_light():
    warm, cool = (planted("tan", "blood", light) for light in (WARM, COOL))
    assert warm["b_star"] - cool["b_star"] > 10
    for name in (
        "a_star_rel",
        "lightness_rel",
        "haemoglobin_mean_rel",
        "haemoglobin_score_rel",
        "red_area_mm2_rel",
    ):
        assert warm[name] == pytest.approx(cool[name], rel=0.1)
