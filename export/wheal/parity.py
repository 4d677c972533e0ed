"""Checking that a converted file still finds and measures what the Keras network does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge.errors import SkinreadError
from edge.imaging.unwrap import Grid, Unwrapped
from edge.inference.runtimes import Run
from edge.prick.measure import measure
from edge.prick.segment import NetworkSpec, segment, wheal_blobs, wheal_regions
from train.simulate.crops import Crop
from train.wheal.matching import match

MOST_DICE_LOSS = 0.01
MOST_SHIFT_MM = 0.1
_LEAST_FOUND = 10


@dataclass(frozen=True)
class Findings:
    """For each true wheal. The mean diameter is NaN where the wheal wasn't found."""

    dice: np.ndarray
    mean_mm: np.ndarray

    @property
    def figures(self) -> dict[str, float]:
        found = int(np.isfinite(self.mean_mm).sum())
        return {"wheals": len(self.dice), "found": found, "dice": round(float(self.dice.mean()), 4)}


def as_skin(crop: Crop, spec: NetworkSpec) -> Unwrapped:
    grid = Grid(np.full(2, -0.5 / spec.px_per_mm), spec.px_per_mm)
    return Unwrapped(crop.rgb, np.ones(crop.rgb.shape[:2], np.uint8), grid)


def findings(run: Run, spec: NetworkSpec, crops: Sequence[Crop]) -> Findings:
    dice, mean_mm = [], []
    for crop in crops:
        evidence = segment(as_skin(crop, spec), run, spec)
        outlines = [region.outline_mm for region in wheal_regions(wheal_blobs(evidence, spec), spec)]
        for best in match(crop.whole_outlines_mm, outlines):
            dice.append(best.dice)
            mean_mm.append(
                measure(outlines[best.predicted]).mean_mm
                if best.found and best.predicted is not None
                else np.nan
            )
    return Findings(np.array(dice), np.array(mean_mm))


def compare(file: str, converted: Findings, keras: Findings) -> dict[str, float]:
    """The file's figures, or a refusal."""
    if keras.figures["found"] < _LEAST_FOUND:
        raise SkinreadError(
            "model-finds-nothing",
            f"The network finds only {keras.figures['found']} of {len(keras.dice)} held-out wheals, "
            "so it wasn't exported. Train it for more steps.",
        )
    shifts_mm = converted.mean_mm - keras.mean_mm
    dice_loss = float(keras.dice.mean() - converted.dice.mean())
    shift_mm = float(np.nanmean(shifts_mm)) if np.isfinite(shifts_mm).any() else np.inf
    if dice_loss > MOST_DICE_LOSS or abs(shift_mm) > MOST_SHIFT_MM:
        raise SkinreadError(
            "export-differs",
            f"{file} loses {dice_loss:.3f} Dice and shifts the mean diameter by {shift_mm:.2f} mm, "
            "and the limits are "
            f"{MOST_DICE_LOSS} and {MOST_SHIFT_MM} mm. Nothing was exported. Train for longer, "
            "or leave it out with --files.",
        )
    changes = {"dice_loss": dice_loss, "diameter_shift_mm": shift_mm}
    return converted.figures | {name: round(value, 4) or 0.0 for name, value in changes.items()}  # not -0.0
