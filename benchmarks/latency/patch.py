"""Two 12 MP photos with 30 chambers against `cv2.imread` of both, and the forest against scikit-learn."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.latency.photos import MP12, PHONE, draft_of, enlarged
from benchmarks.latency.process import apart
from edge.arrays import Array
from edge.inference.runtimes import RUNTIMES
from edge.panels import Panel, load_patch_panel
from edge.patch.model import run_in_batches
from edge.patch.reader import PatchReader
from edge.timing import Job
from train.simulate.patch import Course, Kind
from train.simulate.patch_scene import corners_px, photograph_back, tested_back, visit_shot
from train.simulate.skin import Materials

Jobs = dict[str, Job]  # the first is the baseline

_PHOTOS, _FOREST = "Two patch photos, 30 chambers", "Forest, 30 rows"
LIMITS = {_PHOTOS: 2, f"{_FOREST}, numpy": 0.1}
HOURS = (48, 72)
CHAMBERS = 30
PANEL = Panel("thirty", load_patch_panel("european-baseline").sites[:CHAMBERS])
_KINDS: tuple[Kind, ...] = ("allergic", "negative", "negative", "irritant", *("negative",) * 4)


def take_photos(folder: Path) -> None:
    """One back on both days, and the corners of its strips in each photo."""
    rng, materials = np.random.default_rng(0), Materials.load()
    courses = [Course.draw(rng, _KINDS[number % len(_KINDS)]) for number in range(CHAMBERS)]
    tone = materials.tones.draw(rng, "intermediate")
    tested = tested_back(rng, materials, tone, PANEL, courses, (400, 330))
    corners = []
    folder.mkdir(parents=True, exist_ok=True)
    for hours in HOURS:
        shot = visit_shot(rng, MP12, 240)
        enlarged(rng, photograph_back(rng, tested, hours, draft_of(shot), PHONE), shot).save(
            folder / f"{hours}.jpg"
        )
        corners += corners_px(PANEL, shot)
    (folder / "corners.json").write_text(json.dumps(corners), encoding="utf-8")


def photo_jobs(folder: Path) -> Jobs:
    """The photos are rendered if the folder lacks them."""
    if not (folder / "corners.json").exists():
        apart(take_photos, folder)
    paths = [folder / f"{hours}.jpg" for hours in HOURS]
    corners = json.loads((folder / "corners.json").read_bytes())
    read = partial(PatchReader().read, paths, HOURS, PANEL)
    first = corners[: len(corners) // len(HOURS)]
    # A chamber that is not read costs nothing, and would flatter the time.
    assert all(site.result.forest == "change" for site in read(corners=first).sites)
    return {
        "cv2.imread of both": lambda: [cv2.imread(str(path)) for path in paths],
        _PHOTOS: partial(read, corners=first),
        "The same with explanations": partial(read, corners=first, explain=True),
    }


def forest_jobs() -> Jobs:
    """A forest of the paper's size, which is larger than the shipped one. Needs the `train` extra."""
    from sklearn.ensemble import RandomForestClassifier

    from export.forest.arrays import to_trees
    from export.forest.onnx import to_onnx
    from export.forest.tflite import to_tflite

    rng = np.random.default_rng(0)
    values = rng.standard_normal((3500, 50), np.float32)
    forest = RandomForestClassifier(200, max_depth=10, random_state=0)
    forest.fit(values, values[:, :5].sum(axis=1) + rng.normal(0, 1.5, len(values)) > 0)
    trees = to_trees(forest)
    scorers: dict[str, Callable[[Array], object]] = {
        "numpy": trees.vote,
        "litert": partial(run_in_batches, RUNTIMES["litert"].load(to_tflite(trees, values.shape[1]), 1)),
        "onnx": partial(run_in_batches, RUNTIMES["onnx"].load(to_onnx(forest), 1)),
    }
    named = {"scikit-learn": forest.predict_proba} | {
        f"{_FOREST}, {name}": one for name, one in scorers.items()
    }
    return {name: partial(score, values[:CHAMBERS]) for name, score in named.items()}
