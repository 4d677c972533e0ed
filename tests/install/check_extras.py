"""`make check-extras`: the last commit, installed from its git URL, alone and with each extra."""

from dataclasses import replace

import pytest

from edge.practice import PANEL, PHOTO
from tests.install.base import BaseCommands, column
from tests.install.installs import CHECKOUT, Install
from tests.train.clinic.conftest import Clinic

TABLE_COLUMNS = ("--label", "grade", "--patient", "patient")
STILL_RUNNING = 124  # when `timeout` stopped it
SMALL_EXPORT = ("--check-images", 8, "--files")


def from_git(tmp_path_factory, extra=""):
    name = f"skinread[{extra}]" if extra else "skinread"
    url = CHECKOUT.as_uri().replace("file://", "git+file://localhost")  # older pips want a host
    return Install.fresh(tmp_path_factory.mktemp(extra or "base"), f"{name} @ {url}")


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    return from_git(tmp_path_factory)


class TestFromGit(BaseCommands):
    pass


def test_onnx_runs_the_network_and_the_forest(tmp_path_factory, patch_words):
    install = from_git(tmp_path_factory, "onnx")
    (reading,) = install.json("prick", PHOTO, "--panel", PANEL, "--runtime", "onnx")
    assert reading["model"]["runtime"] == "onnx" and "positive" in column(reading, "result")
    (own,), (expected,) = install.json(*patch_words, "--runtime", "onnx"), install.json(*patch_words)
    assert column(own, "score") == pytest.approx(column(expected, "score"), abs=1e-4)


def test_the_app_opens_and_goes_through_its_screens(tmp_path_factory):
    install = from_git(tmp_path_factory, "app")
    no_display = {"SDL_VIDEODRIVER": "offscreen", "SDL_AUDIODRIVER": "dummy"}
    until_stopped = replace(install, launcher=("timeout", 20, *install.launcher))
    opened = until_stopped.run("app", "--practice", "--store", "records", **no_display)
    assert opened.returncode == STILL_RUNNING and "Traceback" not in opened.stderr, opened.stderr
    assert (install.folder / "records").is_dir()

    python = replace(install, launcher=(install.folder / "venv/bin/python",))
    toured = python.run("-m", "mobile_app.tools.tour", "800x480", "--out", "screens", **no_display)
    assert toured.returncode == 0, toured.stderr
    assert len(list((install.folder / "screens").iterdir())) > 10


@pytest.fixture(scope="module")
def trainer(tmp_path_factory):
    return from_git(tmp_path_factory, "train")


def test_train_fits_a_forest_and_studies_a_table(trainer, antera):
    (fitted,) = trainer.json("train", "patch", antera, *TABLE_COLUMNS, "--out", "forest")
    (scored,) = trainer.json("patch", "--table", antera, "--model", "forest")
    assert fitted["test_auc"] > 0.6 and len(set(column(scored, "score"))) > 1
    trainer.json("study", antera, *TABLE_COLUMNS, "--quick", "--out", "study")
    assert "<h2>" in (trainer.folder / "study/study.html").read_text("utf-8")


def test_train_fine_tunes_the_shipped_weights_then_exports_and_evaluates(trainer, shoot_strip, tmp_path):
    clinic = Clinic(tmp_path)
    for seed in (1, 2):
        clinic.add(seed, shoot_strip({1: 6, 3: 8, 7: 9, 9: 7}, seed=seed))
    folder = clinic.index("photo,patient,label", "1.jpg,A,1.json", "2.jpg,B,2.json")
    brief = ("--steps", 2, "--batch", 8, "--crops", 4, *SMALL_EXPORT, "float16.tflite")
    (tuned,) = trainer.json("train", "wheal", folder, "--out", "run", *brief)
    assert tuned["comparison"]["figures"]["dice"]["new"] > 0.5
    (exported,) = trainer.json("export", "run", "--out", "bundle", *SMALL_EXPORT, "int8.onnx")
    assert list(exported["files"]) == ["int8.onnx"]
    (evaluated,) = trainer.json("evaluate", folder, "--model", "bundle", "--runtime", "onnx")
    assert evaluated["segmentation"]
