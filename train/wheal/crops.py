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

from edge.arrays import Array, rotated
from edge.inference.normalise import NORMALISATIONS
from train.simulate.crops import LABELS, render_crop
from train.simulate.fields import Rng
from train.simulate.skin import Materials
from train.wheal.networks import Architecture

# Crops are stored finer than any network reads them, so that augmenting doesn't blur them.
STORED_PX, STORED_PX_PER_MM = 160, 4.0
UNKNOWN = -1.0
UNLABELLED = "unlabelled"  # a label that marks skin about which nothing is known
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


def _render_chunk(seed: int, indices: range) -> Array:
    crops = (
        render_crop(np.random.default_rng([seed, i]), _materials, STORED_PX, STORED_PX_PER_MM)
        for i in indices
    )
    return np.stack([np.dstack([crop.rgb, crop.labels]) for crop in crops])


def simulated_crops(simulation: Simulation, cache: Path) -> CropSet:
    """Render the crops into the file `cache` on every core, unless it is there already."""
    if not cache.exists():
        partial = cache.with_suffix(".partial")
        shape = (simulation.count, STORED_PX, STORED_PX, 3 + len(LABELS))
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
            render = functools.partial(_render_chunk, simulation.seed)
            for pixels in pool.map(render, chunks):
                file.write(pixels.data)
                progress.update(len(pixels))
        partial.replace(cache)
    return CropSet(np.load(cache, mmap_mode="r"))


def _random_view(rng: Rng, network: Architecture) -> Array:
    """From a stored crop to the network's: flipped, turned, zoomed, stretched and shifted."""
    degrees = rng.uniform(0, 360) if rng.random() < 0.3 else 90 * rng.integers(4) + rng.normal(0, 5)
    zoom = network.px_per_mm / STORED_PX_PER_MM * np.exp(rng.uniform(-0.08, 0.22) + rng.normal(0, 0.05, 2))
    linear = rotated(np.diag(zoom * [rng.choice([-1, 1]), 1]), np.radians(degrees))
    spare_px = abs(zoom.mean() * STORED_PX - network.crop_px) / 2 + 2
    if rng.random() < 0.15:  # far enough to show the mirror image that the device pads a photo's edge with
        spare_px += 0.35 * network.crop_px
    centre = (network.crop_px - 1) / 2 + rng.uniform(-spare_px, spare_px, 2)
    return np.column_stack([linear, centre - linear @ np.full(2, (STORED_PX - 1) / 2)])


def _example(rng: Rng, crops: CropSet, network: Architecture, output_px: int) -> tuple[Array, Array]:
    pixels = np.asarray(crops.pixels[rng.integers(len(crops.pixels))])
    planes, place = cv2.split(pixels), _random_view(rng, network)

    def viewed(image: Array) -> Array:
        return cv2.warpAffine(image, place, (network.crop_px,) * 2, borderMode=cv2.BORDER_REFLECT)

    gamma = np.exp(rng.normal(0, 0.15) + rng.normal(0, 0.04, 3))
    gain = rng.uniform(1, 1.35) if rng.random() < 0.08 else 1.0  # overexposed, so that red clips
    curve = np.minimum(gain * (np.arange(256)[:, None, None] / 255) ** gamma, 1)
    rgb = cv2.LUT(viewed(cv2.merge(planes[:3])), np.rint(255 * curve).astype(np.uint8))

    size = (output_px, output_px)
    known = {
        name: cv2.resize(viewed(plane), size, interpolation=cv2.INTER_AREA).astype(np.float32) / 255
        for name, plane in zip(crops.labels, planes[3:], strict=True)
        if name in (*network.classes, UNLABELLED)
    }
    known["other"] = 1 - known["wheal"] - known.get("tag", 0)
    target = np.dstack([known.get(name, np.full(size, UNKNOWN, np.float32)) for name in network.classes])
    if UNLABELLED in known:
        target[known[UNLABELLED] > 0] = UNKNOWN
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
