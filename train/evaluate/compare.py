"""An old and a new model on the same held-out patients."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from edge.arrays import Array
from train.evaluate import outcomes
from train.evaluate.outcomes import Outcome, Sample
from train.evaluate.rows import Row
from train.statistics import Estimate, bootstrap, ratio

LEAST_PATIENTS = 5
Verdict = Literal["better", "worse", "mixed", "unclear", "too-few-patients"]
# With the sign of an improvement.
_FIGURES: dict[str, tuple[Callable[[Sequence[Outcome]], Sample], int]] = {
    "detection": (outcomes.detection, 1),
    "dice": (outcomes.dice, 1),
    "longest_error_mm": (outcomes.longest_error_mm, -1),
    "sensitivity": (outcomes.sensitivity, 1),
    "specificity": (outcomes.specificity, 1),
}


@dataclass(frozen=True)
class Change:
    old: float
    new: float
    change: Estimate


@dataclass(frozen=True)
class Comparison:
    figures: dict[str, Change]
    verdict: Verdict


def compare(old: Sequence[Row], new: Sequence[Row], patients: Sequence[str]) -> Comparison:
    """Both models are scored on each draw of patients, so the interval is that of a paired difference."""
    judged = [list(outcomes.outcomes(rows, "outlines")) for rows in (old, new)]
    figures = {name: _change([of(one) for one in judged], patients) for name, (of, _) in _FIGURES.items()}
    gains = [np.multiply((f.change.low, f.change.high), _FIGURES[name][1]) for name, f in figures.items()]
    better, worse = any((gain > 0).all() for gain in gains), any((gain < 0).all() for gain in gains)
    # A missed allergy is the worst error, so no gain elsewhere makes up for one, even if it may be chance.
    worse |= better and figures["sensitivity"].change.value < 0
    if len(patients) < LEAST_PATIENTS:
        return Comparison(figures, "too-few-patients")
    return Comparison(
        figures, "mixed" if better and worse else "better" if better else "worse" if worse else "unclear"
    )


def _change(samples: Sequence[Sample], patients: Sequence[str]) -> Change:
    totals = np.zeros((len(patients), 2, 2))
    for model, sample in enumerate(samples):
        for patient, value in zip(sample.patients, sample.values, strict=True):
            totals[patients.index(patient), model] += value, 1

    def means(drawn: Array) -> Array:
        old, new = (ratio(*total) for total in totals[drawn].sum(axis=0))
        return np.array([old, new, new - old])

    old, new, change = bootstrap(means, np.array(patients))
    return Change(old.value, new.value, change)
