import json

import numpy as np
import pytest

from edge.errors import SkinreadError
from edge.prick.reader import PrickReader
from train.clinic.crops import clinic_crops, cut_crops
from train.clinic.plan import find_start, make_plan
from train.clinic.split import patients, split_by_patient
from train.wheal.crops import STORED_PX_PER_MM
from train.wheal.recipe import FINE_TUNING

HEADER = "photo,patient,label,mm_per_px"


@pytest.fixture
def cases(clinic):
    for index in range(10):
        clinic.photo(f"{index}.png", [(200, 150, 25)])
        clinic.labelme(f"{index}.json", [(200, 150, 25)])
    return clinic.cases(HEADER, *(f"{i}.png,{'Pp'[i % 2]}{i // 2},{i}.json,0.2" for i in range(10)))


def test_no_patient_is_on_both_sides_whatever_the_order(cases):
    split = split_by_patient(cases, 40, seed=0)
    assert (len(split.training), len(split.held_out)) == (6, 4)
    assert not set(patients(split.training)) & set(patients(split.held_out))
    assert split_by_patient(cases[::-1], 40, seed=0).training_sha256 == split.training_sha256


def test_a_patient_that_the_starting_model_saw_is_never_held_out(cases):
    held_out = split_by_patient(cases, 20, seed=0).held_out
    again = split_by_patient(cases, 20, seed=0, seen={held_out[0].photo_id})
    assert again.held_out and patients(again.held_out) != patients(held_out)
    with pytest.raises(SkinreadError, match="every patient"):
        split_by_patient(cases, 20, seed=0, seen={case.photo_id for case in cases})


def test_from_scratch_starts_from_no_weights_and_is_compared_with_the_shipped_model(cases):
    start = find_start("fcn-vgg16", None, from_scratch=True)
    assert start.old.name == "compact"
    assert make_plan(cases, FINE_TUNING, start, 20, False).recipe.start_from is None


def test_other_data_make_another_recipe(cases):
    start = find_start("compact", None, from_scratch=False)
    uses = [
        (cases, 20, False),
        (cases, 20, False),
        (cases, 20, True),
        (cases, 40, False),
        (cases[2:], 20, False),
    ]
    recipes = [
        make_plan(own, FINE_TUNING, start, held_out, as_paper).recipe for own, held_out, as_paper in uses
    ]
    assert recipes[0] == recipes[1] and len(set(recipes)) == 4


@pytest.mark.parametrize("as_paper", [False, True])
def test_a_crops_label_lies_on_its_wheal_at_the_true_size(cases, as_paper):
    crop = next(cut_crops(np.random.default_rng(0), cases[0], as_paper))
    drawn, labelled = crop[..., 2] > 197, crop[..., 3] > 127
    assert crop[..., 3].sum() / 255 / STORED_PX_PER_MM**2 == pytest.approx(np.pi * 5**2, rel=0.02)
    assert np.argwhere(drawn).mean(axis=0) == pytest.approx(np.argwhere(labelled).mean(axis=0), abs=0.25)


def test_ignored_skin_and_skin_beyond_the_photo_are_unlabelled(clinic):
    clinic.photo("a.png")
    ignored = {"label": "ignore", "shape_type": "circle", "points": [[440, 300], [460, 300]]}
    clinic.labelme("a.json", [(400, 300, 10), (20, 300, 10)], [ignored])
    middle, edge, *_ = cut_crops(np.random.default_rng(0), *clinic.cases(HEADER, "a.png,1,a.json,0.2"))
    assert middle[..., 5].sum() / 255 / STORED_PX_PER_MM**2 == pytest.approx(np.pi * 4**2, rel=0.03)
    assert (edge[:, 0, 5] == 255).all() and not edge[:, -1, 5].any()


def test_the_papers_flips_are_four_and_leave_no_file(cases, tmp_path):
    with clinic_crops(cases[:1], 0, True, tmp_path) as sets:
        plain, *flips = (np.array(crops.pixels[0]) for crops in sets)
        assert [path.name for path in tmp_path.iterdir()] == ["clinic"]
    for flipped, axes in zip(flips, (1, 0, (0, 1)), strict=True):
        assert np.array_equal(flipped, np.flip(plain, axes))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--as-paper", "--out", "run"], "Give the FOLDER"),
        (["folder"], "Give --out"),
        (["folder", "--out", "run", "--held-out", "100"], "--held-out"),
        (["folder", "--out", "run", "--learning-rate", "nan"], "--learning-rate"),
    ],
)
def test_wrong_options_are_refused(skinread, options, words):
    assert skinread("train", "wheal", *options).refused(words)


def test_fine_tuning_gives_a_model_and_compares_it_on_the_other_patient(clinic, tagged, skinread, tmp_path):
    for name, taken in zip("ab", tagged, strict=True):
        clinic.add(name, taken)
    folder, out = clinic.index("photo,patient,label", "a.jpg,A,a.json", "b.jpg,B,b.json"), tmp_path / "run"
    tiny = ["--steps", 2, "--batch", 8, "--crops", 4, "--files", "float16.tflite", "--check-images", 8]
    ran = skinread("train", "wheal", folder, "--out", out, "--as-paper", "--json", *tiny)
    assert ran.status == 0, ran.err
    (result,) = ran.objects
    comparison, own = result["comparison"], result["training"]["own_data"]
    assert (own["photos"], own["wheals"], len(comparison["held_out"]["photos"])) == (1, 4, 1)
    assert comparison["verdict"] == "too-few-patients"
    assert comparison["old_model"]["sha256"] != comparison["new_model"]["sha256"]
    assert comparison["figures"]["dice"]["new"] > 0.6  # two steps from random weights would find nothing
    assert json.loads((out / "comparison.json").read_text()) == comparison
    assert "a clinic's photos" in PrickReader(out, precision="float16").model.limits
    assert "a.jpg" not in (out / "manifest.json").read_text()

    again = skinread("export", out, "--out", tmp_path / "again", *tiny[-4:])
    *_, options = again.out.partition("Read with it: skinread prick PHOTO")
    (reading,) = skinread("prick", tagged[0].path, *options.split(), "--json").objects
    assert (reading["model"]["name"], reading["model"]["file"]) == ("compact-own", "float16.tflite")

    start = find_start("compact", out, from_scratch=False)
    plan = make_plan(
        clinic.cases("photo,patient,label", "a.jpg,A,a.json", "b.jpg,B,b.json"), FINE_TUNING, start, 20, False
    )
    assert [case.entry.name for case in plan.split.held_out] == comparison["held_out"]["photos"]
    assert skinread("train", "wheal", folder, "--out", out, *tiny).status == 2
