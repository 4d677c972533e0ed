"""Writing a trained network as a bundle, with only files that pass the parity check."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from edge.inference.bundle import Bundle, sha256
from edge.inference.network import Network
from edge.inference.runtimes import RUNTIMES, choose_threads
from edge.prick.segment import KIND, NetworkSpec, Tiles
from export.wheal.convert import convert
from export.wheal.parity import as_skin, compare, findings
from export.wheal.sizes import size_offsets
from train.simulate.crops import Crop, render_crop
from train.simulate.skin import Materials
from train.wheal.networks import architecture
from train.wheal.run import TrainedRun
from train.wheal.weights import load_weights

# Seeds have three parts here and two in training, so no crop is shared.
_CALIBRATION, _HELD_OUT = 1, 2
_CROP_PX = 320


def _crops(run: TrainedRun, purpose: int, count: int) -> list[Crop]:
    network, recipe = architecture(run.recipe.architecture), run.recipe
    materials = Materials.load(recipe.skin, recipe.spectra, held_out=purpose == _HELD_OUT)
    return [
        render_crop(
            np.random.default_rng([recipe.seed, index, purpose]), materials, _CROP_PX, network.px_per_mm
        )
        for index in range(count)
    ]


def export_bundle(run: TrainedRun, folder: Path, files: Sequence[str], check_images: int) -> Bundle:
    network = architecture(run.recipe.architecture)
    model = network.build(_CROP_PX, _CROP_PX, batch=1)
    load_weights(model, run.weights)
    spec = NetworkSpec(
        stride=_CROP_PX // model.output_shape[1],
        px_per_mm=network.px_per_mm,
        normalisation=network.normalisation,
        classes=list(network.classes),
        threshold=network.threshold,
        confidence=network.confidence,
        margin_mm=network.margin_mm,
    )
    calibration = [
        tile
        for crop in _crops(run, _CALIBRATION, max(4, check_images // 3))
        for tile in Tiles(as_skin(crop, spec), spec).inputs
    ]
    held_out = _crops(run, _HELD_OUT, check_images)
    keras = findings(model.predict_on_batch, spec, held_out)

    contents, offsets, figures = {}, {}, {"keras": keras.figures}
    for file, content in tqdm(convert(model, files, calibration), "Exporting", len(files), unit=" files"):
        if file.endswith(".tflite"):
            offsets[file] = size_offsets(content)
        runtime = RUNTIMES["litert" if file in offsets else "onnx"]
        converted = Network(runtime, content, offsets.get(file, ()), choose_threads(None))
        figures[file] = compare(file, findings(converted.run, spec, held_out), keras)
        contents[file] = content

    folder.mkdir(parents=True, exist_ok=True)
    for file, content in contents.items():
        (folder / file).write_bytes(content)
    accuracy = {"measured_on": "held-out simulated crops; these are not clinical figures", **figures}
    hashes = {file: sha256(content) for file, content in contents.items()}
    name = run.recipe.architecture + "-own" * bool(run.recipe.own_data)
    bundle = Bundle(
        folder, KIND, name, hashes, asdict(replace(spec, size_offsets=offsets)), run.description, accuracy
    )
    bundle.write_manifest()
    return bundle
