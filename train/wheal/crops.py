"""Sets of labelled crops, and the seeded batches drawn from them."""

import functools
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from edge.arrays import Array
from edge.inference.normalise import NORMALISATIONS
from train.simulate.crops import LABELS, render_crop
from train.simulate.fields import Rng
from train.simulate.skin import Materials
from train.wheal.networks import Architecture

UNKNOWN = -1.0
_CHUNK = 100
_materials: Materials


@dataclass(frozen=True)
class CropSet:
    pixels: Array  # (crops, size, size, 3 + labels) uint8: RGB, and then how much of each pixel is each label
    labels: tuple[str, ...] = LABELS


@dataclass(frozen=True)
class Simulation:
    """Everything that decides a set of simulated crops."""

    count: int
    seed: int
    skin: Path | None = None
    spectra: Path | None = None


def _start_worker(simulation: Simulation) -> None:
    global _materials
    cv2.setNumThreads(1)
    _materials = Materials.load(simulation.skin, simulation.spectra)


def _render_chunk(seed: int, indices: range, size_px: int, px_per_mm: float) -> Array:
    crops = (render_crop(np.random.default_rng([seed, i]), _materials, size_px, px_per_mm) for i in indices)
    return np.stack([np.dstack([crop.rgb, crop.labels]) for crop in crops])


def simulated_crops(simulation: Simulation, network: Architecture, cache: Path) -> CropSet:
    """Render the crops into the file `cache` on every core, unless it is there already."""
    if not cache.exists():
        size, partial = network.crop_px, cache.with_suffix(".partial")
        shape = (simulation.count, size, size, 3 + len(LABELS))
        chunks = [
            range(simulation.count)[start : start + _CHUNK] for start in range(0, simulation.count, _CHUNK)
        ]
        with (
            partial.open("wb") as file,
            ProcessPoolExecutor(None, get_context("spawn"), _start_worker, (simulation,)) as pool,
            tqdm(total=simulation.count, desc="Simulating", unit=" crops") as progress,
        ):
            np.lib.format.write_array_header_1_0(
                file, {"descr": "|u1", "fortran_order": False, "shape": shape}
            )
            render = functools.partial(
                _render_chunk, simulation.seed, size_px=size, px_per_mm=network.px_per_mm
            )
            for pixels in pool.map(render, chunks):
                file.write(pixels.data)
                progress.update(len(pixels))
        partial.replace(cache)
    return CropSet(np.load(cache, mmap_mode="r"))


def _example(rng: Rng, crops: CropSet, network: Architecture, output_px: int) -> tuple[Array, Array]:
    pixels = np.asarray(crops.pixels[rng.integers(len(crops.pixels))])
    if rng.integers(2):
        pixels = cv2.transpose(pixels)
    if (axis := int(rng.integers(-1, 3))) < 2:
        pixels = cv2.flip(pixels, axis)
    planes = cv2.split(pixels)
    gamma = np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.04, 3))
    rgb = cv2.LUT(
        cv2.merge(planes[:3]), np.rint(255 * (np.arange(256)[:, None, None] / 255) ** gamma).astype(np.uint8)
    )

    size = (output_px, output_px)
    known = {
        name: cv2.resize(plane, size, interpolation=cv2.INTER_AREA).astype(np.float32) / 255
        for name, plane in zip(crops.labels, planes[3:], strict=True)
    }
    known["other"] = 1 - known["wheal"] - known.get("tag", 0)
    target = np.dstack([known.get(name, np.full(size, UNKNOWN, np.float32)) for name in network.classes])
    return NORMALISATIONS[network.normalisation](rgb, network.px_per_mm), target


def batch(
    sets: Sequence[CropSet], network: Architecture, output_px: int, size: int, seed: int, step: int
) -> tuple[Array, Array]:
    """Inputs and targets, in equal shares from each set. They depend on the seed and the step alone."""
    rng = np.random.default_rng([seed, step])
    inputs, targets = zip(
        *(_example(rng, sets[i % len(sets)], network, output_px) for i in range(size)), strict=True
    )
    return np.stack(inputs), np.stack(targets)
