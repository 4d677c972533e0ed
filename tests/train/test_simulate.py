import cv2
import numpy as np
import pytest

from edge.prick.measure import has_pseudopods, measure
from train.simulate.canvas import Canvas
from train.simulate.crops import render_crop
from train.simulate.skin import Materials
from train.simulate.tones import NANOMETRES, SKIN_GROUPS
from train.simulate.wheal import wheal_outline


def crop(materials, seed):
    return render_crop(np.random.default_rng(seed), materials, 160, 4.0)


def test_a_seed_decides_a_crop(materials):
    assert np.array_equal(crop(materials, 1).rgb, crop(materials, 1).rgb)
    assert not np.array_equal(crop(materials, 1).rgb, crop(materials, 2).rgb)


def test_outlines_have_the_size_asked_for_and_some_have_pseudopods():
    rng = np.random.default_rng(0)
    sizes_mm = np.linspace(1, 25, 60)
    outlines = [wheal_outline(rng, size) for size in sizes_mm]
    assert [measure(outline).longest_mm for outline in outlines] == pytest.approx(sizes_mm)
    assert 3 < sum(map(has_pseudopods, outlines)) < 40


def alone(truth, blob):
    """Whether no neighbour has joined the blob."""
    return np.ptp(np.argwhere(blob), axis=0).max() / 4 < truth.longest_mm + 1


@pytest.mark.filterwarnings("error")
def test_labels_have_the_area_and_the_place_of_the_true_outlines(materials):
    checked = 0
    for made in (crop(materials, seed) for seed in range(30)):
        _, blobs = cv2.connectedComponents(cv2.dilate(made.labels[..., 0], np.ones((3, 3))))
        for truth in map(measure, made.whole_outlines_mm):
            x, y = np.rint(truth.centre_mm * 4).astype(int)
            moments = cv2.moments(made.labels[..., 0] * (blobs == blobs[y, x]) / 255)
            if truth.longest_mm > 3 and alone(truth, blobs == blobs[y, x]):
                assert moments["m00"] / 16 == pytest.approx(truth.area_mm2, rel=0.02)
                assert np.array([moments["m10"], moments["m01"]]) / moments["m00"] / 4 == pytest.approx(
                    truth.centre_mm, abs=0.05
                )
                checked += 1
    assert checked > 10


@pytest.mark.parametrize("group", SKIN_GROUPS)
def test_every_skin_group_can_be_drawn_and_blood_reddens_it(materials, group):
    tone = materials.tones.draw(np.random.default_rng(0), group)
    canvas = Canvas.blank(tone, (2, 2), 1, (0, 0))
    canvas.blood[0] = 0.3
    flushed, plain = canvas.albedo()[:, 0]
    assert tone.group == group
    assert plain == pytest.approx(tone.rgb)
    assert flushed[0] / flushed[1] > plain[0] / plain[1]


def test_photos_and_spectra_are_used_and_a_tenth_of_the_photos_is_held_out(tmp_path):
    for index in range(20):
        cv2.imwrite(str(tmp_path / f"{index:02}.png"), np.full((50, 50, 3), 100 + index, np.uint8))
    (tmp_path / "spectra.csv").write_text(
        ",".join(f"R{nm}" for nm in NANOMETRES) + ("\n" + ",".join(["0.4"] * 31)) * 2
    )
    training, held_out = (Materials.load(tmp_path, tmp_path / "spectra.csv", held) for held in (False, True))
    assert [photo.rgb[0, 0, 0] for photo in held_out.photos] == [109, 119]
    assert len(training.photos) == 18
    assert training.tones.draw(np.random.default_rng(0)).rgb == pytest.approx([0.4] * 3)
    assert all(crop(training, seed).rgb.std() > 0 for seed in range(12))
