import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from edge.patch.model import impute, load_model


@pytest.mark.parametrize("runtime", ["numpy", "litert", "onnx"])
def test_every_runtime_equals_scikit_learn_even_on_the_thresholds(trained, runtime):
    bundle, forests = trained
    forest, fitted = load_model(bundle.folder, runtime).change, forests["change"]
    rows = impute(fitted.validated.split.train.values, forest.spec.medians)
    splits = np.flatnonzero(forest.trees.step)[: len(rows)]
    on_edge = rows[: len(splits)].copy()
    on_edge[np.arange(len(splits)), forest.trees.feature[splits]] = forest.trees.threshold[splits]
    rows = np.vstack([rows, on_edge, np.nextafter(on_edge, np.float32(np.inf))])
    expected = fitted.validated.model["model"].predict_proba(rows)[:, 1]
    assert np.abs(forest.score(rows) - expected).max() < 1e-5


def test_the_quantized_form_is_smaller_and_nearly_as_good(trained):
    files = trained[0].accuracy["single"]["files"]
    small, full = files["single-int8.tflite"], files["single-float32.tflite"]
    assert small["bytes"] < 0.75 * full["bytes"]
    assert small["largest_difference"] < 0.1
    assert abs(small["test_auc_loss"]) < 0.01


def test_the_device_runs_the_quantized_form(trained):
    bundle, forests = trained
    rows = forests["single"].validated.split.test.values
    full, small = (load_model(bundle.folder, "litert", p).single.score(rows) for p in ("float32", "int8"))
    assert 0 < np.abs(full - small).max() < 0.1


def test_a_bundle_holds_no_pickle_and_no_patient(trained):
    for path in trained[0].folder.iterdir():
        assert path.suffix in (".json", ".npz", ".onnx", ".tflite")
        assert b"ZZ0" not in path.read_bytes().upper() or path.suffix != ".json"
        if path.suffix == ".npz":
            assert sorted(np.load(path, allow_pickle=False)) == [
                "count",
                "feature",
                "roots",
                "step",
                "threshold",
                "value",
            ]


def test_the_reported_test_auc_is_what_the_device_scores(command, trained, antera):
    bundle, forests = trained
    sites = command("patch", "--table", antera, "--model", bundle.folder, "--explain")["sites"]
    test = forests["change"].validated.split.test
    assert len(sites) == 600
    assert [site["forest"] for site in sites[:2]] == ["single", "change"]
    scores = [sites[index]["score"] for index in test.index]
    assert roc_auc_score(test.positive, scores) == pytest.approx(bundle.accuracy["change"]["test_auc"])
    probabilities = np.array([sites[index]["probability"] for index in test.index])
    assert np.mean((probabilities - test.positive) ** 2) < 0.05
    for site in sites[:10]:
        total = site["baseline"] + sum(driver["contribution"] for driver in site["drivers"])
        assert total == pytest.approx(site["score"], abs=1e-5)
