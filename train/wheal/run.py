"""A training run's folder: its recipe, its checkpoint while it runs, and its weights at the end."""

import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from edge.errors import SkinreadError
from train.simulate.skin import Materials
from train.wheal.crops import Simulation, simulated_crops
from train.wheal.recipe import Recipe
from train.wheal.weights import save_weights

RECIPE, WEIGHTS, _CROPS = "recipe.json", "weights.npz", "crops.npy"
SIMULATED_LIMITS = (
    "Trained on simulated wheals and not clinically validated. A clinician confirms each result."
)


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
        }
        skin = "photos of real skin" if self.recipe.skin else "procedural skin"
        return {
            "data": f"{self.recipe.crops} simulated crops on {skin}",
            "limits": SIMULATED_LIMITS,
            "recipe": recipe,
        }


def _read_recipe(folder: Path) -> Recipe:
    saved = json.loads((folder / RECIPE).read_bytes())
    paths = {field.name for field in fields(Recipe) if field.type == Path | None}
    return Recipe(**{key: Path(value) if key in paths and value else value for key, value in saved.items()})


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


def train_wheal(recipe: Recipe, folder: Path) -> TrainedRun:
    """Train into `folder`, or go on from where an interrupted run of the same recipe stopped."""
    from train.wheal.fit import CHECKPOINT, fit

    Materials.load(recipe.skin, recipe.spectra, held_out=True)  # a wrong path must not claim the folder
    _claim(folder, recipe)
    if not (folder / WEIGHTS).exists():
        simulation = Simulation(recipe.crops, recipe.seed, recipe.skin, recipe.spectra)
        save_weights(fit(recipe, [simulated_crops(simulation, folder / _CROPS)], folder), folder / WEIGHTS)
    for scratch in (_CROPS, CHECKPOINT):
        (folder / scratch).unlink(missing_ok=True)
    return open_run(folder)
