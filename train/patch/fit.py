"""Fit a dataset's forests, and set their thresholds and calibration without touching the test set."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from edge.arrays import Array
from edge.patch.model import ForestName, ForestSpec, impute, log_odds
from train.patch.dataset import Dataset, Rows
from train.patch.metrics import screening_threshold
from train.patch.pipeline import Recipe
from train.patch.validation import Split, Validated, held_out_patients, predict, split_rows, validate


@dataclass(frozen=True)
class Fitted:
    spec: ForestSpec
    validated: Validated


def fit_forests(dataset: Dataset, recipe: Recipe) -> dict[ForestName, Fitted]:
    """Both forests hold out the same patients."""
    held_out = held_out_patients(dataset.single, recipe.seed)
    hours = [] if dataset.hours is None else np.unique(dataset.hours[dataset.single.index]).tolist()
    forests: dict[ForestName, Fitted] = {
        "single": _fit(split_rows(dataset.single, held_out), recipe, hours, ())
    }
    if change := dataset.change:
        forests["change"] = _fit(split_rows(change.rows, held_out), recipe, change.hours, change.changing)
    return forests


def _fit(split: Split, recipe: Recipe, hours: Sequence[float], changing: Sequence[int]) -> Fitted:
    validated = validate(recipe.fit, split)
    votes = _votes_as_on_device(validated)
    platt = LogisticRegression().fit(log_odds(votes)[:, None], split.train.positive)
    spec = ForestSpec(
        split.train.features,
        _medians(split.train).tolist(),
        changing,
        hours,
        screening_threshold(split.train.positive, votes),
        # A forest that learnt nothing gets a flat calibration, never a reversed one.
        (float(platt.coef_[0, 0]), float(platt.intercept_[0]))
        if platt.coef_[0, 0] > 0
        else (0.0, float(log_odds(split.train.positive.mean()))),
    )
    return Fitted(spec, validated)


def _votes_as_on_device(validated: Validated) -> Array:
    """Out-of-fold votes with gaps filled by medians, since the device has no neighbours to impute from."""
    train, votes = validated.split.train, validated.out_of_fold.copy()
    if np.isnan(train.values).any():
        for model, (fitted, held) in zip(validated.fold_models, validated.split.folds, strict=True):
            votes[held] = predict(model["model"], impute(train.values[held], _medians(train.take(fitted))))
    return votes


def _medians(rows: Rows) -> Array:
    """0 for a feature that is always missing, as in the pipeline's imputer."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        medians: Array = np.nan_to_num(np.nanmedian(rows.values, axis=0))
    return medians
