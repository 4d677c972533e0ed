"""Confidence intervals that respect patients: rows of one patient are not independent."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from edge.arrays import Array

DRAWS = 2000


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval. NaN means that the data cannot give it."""

    value: float
    low: float
    high: float

    def text(self, digits: int = 3) -> str:
        if np.isnan(self.value):
            return "n/a"
        interval = "" if np.isnan(self.low) else f" ({self.low:.{digits}f} to {self.high:.{digits}f})"
        return f"{self.value:.{digits}f}{interval}"


def bootstrap(
    statistic: Callable[[Array], Array | float], patients: Array, draws: int = DRAWS, seed: int = 42
) -> list[Estimate]:
    """One estimate for each value that `statistic` computes from row indices, drawing whole patients.

    A draw on which a value is NaN, such as an AUC with no positive row, is left out of its interval.
    """
    names, owner = np.unique(patients, return_inverse=True)
    rows = np.arange(len(owner))
    counts = np.random.default_rng(seed).multinomial(len(names), np.full(len(names), 1 / len(names)), draws)
    drawn = np.array([np.atleast_1d(statistic(np.repeat(rows, count[owner]))) for count in counts])
    estimates = []
    for value, column in zip(np.atleast_1d(statistic(rows)), drawn.T, strict=True):
        known = column[~np.isnan(column)]
        low, high = np.percentile(known, [2.5, 97.5]) if len(known) and len(names) > 1 else (np.nan, np.nan)
        estimates.append(Estimate(float(value), float(low), float(high)))
    return estimates


def ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan


def auc(positive: Array, scores: Array) -> float:
    """The area under the ROC curve, quick enough to bootstrap. NaN where a class is absent."""
    negatives, positives = np.sort(scores[~positive]), scores[positive]
    twice_beaten = np.searchsorted(negatives, positives) + np.searchsorted(negatives, positives, "right")
    return ratio(twice_beaten.sum() / 2, len(negatives) * len(positives))
