"""Hard negatives: views of real skin in which a network sees a wheal that isn't there."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from edge.arrays import Array
from edge.imaging.colour import to_log, to_srgb
from edge.inference.normalise import NORMALISATIONS
from train.simulate.fields import Rng, chance, log_uniform
from train.simulate.skin import Materials, SkinPhoto
from train.wheal.crops import STORED_PX, UNLABELLED, CropSet
from train.wheal.fit import fit
from train.wheal.networks import Architecture, Model, architecture
from train.wheal.recipe import Recipe
from train.wheal.weights import load_weights

_VIEWS_TRIED = 8  # for each one kept
_MOST_KEPT = 2500
_BATCH = 64


def _view(rng: Rng, photo: SkinPhoto) -> Array:
    """At any size, contrast and tint, so that a few hundred photos can't be learnt by heart."""
    log = to_log(photo.rgb)
    level = np.median(log[::8, ::8], axis=(0, 1))
    mixing = log_uniform(rng, 0.6, 1.7) * (np.eye(3) + rng.normal(0, 0.12, (3, 3)))
    side_px = len(log)
    place: Array = cv2.getRotationMatrix2D(
        (side_px / 2,) * 2, rng.uniform(0, 360), log_uniform(rng, 0.4, 1.1)
    )
    place[:, :2] *= np.exp(rng.normal(0, 0.12, 2)) * [rng.choice([-1, 1]), 1]
    place[:, 2] = STORED_PX / 2 - place[:, :2] @ rng.uniform(0.25, 0.75, 2) * side_px

    def viewed(image: Array) -> Array:
        return cv2.warpAffine(image, place, (STORED_PX, STORED_PX), borderMode=cv2.BORDER_REFLECT)

    detail = cv2.transform(viewed(log - level), mixing)
    if chance(rng, 0.5):
        detail = cv2.GaussianBlur(detail, (0, 0), rng.uniform(0.3, 1.0))
    rgb = np.rint(255 * to_srgb(np.exp(detail + level + rng.normal(0, 0.1, 3)))).astype(np.uint8)
    lesion = np.zeros(log.shape[:2], np.uint8)
    if not photo.unlike_a_wheal:
        cv2.circle(lesion, (side_px // 2, side_px // 2), side_px // 3, 255, cv2.FILLED)
    return np.dstack([rgb, np.zeros_like(rgb[..., 0]), viewed(lesion)])


def hard_negatives(
    model: Model, network: Architecture, materials: Materials, count: int, seed: int
) -> CropSet:
    def view(index: int) -> Array:
        rng = np.random.default_rng([seed, index, 0, 0, 1])
        return _view(rng, materials.photos[rng.integers(len(materials.photos))])

    def strongest(views: list[Array]) -> Array:
        small = np.array(
            [cv2.resize(one, (network.crop_px,) * 2, interpolation=cv2.INTER_LINEAR) for one in views]
        )
        normalise = NORMALISATIONS[network.normalisation]
        logits = model.predict_on_batch(
            np.array([normalise(one[..., :3], network.px_per_mm) for one in small])
        )
        step = network.crop_px // logits.shape[1]
        peaks: Array = np.where(small[:, ::step, ::step, -1] > 0, -np.inf, logits[..., 0].astype(float)).max(
            (1, 2)
        )
        return peaks

    tried = range(_VIEWS_TRIED * count)
    peaks = np.concatenate(
        [
            strongest([view(i) for i in tried[first : first + _BATCH]])
            for first in tqdm(tried[::_BATCH], "Mining")
        ]
    )
    return CropSet(np.array([view(index) for index in np.argsort(-peaks)[:count]]), ("wheal", UNLABELLED))


def fit_hard_negatives(recipe: Recipe, weights: Path, sets: Sequence[CropSet], folder: Path) -> Model:
    """Go on from `weights`, with the views that fool them as a sixth of each batch."""
    network = architecture(recipe.architecture)
    model = network.build(network.crop_px, network.crop_px)
    load_weights(model, weights)
    materials = Materials.load(recipe.skin, recipe.spectra)
    hard = hard_negatives(model, network, materials, min(_MOST_KEPT, recipe.mining_steps), recipe.seed)
    further = replace(
        recipe,
        steps=recipe.mining_steps,
        seed=recipe.seed + 1,
        start_from=weights,
        learning_rate=(recipe.learning_rate or network.learning_rate) / 6,
    )
    return fit(further, [*islice(cycle(sets), 5), hard], folder, name="mining")
