import json
import shutil
from dataclasses import replace

import pytest

from edge import PrickReader, SkinreadError
from edge.inference.bundle import SHIPPED, open_bundle


def edit(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (shutil.rmtree, "no-model"),
        (lambda folder: (folder / "int8.tflite").unlink(), "damaged-model"),
        (lambda folder: shutil.copy(folder / "float16.tflite", folder / "int8.tflite"), "damaged-model"),
        (lambda folder: (folder / "manifest.json").write_text("{"), "damaged-model"),
        (lambda folder: (folder / "manifest.json").write_text("[]"), "damaged-model"),
        (lambda folder: edit(folder, lambda m: m["spec"].update(px_per_mm=5)), "damaged-model"),
        (
            lambda folder: replace(open_bundle(folder, "wheal"), spec={"tile": 1}).write_manifest(),
            "damaged-model",
        ),
        (lambda folder: edit(folder, lambda m: m.update(format=2)), "model-too-new"),
        (lambda folder: edit(folder, lambda m: m.update(kind="patch")), "wrong-model"),
    ],
)
def test_a_bad_bundle_is_an_error_and_never_a_fallback(tmp_path, damage, code):
    folder = shutil.copytree(SHIPPED / "compact", tmp_path / "model")
    assert PrickReader(folder).model.file == "int8.tflite"
    damage(folder)
    with pytest.raises(SkinreadError) as refusal:
        PrickReader(folder)
    assert refusal.value.code == code


def test_a_bundle_exported_without_int8_runs_the_file_that_it_has(tmp_path):
    bundle = open_bundle(shutil.copytree(SHIPPED / "compact", tmp_path / "model"), "wheal")
    replace(bundle, files={"float16.tflite": bundle.files["float16.tflite"]}).write_manifest()
    assert PrickReader(bundle.folder).model.file == "float16.tflite"


def test_the_compact_model_is_small_and_only_device_files_ship():
    assert {path.name for path in (SHIPPED / "compact").iterdir()} == {
        "manifest.json",
        "int8.tflite",
        "float16.tflite",
        "int8.onnx",
    }
    assert (SHIPPED / "compact" / "int8.tflite").stat().st_size <= 2_000_000
