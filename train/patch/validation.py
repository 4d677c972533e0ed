"""The paper's protocol: a test set and five folds, both by patient, with all learning inside each fold."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold, GroupShuffleSplit

from edge.arrays import Array
from edge.errors import SkinreadError
from train.patch.dataset import Rows
from train.statistics import auc

SEED = 42
FOLDS = 5
_LEAST_PATIENTS = 7  # five folds and two to test

Fit = Callable[[Rows], Any]  # gives something with `predict_proba`


@dataclass(frozen=True)
class Split:
    train: Rows
    test: Rows
    folds: tuple[tuple[Array, Array], ...]  # indices into `train`, to fit and to validate


@dataclass(frozen=True)
class Validated:
    split: Split
    fold_models: tuple[Any, ...]
    out_of_fold: Array
    model: Any
    test_scores: Array

    @property
    def cv_auc(self) -> float:
        return auc(self.split.train.positive, self.out_of_fold)

    @property
    def fold_aucs(self) -> list[float]:
        return [auc(self.split.train.positive[held], self.out_of_fold[held]) for _, held in self.split.folds]


def held_out_patients(rows: Rows, seed: int = SEED) -> Array:
    if (count := len(set(rows.patients))) < _LEAST_PATIENTS:
        raise SkinreadError(
            "too-few-patients",
            f"Only {count} patients have a graded row, and a split by patient needs {_LEAST_PATIENTS}. "
            "Add more.",
        )
    _, test = next(
        GroupShuffleSplit(1, test_size=0.2, random_state=seed).split(rows.values, None, rows.patients)
    )
    return np.unique(rows.patients[test])


def split_rows(rows: Rows, held_out: Array) -> Split:
    is_test = np.isin(rows.patients, held_out)
    train, test = rows.take(~is_test), rows.take(is_test)
    if len(set(train.patients)) < FOLDS or not len(test):
        raise SkinreadError(
            "too-few-patients",
            "Too few patients have these readings for a test set and five folds. Add more.",
        )
    folds = tuple(GroupKFold(FOLDS).split(train.values, None, train.patients))
    assert_apart(train, test)
    for fitted, held in folds:
        assert_apart(train.take(fitted), train.take(held))
        if np.bincount(train.positive[fitted], minlength=2).min() < 2:
            raise SkinreadError(
                "too-few-labels",
                f"{rows.positive.sum()} rows are positive and {(~rows.positive).sum()} negative, which "
                "leaves a fold with too few of one kind. Check --label and --positive, or add patients of "
                "both kinds.",
            )
    return Split(train, test, folds)


def assert_apart(one: Rows, other: Rows) -> None:
    if shared := set(one.patients) & set(other.patients):
        raise AssertionError(f"{len(shared)} patients are on both sides of a split.")


def predict(model: Any, values: Array) -> Array:
    return np.asarray(model.predict_proba(values)[:, 1], float)


def validate(fit: Fit, split: Split, combine: Callable[[list[Any]], Any] | None = None) -> Validated:
    """The test set is scored by a fit to all training rows, or else by what `combine` makes of the folds'."""
    models = [fit(split.train.take(fitted)) for fitted, _ in split.folds]
    out_of_fold = np.empty(len(split.train))
    for model, (_, held) in zip(models, split.folds, strict=True):
        out_of_fold[held] = predict(model, split.train.values[held])
    final = combine(models) if combine else fit(split.train)
    return Validated(split, tuple(models), out_of_fold, final, predict(final, split.test.values))
