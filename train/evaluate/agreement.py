"""How two ways of measuring the same wheals agree: Bland-Altman, Pearson and Wilcoxon."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import wilcoxon

from edge.arrays import Array
from train.statistics import Estimate, bootstrap, ratio

LEAST_WHEALS = 3
_LIMIT_SDS = 1.96


@dataclass(frozen=True)
class Paired:
    """Two methods' values for the same wheals. `missed` marks those that the model didn't find."""

    names: tuple[str, str]
    first: Array
    second: Array
    patients: Array
    missed: Array

    @property
    def found(self) -> "Paired":
        kept = ~self.missed
        return Paired(self.names, self.first[kept], self.second[kept], self.patients[kept], self.missed[kept])


@dataclass(frozen=True)
class Agreement:
    """Differences are first minus second, and the line is first = slope × second + intercept."""

    wheals: int
    bias: Estimate
    lower_limit: Estimate
    upper_limit: Estimate
    trend: Estimate  # of the difference against the mean; 0 if the bias is the same at every size
    pearson: Estimate
    slope: float
    intercept: float
    wilcoxon_p: float
    wilcoxon_by_patient_p: float  # on each patient's mean difference, since one's wheals aren't independent


def agreement(paired: Paired) -> Agreement | None:
    first, second, patients = paired.first, paired.second, paired.patients
    if len(first) < LEAST_WHEALS:
        return None
    # Rounding keeps float error from turning equal sizes into differences.
    differences = np.round(first - second, 9)
    columns = np.array([first, second, differences, (first + second) / 2])
    *estimates, slope, intercept = bootstrap(lambda rows: _figures(columns[:, rows]), patients)
    by_patient = np.array([differences[patients == name].mean() for name in np.unique(patients)])
    bias, lower, upper, trend, pearson = estimates
    p_values = _wilcoxon_p(differences), _wilcoxon_p(by_patient)
    return Agreement(len(first), bias, lower, upper, trend, pearson, slope.value, intercept.value, *p_values)


def _figures(columns: Array) -> Array:
    first, second, bias, _ = means = columns.mean(axis=1)
    centred = columns - means[:, None]
    sums = (centred @ centred.T).round(12)
    spread = _LIMIT_SDS * np.sqrt(ratio(sums[2, 2], columns.shape[1] - 1))
    pearson, slope = ratio(sums[0, 1], np.sqrt(sums[0, 0] * sums[1, 1])), ratio(sums[0, 1], sums[1, 1])
    trend = ratio(sums[2, 3], sums[3, 3])
    return np.array([bias, bias - spread, bias + spread, trend, pearson, slope, first - slope * second])


def _wilcoxon_p(differences: Array) -> float:
    """Two-sided, with zeros dropped."""
    differences = differences[differences != 0]
    return float(wilcoxon(differences).pvalue) if len(differences) > 1 else np.nan
