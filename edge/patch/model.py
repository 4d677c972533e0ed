"""A patch model: the single-reading forest, the change forest, and how to feed them."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from edge.arrays import Array
from edge.errors import SkinreadError
from edge.inference.bundle import Bundle, open_bundle, sha256
from edge.inference.runtimes import RUNTIMES, Run, choose_runtime
from edge.patch.columns import Column
from edge.patch.explain import Paths, leaf_paths
from edge.patch.series import Keys
from edge.patch.trees import Trees

KIND = "patch"
DEFAULT_MODEL = "patch-forest"
FOREST_RUNTIMES = ("numpy", "litert", "tflite-runtime", "onnx")
STANDARD_THRESHOLD = 0.5
BATCH_ROWS = 32  # the input size that the TFLite files are saved with

ForestName = Literal["single", "change"]


@dataclass(frozen=True)
class ForestSpec:
    """`hours` are the times it was trained on, and `changing` the features whose change it also takes."""

    features: Sequence[str]
    medians: Sequence[float]
    changing: Sequence[int]
    hours: Sequence[float]
    screening_threshold: float
    calibration: Sequence[float]  # slope and intercept, from the vote's log-odds to the probability's

    def probability(self, votes: Array) -> Array:
        slope, intercept = self.calibration
        probabilities: Array = 1 / (1 + np.exp(-slope * log_odds(votes) - intercept))
        return probabilities


def log_odds(votes: Array) -> Array:
    held = np.clip(votes, 0.01, 0.99)
    odds: Array = np.log(held / (1 - held))
    return odds


def impute(rows: Array, medians: Sequence[float] | Array) -> Array:
    return np.where(np.isnan(rows), medians, rows).astype(np.float32)


def shown(score: float) -> float:
    """Rounded down to 0.01, as thresholds are, so that a printed score never contradicts its band."""
    return math.floor(round(score * 100, 4)) / 100


def forest_file(name: str, suffix: str, precision: str = "float32") -> str:
    return f"{name}-{precision}.{suffix}"


def run_in_batches(run: Run, rows: Array) -> Array:
    padded = np.pad(rows, ((0, -len(rows) % BATCH_ROWS), (0, 0)))
    votes = [run(batch)[:, -1] for batch in np.split(padded, len(padded) // BATCH_ROWS)]
    return np.concatenate(votes)[: len(rows)].astype(float).clip(0, 1)


@dataclass(frozen=True)
class Forest:
    """Its files are read on first use."""

    name: ForestName
    spec: ForestSpec
    bundle: Bundle
    runtime: str
    precision: str

    @cached_property
    def trees(self) -> Trees:
        return Trees.from_bytes(self.bundle.read(forest_file(self.name, "npz")))

    @cached_property
    def paths(self) -> Paths:
        return leaf_paths(self.trees)

    @cached_property
    def _run(self) -> Run:
        runtime = RUNTIMES[choose_runtime(self.runtime)]
        return runtime.load(self.bundle.read(forest_file(self.name, runtime.suffix, self.precision)), 1)

    def score(self, rows: Array) -> Array:
        """The vote for each of (rows, features). A NaN takes the stored median."""
        filled = impute(rows, self.spec.medians)
        return self.trees.vote(filled) if self.runtime == "numpy" else run_in_batches(self._run, filled)


@dataclass(frozen=True)
class PatchModel:
    """`source` names what measured the features. A `simulated` model has seen no clinic's grades."""

    name: str
    sha256: str
    source: str
    simulated: bool
    keys: Keys
    columns: tuple[Column, ...]
    single: Forest
    change: Forest | None


def load_model(
    model: str | Path = DEFAULT_MODEL, runtime: str = "numpy", precision: str = "float32"
) -> PatchModel:
    """Only the TFLite runtimes have the `int8` precision."""
    if runtime not in FOREST_RUNTIMES:
        raise SkinreadError(
            "no-runtime", f"A forest can't run on {runtime}. Choose from: {', '.join(FOREST_RUNTIMES)}."
        )
    if runtime == "numpy" and precision != "float32":
        raise SkinreadError("no-runtime", f"NumPy scores in float32, not {precision}. Choose litert.")
    bundle = open_bundle(model, KIND)
    spec = bundle.spec
    forests = {
        name: Forest(name, ForestSpec(**one), bundle, runtime, precision)
        for name, one in spec["forests"].items()
    }
    return PatchModel(
        bundle.name,
        sha256(json.dumps([bundle.files, spec], sort_keys=True).encode()),
        spec["source"],
        spec["simulated"],
        Keys(**spec["keys"]),
        tuple(Column(**column) for column in spec["columns"]),
        forests["single"],
        forests.get("change"),
    )
