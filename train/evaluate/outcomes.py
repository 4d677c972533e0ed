"""Detection and the call at 3 mm, as one value for each wheal or site that a figure averages."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from edge.arrays import Array
from edge.prick.rules import THRESHOLD_MM
from edge.prick.site import shown
from train.evaluate.rows import Row

Reference = Literal["outlines", "ruler"]


@dataclass(frozen=True)
class Outcome:
    """A row as one reference judges it. `true_mm` is 0 where that has no wheal."""

    row: Row
    true_mm: float
    found: bool

    @property
    def model_mm(self) -> float:
        return self.row.model.longest_mm if self.row.model and not self.row.unreadable else 0.0

    @property
    def false(self) -> bool:
        return not self.true_mm and self.model_mm > 0

    @property
    def positive(self) -> bool:
        return shown(self.true_mm) >= THRESHOLD_MM

    @property
    def negative(self) -> bool:
        """A false wheal away from every site can only count against the model."""
        return not self.positive and (self.row.listed or self.model_mm >= THRESHOLD_MM)

    @property
    def right(self) -> bool:
        """A positive wheal that was missed, and a site that wasn't read, are wrong."""
        if self.positive:
            return self.found and self.model_mm >= THRESHOLD_MM
        return not self.row.unreadable and self.model_mm < THRESHOLD_MM


@dataclass(frozen=True)
class Sample:
    values: Array
    patients: Array


def outcomes(rows: Sequence[Row], reference: Reference) -> Iterator[Outcome]:
    for row in rows:
        if reference == "outlines":
            if row.labelled:
                yield Outcome(row, row.outline.longest_mm if row.outline else 0.0, row.found)
        elif row.ruler:
            yield Outcome(row, row.ruler.longest_mm, row.found)
        elif row.false and row.photo_has_rulers:
            yield Outcome(row, 0.0, False)


def sample(chosen: Sequence[Outcome], value: Callable[[Outcome], float | None]) -> Sample:
    return Sample(np.array([value(o) for o in chosen], float), np.array([o.row.patient for o in chosen]))


def detection(judged: Sequence[Outcome], least_false_mm: float = 0.0) -> Sample:
    """Its mean is the paper's equation 1: found ÷ (expected + false)."""
    counted = [o for o in judged if o.true_mm or (o.false and o.model_mm >= least_false_mm)]
    return sample(counted, lambda o: bool(o.true_mm) and o.found)


def dice(judged: Sequence[Outcome]) -> Sample:
    return sample([o for o in judged if o.row.dice is not None], lambda o: o.row.dice)


def longest_error_mm(judged: Sequence[Outcome]) -> Sample:
    """A wheal with no outline from the model is out by its whole size."""
    return sample([o for o in judged if o.true_mm], lambda o: abs(o.model_mm - o.true_mm))


def sensitivity(judged: Sequence[Outcome]) -> Sample:
    return sample([o for o in judged if o.positive], lambda o: o.right)


def specificity(judged: Sequence[Outcome]) -> Sample:
    """Empty unless a negative site is known: false wheals alone would always give 0."""
    negatives = [o for o in judged if o.negative]
    return sample(negatives if any(o.row.listed for o in negatives) else [], lambda o: o.right)
