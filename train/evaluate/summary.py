"""The main figures as a table, for the terminal and the top of the report."""

from collections.abc import Callable
from dataclasses import astuple

import numpy as np

from train.evaluate.analysis import Analysis
from train.evaluate.performance import Performance, Share
from train.statistics import Estimate


def percent(share: Share) -> str:
    in_percent = Estimate(*(100 * np.array(astuple(share)[:3])))
    return f"{in_percent.text(1)} %, {share.count}/{share.total}" if share.total else "n/a"


_LINES: dict[str, Callable[[Performance], str]] = {
    "Wheals": lambda p: f"{p.wheals}: {p.found} found, {p.missed} missed",
    "False wheals": lambda p: str(p.false),
    "Detection": lambda p: percent(p.detection),
    "Detection, without false wheals under 3 mm": lambda p: percent(p.detection_ignoring_small_false),
    "Sensitivity at 3 mm": lambda p: percent(p.at_3_mm.sensitivity),
    "Specificity at 3 mm": lambda p: percent(p.at_3_mm.specificity),
    "Wrong calls not flagged for review": lambda p: str(p.at_3_mm.wrong_unflagged),
    "Mean error of the longest diameter, mm": lambda p: p.longest_error_mm.text(2),
}


def summary(analysis: Analysis) -> tuple[list[str], list[list[str]]]:
    """The header and the lines."""
    lines = [[name, *map(text, analysis.against.values())] for name, text in _LINES.items()]
    if outlines := analysis.segmentation:
        rest = ["n/a"] * (len(analysis.against) - 1)
        lines += [
            ["Dice", outlines.dice.text(), *rest],
            ["Segmentation accuracy", outlines.accuracy.text(), *rest],
        ]
    return ["", *(f"Against the {reference}" for reference in analysis.against)], lines
