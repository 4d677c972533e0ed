"""A classifier's figures at a threshold, and the choice of the screening threshold."""

import numpy as np

from edge.arrays import Array
from edge.patch.model import STANDARD_THRESHOLD, shown
from train.patch.dataset import Rows
from train.statistics import DRAWS, Estimate, auc, bootstrap, ratio

SCREENING_SENSITIVITY = 0.95
METRICS = ("auc", "sensitivity", "specificity", "ppv", "npv", "f1")


def screening_threshold(positive: Array, out_of_fold: Array) -> float:
    """The highest threshold, in steps of 0.01, that catches 95% of the positives; 0.5 at most."""
    scores = np.sort(out_of_fold[positive])
    return min(STANDARD_THRESHOLD, shown(scores[int(round((1 - SCREENING_SENSITIVITY) * len(scores), 6))]))


def confusion(positive: Array, scores: Array, threshold: float) -> Array:
    """True negatives, false positives, false negatives and true positives."""
    return np.bincount(2 * positive + (scores.round(6) >= threshold), minlength=4)


def metrics(positive: Array, scores: Array, threshold: float = STANDARD_THRESHOLD) -> Array:
    """The `METRICS`, in order."""
    tn, fp, fn, tp = confusion(positive, scores, threshold).tolist()
    parts = ((tp, fn), (tn, fp), (tp, fp), (tn, fn), (2 * tp, fp + fn))
    return np.array([auc(positive, scores), *(ratio(right, right + wrong) for right, wrong in parts)])


def estimates(
    rows: Rows, scores: Array, threshold: float = STANDARD_THRESHOLD, draws: int = DRAWS
) -> dict[str, Estimate]:
    found = bootstrap(
        lambda some: metrics(rows.positive[some], scores[some], threshold), rows.patients, draws
    )
    return dict(zip(METRICS, found, strict=True))
