"""Write fitted forests as a bundle. Its test figures come from the exported files, fed as on the device."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from edge.arrays import Array
from edge.inference.bundle import Bundle, sha256
from edge.inference.runtimes import RUNTIMES
from edge.patch.model import KIND, STANDARD_THRESHOLD, ForestName, forest_file, impute, run_in_batches
from edge.patch.scoring import score_meaning
from edge.patch.trees import Trees
from export.forest.arrays import to_trees
from export.forest.onnx import to_onnx
from export.forest.tflite import to_tflite
from train.patch.dataset import Dataset
from train.patch.fit import Fitted
from train.patch.metrics import METRICS, estimates, metrics
from train.patch.pipeline import Recipe
from train.patch.validation import predict
from train.statistics import auc

TOLERANCE = 1e-5


@dataclass(frozen=True)
class Exported:
    files: dict[str, bytes]
    accuracy: dict[str, Any]


def export_forest(name: ForestName, fitted: Fitted) -> Exported:
    forest, spec, split = fitted.validated.model["model"], fitted.spec, fitted.validated.split
    trees = to_trees(forest)
    arrays, onnx, tflite = (forest_file(name, suffix) for suffix in ("npz", "onnx", "tflite"))
    small = forest_file(name, "tflite", "int8")
    files = {
        arrays: trees.to_bytes(),
        onnx: to_onnx(forest),
        tflite: to_tflite(trees, len(spec.features)),
        small: to_tflite(trees, len(spec.features), quantize=True),
    }
    rows = impute(np.vstack([split.test.values, split.train.values[:1000]]), spec.medians)
    votes = {file: _scorer(file, content)(rows) for file, content in files.items()}
    expected = predict(forest, rows)
    differences = {file: float(np.abs(scores - expected).max()) for file, scores in votes.items()}
    if max(differences[file] for file in (arrays, onnx, tflite)) > TOLERANCE:
        raise AssertionError(f"The exported forest differs from scikit-learn's: {differences}")

    test_aucs = {file: auc(split.test.positive, scores[: len(split.test)]) for file, scores in votes.items()}
    accuracy = _accuracy(fitted, votes[arrays][: len(split.test)])
    accuracy["files"] = {
        file: {
            "bytes": len(content),
            "largest_difference": differences[file],
            "test_auc_loss": _figure(test_aucs[arrays] - test_aucs[file]),
        }
        for file, content in files.items()
    }
    return Exported(files, accuracy)


def _scorer(file: str, content: bytes) -> Callable[[Array], Array]:
    if file.endswith("npz"):
        return Trees.from_bytes(content).vote
    return partial(run_in_batches, RUNTIMES["onnx" if file.endswith("onnx") else "litert"].load(content, 1))


def _figure(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _accuracy(fitted: Fitted, scores: Array) -> dict[str, Any]:
    spec, split = fitted.spec, fitted.validated.split
    test = split.test
    test_auc = estimates(test, scores)["auc"]
    accuracy = {
        "cv_auc": fitted.validated.cv_auc,
        "test_auc": _figure(test_auc.value),
        "test_auc_interval": [_figure(test_auc.low), _figure(test_auc.high)],
        "test_brier": float(np.mean((spec.probability(scores) - test.positive) ** 2)),
        "train_rows": len(split.train),
        "train_patients": len(set(split.train.patients)),
        "test_rows": len(test),
        "test_patients": len(set(test.patients)),
    }
    bands = {}
    for band, threshold in (("standard", STANDARD_THRESHOLD), ("screening", spec.screening_threshold)):
        figures = dict(
            zip(METRICS[1:], map(_figure, metrics(test.positive, scores, threshold)[1:]), strict=True)
        )
        bands[band] = {"threshold": threshold, **figures}
    return accuracy | bands


def write_bundle(
    folder: Path,
    dataset: Dataset,
    recipe: Recipe,
    forests: Mapping[ForestName, Fitted],
    exported: Mapping[ForestName, Exported],
) -> Bundle:
    files = {file: content for one in exported.values() for file, content in one.files.items()}
    for file, content in files.items():
        (folder / file).write_bytes(content)
    bundle = Bundle(
        folder,
        KIND,
        folder.resolve().name,
        {file: sha256(content) for file, content in files.items()},
        spec={
            "source": dataset.selection.source,
            "simulated": dataset.simulated,
            "keys": asdict(dataset.keys),
            "columns": [asdict(column) for column in dataset.selection.columns],
            "forests": {name: asdict(fitted.spec) for name, fitted in forests.items()},
        },
        training={
            "limits": score_meaning(dataset.simulated),
            "recipe": asdict(recipe),
            "labels": [asdict(count) for count in dataset.labels.counts],
            "left_out": dataset.selection.left_out,
        },
        accuracy={name: one.accuracy for name, one in exported.items()},
    )
    bundle.write_manifest()
    return bundle
