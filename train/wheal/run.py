"""A training run's folder: its recipe, its checkpoint while it runs, and its weights at the end."""

import json
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from edge.errors import SkinreadError
from train.simulate.skin import Materials
from train.wheal.crops import CropSet, Simulation, simulated_crops
from train.wheal.recipe import Recipe
from train.wheal.weights import save_weights

RECIPE, WEIGHTS, OWN_DATA, _CROPS = "recipe.json", "weights.npz", "own-data.json", "crops.npy"
_FIRST_WEIGHTS = "before-mining.npz"
SIMULATED_LIMITS = (
    "Trained on simulated wheals and not clinically validated. A clinician confirms each result."
)
OWN_DATA_LIMITS = (
    "Trained on a clinic's photos and simulated wheals, and not clinically validated. A clinician confirms "
    "each result."
)


@dataclass(frozen=True)
class OwnData:
    """`crops` cuts them into a folder's scratch space. `summary` goes into the manifest."""

    crops: Callable[[Path], AbstractContextManager[list[CropSet]]]
    summary: dict[str, Any]


@dataclass(frozen=True)
class TrainedRun:
    recipe: Recipe
    weights: Path

    @property
    def description(self) -> dict[str, Any]:
        """For the manifest, which travels, so it names files without their paths."""
        recipe = {
            key: value.name if isinstance(value, Path) else value
            for key, value in asdict(self.recipe).items()
            if key != "own_data"
        }
        skin = "photos of real skin" if self.recipe.skin else "procedural skin"
        data = f"{self.recipe.crops} simulated crops on {skin}"
        if not self.recipe.own_data:
            return {"data": data, "limits": SIMULATED_LIMITS, "recipe": recipe}
        own = json.loads(self.weights.with_name(OWN_DATA).read_bytes())
        return {
            "data": f"{own['photos']} labelled photos of {own['patients']} patients, and {data}",
            "limits": SIMULATED_LIMITS if own["simulated"] else OWN_DATA_LIMITS,
            "recipe": recipe,
            "own_data": own,
        }


def _read_recipe(folder: Path) -> Recipe:
    saved = json.loads((folder / RECIPE).read_bytes())
    paths = {field.name for field in fields(Recipe) if field.type == Path | None}
    saved |= {key: Path(saved[key]) for key in paths if saved.get(key)}
    return Recipe(**saved)


def open_run(folder: Path) -> TrainedRun:
    if not (folder / RECIPE).exists() or not (folder / WEIGHTS).exists():
        raise SkinreadError(
            "no-run", f"{folder} holds no finished training. Give the --out folder of `skinread train wheal`."
        )
    return TrainedRun(_read_recipe(folder), folder / WEIGHTS)


def _claim(folder: Path, recipe: Recipe) -> None:
    """A folder belongs to one recipe, so that resuming can't mix two runs or overwrite one."""
    folder.mkdir(parents=True, exist_ok=True)
    if not any(folder.iterdir()):
        (folder / RECIPE).write_text(
            json.dumps(asdict(recipe), indent=2, default=str) + "\n", encoding="utf-8"
        )
    elif not (folder / RECIPE).exists() or _read_recipe(folder) != recipe:
        raise SkinreadError(
            "folder-taken",
            f"{folder} holds something else. Give another --out, or the same options as before to resume.",
        )


def _train(recipe: Recipe, folder: Path, own: OwnData | None) -> None:
    """The mapped crops are let go on return, without which Windows couldn't delete their file."""
    from train.wheal.fit import fit
    from train.wheal.mining import fit_hard_negatives

    if own:
        (folder / OWN_DATA).write_text(json.dumps(own.summary, indent=2) + "\n", encoding="utf-8")
    simulation = Simulation(recipe.crops, recipe.seed, recipe.skin, recipe.spectra)
    with own.crops(folder) if own else nullcontext([]) as own_sets:
        simulated = simulated_crops(simulation, folder / _CROPS)
        # A batch draws equally from each set, so half of it is simulated.
        sets = [crops for labelled in own_sets for crops in (labelled, simulated)] or [simulated]
        if not (folder / _FIRST_WEIGHTS).exists():
            save_weights(fit(recipe, sets, folder), folder / _FIRST_WEIGHTS)
        if recipe.skin and recipe.mining_steps:
            save_weights(fit_hard_negatives(recipe, folder / _FIRST_WEIGHTS, sets, folder), folder / WEIGHTS)
        else:
            (folder / _FIRST_WEIGHTS).replace(folder / WEIGHTS)


def train_wheal(recipe: Recipe, folder: Path, own: OwnData | None = None) -> TrainedRun:
    """Train into `folder`, or go on from where an interrupted run of the same recipe stopped."""
    Materials.load(recipe.skin, recipe.spectra, held_out=True)  # a wrong path must not claim the folder
    _claim(folder, recipe)
    if not (folder / WEIGHTS).exists():
        _train(recipe, folder, own)
    for scratch in (folder / _CROPS, folder / _FIRST_WEIGHTS, *folder.glob("*.weights.h5")):
        scratch.unlink(missing_ok=True)
    return open_run(folder)
