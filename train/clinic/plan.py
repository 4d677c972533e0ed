"""Everything that is settled before training on a clinic's folder starts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import train.wheal
from edge.errors import SkinreadError
from edge.inference.bundle import Bundle, open_bundle, sha256
from edge.prick.reader import DEFAULT_MODEL
from edge.prick.segment import KIND
from train.clinic.case import Case
from train.clinic.crops import clinic_crops
from train.clinic.split import Split, patients, split_by_patient
from train.wheal.recipe import Recipe
from train.wheal.run import OwnData, open_run

SHIPPED_WEIGHTS = Path(train.wheal.__file__).parent / "shipped"


@dataclass(frozen=True)
class Start:
    """The weights to go on from, if any, and the model that the new one has to beat."""

    weights: Path | None
    old: Bundle


@dataclass(frozen=True)
class Plan:
    recipe: Recipe
    split: Split
    own: OwnData


def find_start(architecture: str, earlier_run: Path | None, from_scratch: bool) -> Start:
    if from_scratch:
        return Start(None, open_bundle(DEFAULT_MODEL, KIND))
    if earlier_run:
        run = open_run(earlier_run)
        if run.recipe.architecture != architecture:
            raise SkinreadError(
                "bad-weights",
                f"{earlier_run} is another network. Add --architecture {run.recipe.architecture}.",
            )
        return Start(run.weights.resolve(), open_bundle(earlier_run.resolve(), KIND))
    weights = SHIPPED_WEIGHTS / f"{architecture}.npz"
    if not weights.is_file():
        raise SkinreadError(
            "no-weights", f"No weights are shipped for {architecture}. Give --from-scratch or --start-from."
        )
    return Start(weights, open_bundle(architecture, KIND))


def own_data_of(bundle: Bundle) -> dict[str, Any]:
    """What a model's manifest says of the clinic's photos that it learnt from."""
    return dict(bundle.training.get("own_data", {"photo_ids": [], "simulated": True}))


def make_plan(
    cases: Sequence[Case], recipe: Recipe, start: Start, held_out_percent: int, as_paper: bool
) -> Plan:
    earlier = own_data_of(start.old)
    split = split_by_patient(cases, held_out_percent, recipe.seed, set(earlier["photo_ids"]))
    summary = {
        "photos": len(split.training),
        "patients": len(patients(split.training)),
        "wheals": sum(len(case.wheals_px) for case in split.training),
        "simulated": earlier["simulated"] and all(case.entry.simulated for case in split.training),
        "as_paper": as_paper,
        "start_sha256": sha256(start.weights.read_bytes()) if start.weights else None,
        "photo_ids": sorted({*earlier["photo_ids"], *(case.photo_id for case in split.training)}),
    }
    digest = sha256(repr((split.training_sha256, summary)).encode())
    return Plan(
        replace(recipe, start_from=start.weights, own_data=digest),
        split,
        OwnData(partial(clinic_crops, split.training, recipe.seed, as_paper), summary),
    )
