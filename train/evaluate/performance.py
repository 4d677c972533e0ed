"""Detection, outline quality and the call at 3 mm, each with its interval by patient."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import binomtest

from edge.prick.rules import THRESHOLD_MM
from edge.prick.site import shown
from train.evaluate import outcomes
from train.evaluate.outcomes import Outcome, Sample, sample
from train.simulate.tones import SKIN_GROUPS
from train.statistics import Estimate, bootstrap

# By the reference's longest diameter as shown, from this many millimetres.
SIZE_BANDS = {"8 mm or more": 8.0, "5 to 7.9 mm": 5.0, "3 to 4.9 mm": THRESHOLD_MM, "under 3 mm": 0.0}
NO_WHEAL = "no wheal"


@dataclass(frozen=True)
class Share(Estimate):
    count: int
    total: int


@dataclass(frozen=True)
class Calls:
    patients: int
    sensitivity: Share
    specificity: Share
    unreadable: int
    wrong: int
    wrong_unflagged: int  # with nothing that asks a person to look


@dataclass(frozen=True)
class Performance:
    wheals: int
    found: int
    missed: int
    false: int
    detection: Share
    detection_ignoring_small_false: Share
    longest_error_mm: Estimate
    at_3_mm: Calls
    by_skin_tone: dict[str, Calls]
    by_size: dict[str, Calls]


@dataclass(frozen=True)
class Segmentation:
    """A missed wheal scores 0 accuracy and whatever Dice it has. The paper leaves it out, as `_found` do."""

    dice: Estimate
    dice_found: Estimate
    accuracy: Estimate
    accuracy_found: Estimate


def mean(of: Sample) -> Estimate:
    if len(set(of.patients)) < 2:
        return Estimate(float(of.values.mean()) if len(of.values) else np.nan, np.nan, np.nan)
    return bootstrap(lambda rows: of.values[rows].sum() / len(rows), of.patients)[0]


def share(of: Sample) -> Share:
    """Drawing patients gives 100% to 100% when nothing went wrong, so the exact interval is a floor."""
    drawn, count, total = mean(of), int(of.values.sum()), len(of.values)
    if np.isnan(drawn.low):
        return Share(drawn.value, np.nan, np.nan, count, total)
    exact = binomtest(count, total).proportion_ci(method="exact")
    return Share(
        drawn.value, min(drawn.low, float(exact.low)), max(drawn.high, float(exact.high)), count, total
    )


def calls(judged: Sequence[Outcome]) -> Calls:
    called = [o for o in judged if o.positive or o.negative]
    return Calls(
        patients=len({o.row.patient for o in called}),
        sensitivity=share(outcomes.sensitivity(called)),
        specificity=share(outcomes.specificity(called)),
        unreadable=sum(o.row.unreadable for o in called),
        wrong=sum(not o.right for o in called),
        wrong_unflagged=sum(not o.right and not o.row.review for o in called),
    )


def size_band(outcome: Outcome) -> str:
    bands = (name for name, least_mm in SIZE_BANDS.items() if shown(outcome.true_mm) >= least_mm)
    return next(bands) if outcome.true_mm else NO_WHEAL


def performance(judged: Sequence[Outcome]) -> Performance:
    wheals = [o for o in judged if o.true_mm]
    found = sum(o.found for o in wheals)
    return Performance(
        wheals=len(wheals),
        found=found,
        missed=len(wheals) - found,
        false=sum(o.false for o in judged),
        detection=share(outcomes.detection(judged)),
        detection_ignoring_small_false=share(outcomes.detection(judged, THRESHOLD_MM)),
        longest_error_mm=mean(outcomes.longest_error_mm(judged)),
        at_3_mm=calls(judged),
        by_skin_tone={name: calls([o for o in judged if o.row.skin_group == name]) for name in SKIN_GROUPS},
        by_size={
            name: calls([o for o in judged if size_band(o) == name])
            for name in (NO_WHEAL, *reversed(SIZE_BANDS))
        },
    )


def segmentation(judged: Sequence[Outcome]) -> Segmentation:
    wheals = [o for o in judged if o.true_mm]
    found = [o for o in wheals if o.found]
    return Segmentation(
        dice=mean(outcomes.dice(wheals)),
        dice_found=mean(outcomes.dice(found)),
        accuracy=mean(sample(wheals, lambda o: o.row.segmentation_accuracy if o.found else 0.0)),
        accuracy_found=mean(sample(found, lambda o: o.row.segmentation_accuracy)),
    )
