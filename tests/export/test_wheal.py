import json
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter

import train.wheal
from edge import PrickReader, SkinreadError
from edge.inference.network import Network
from edge.inference.runtimes import RUNTIMES
from edge.practice import PHOTO
from export.commands.export import FILES
from export.wheal import bundle as bundling
from export.wheal.parity import Findings, compare
from train.wheal.recipe import Recipe
from train.wheal.run import TrainedRun

SHIPPED = TrainedRun(Recipe(), Path(train.wheal.__file__).with_name("shipped") / "compact.npz")


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    return bundling.export_bundle(SHIPPED, tmp_path_factory.mktemp("bundle"), FILES, check_images=8)


def largest_mm(reader):
    return sorted(wheal.longest_mm for wheal in reader.read(PHOTO).wheals)[-4:]


@pytest.mark.parametrize("file", FILES)
def test_each_file_from_the_shipped_weights_measures_as_the_shipped_model(bundle, reader, file):
    precision, suffix = file.split(".")
    exported = PrickReader(bundle.folder, "onnx" if suffix == "onnx" else "litert", precision=precision)
    assert exported.model.file == file
    assert largest_mm(exported) == pytest.approx(largest_mm(reader), abs=0.21)


@pytest.mark.parametrize("size_px", [(32, 32), (96, 416), (544, 160)])
@pytest.mark.parametrize("runtime", ["litert", "opencv"])
def test_a_resized_file_gives_what_a_network_of_any_size_does(bundle, runtime, size_px):
    tflite, onnx = (
        Network(RUNTIMES[name], bundle.read(file), bundle.spec["size_offsets"].get(file, ()), 1)
        for name, file in ((runtime, "float32.tflite"), ("onnx", "float32.onnx"))
    )
    batch = np.random.default_rng(0).uniform(-0.3, 0.3, (1, *size_px, 3)).astype(np.float32)
    np.testing.assert_allclose(tflite.run(batch), onnx.run(batch), atol=1e-3)


def kernels(content):
    """Each convolution's weights, as shares of the largest in their output channel."""
    interpreter = Interpreter(model_content=content)
    interpreter.allocate_tensors()
    found = [
        interpreter.get_tensor(tensor["index"]).astype(float).reshape(tensor["shape"][0], -1)
        for tensor in interpreter.get_tensor_details()
        if len(tensor["shape"]) == 4 and tensor["shape"][0] > 1 and tensor["dtype"] != np.float32
    ]
    return np.sort(np.concatenate([(one / np.abs(one).max(axis=1, keepdims=True)).ravel() for one in found]))


def test_float16_has_the_weights_of_int8(bundle):
    as_float, as_int = (kernels(bundle.read(f"{precision}.tflite")) for precision in ("float16", "int8"))
    assert len(as_int) > 400_000
    assert np.mean(np.abs(as_float - as_int) < 0.15 / 127) > 0.999


def test_the_manifest_describes_the_model(bundle):
    manifest = json.loads((bundle.folder / "manifest.json").read_text())
    assert manifest["files"].keys() == set(FILES)
    assert {"size_offsets", "px_per_mm", "classes", "threshold"} <= manifest["spec"].keys()
    assert "simulated" in manifest["training"]["data"]
    assert manifest["accuracy"]["int8.tflite"]["dice"] > 0.6
    assert (bundle.folder / "int8.tflite").stat().st_size < 2e6


def test_a_file_that_finds_nothing_is_refused_and_nothing_is_written(bundle, tmp_path, monkeypatch):
    monkeypatch.setattr(bundling, "convert", lambda *_: [("int8.tflite", bundle.read("int8.tflite"))])
    findings, calls = bundling.findings, []

    def second_is_blind(run, *args):
        calls.append(run)
        return findings(run if len(calls) == 1 else lambda batch: run(batch) - 100, *args)

    monkeypatch.setattr(bundling, "findings", second_is_blind)
    with pytest.raises(SkinreadError, match=r"int8\.tflite loses"):
        bundling.export_bundle(SHIPPED, tmp_path / "out", ["int8.tflite"], check_images=4)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("dice_loss", "shift_mm", "passes"),
    [(0.009, 0.09, True), (0.011, 0, False), (0, 0.11, False), (0, -0.11, False), (-0.05, 0, True)],
)
def test_the_limits_of_the_check(dice_loss, shift_mm, passes):
    keras = Findings(np.full(20, 0.9), np.full(20, 5.0))
    converted = Findings(keras.dice - dice_loss, keras.mean_mm + shift_mm)
    if passes:
        assert compare("int8.tflite", converted, keras)["dice_loss"] == dice_loss
    else:
        with pytest.raises(SkinreadError, match="Nothing was exported"):
            compare("int8.tflite", converted, keras)


def test_two_networks_that_both_find_nothing_do_not_pass_as_equal():
    nothing = Findings(np.zeros(20), np.full(20, np.nan))
    with pytest.raises(SkinreadError, match="finds only 0 of 20"):
        compare("int8.tflite", nothing, nothing)
