"""Predicted outlines against reference ones, wheal by wheal."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge.arrays import Array
from edge.imaging.unwrap import Grid

FOUND_DICE = 0.5
_RASTER_PX = 160


@dataclass(frozen=True)
class Match:
    """A reference wheal's best overlap. With none, `predicted` is `None` and Dice is 0."""

    predicted: int | None
    dice: float

    @property
    def found(self) -> bool:
        return self.dice >= FOUND_DICE


def dice(one: Array, other: Array) -> float:
    if (one.min(axis=0) > other.max(axis=0)).any() or (other.min(axis=0) > one.max(axis=0)).any():
        return 0.0
    both = np.vstack([one, other])
    grid = Grid(both.min(axis=0), _RASTER_PX / float(np.ptp(both, axis=0).max()))
    a, b = (grid.fill((_RASTER_PX, _RASTER_PX), [outline]) for outline in (one, other))
    return 2 * np.count_nonzero(a & b) / (np.count_nonzero(a) + np.count_nonzero(b))


def match(references: Sequence[Array], predictions: Sequence[Array]) -> list[Match]:
    """One match for each reference. No prediction serves twice."""
    overlaps = np.array([[dice(r, p) for p in predictions] for r in references]).reshape(
        len(references), len(predictions)
    )
    matches = [Match(None, 0.0)] * len(references)
    while overlaps.any():
        reference, predicted = divmod(int(overlaps.argmax()), len(predictions))
        matches[reference] = Match(predicted, float(overlaps[reference, predicted]))
        overlaps[reference], overlaps[:, predicted] = 0, 0
    return matches
