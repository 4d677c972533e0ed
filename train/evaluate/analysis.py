"""The whole analysis of one model on one folder. Its fields are those of `evaluation.json`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import get_args

from edge.errors import Notice
from train.clinic.case import Case
from train.clinic.folder import listed
from train.evaluate import methods
from train.evaluate.agreement import Agreement, Paired, agreement
from train.evaluate.methods import AREAS, AS_PAPER, LONGEST, ML, OUTLINES, SCALED_AREAS, paired
from train.evaluate.outcomes import Reference, outcomes
from train.evaluate.performance import Performance, Segmentation, performance, segmentation
from train.evaluate.rows import Row
from train.evaluate.shapes import Deviation, drawn_deviations

FEW_PATIENTS = 20
_SHAPES = {"regular": True, "irregular": False}


@dataclass(frozen=True)
class Pair:
    """`found` leaves out the model's misses, as the paper does. Either is `None` with too few wheals."""

    first: str
    second: str
    all: Agreement | None
    found: Agreement | None


@dataclass(frozen=True)
class Analysis:
    against: dict[Reference, Performance]
    segmentation: Segmentation | None
    longest_mm: list[Pair]
    area_mm2: list[Pair]
    paper_scaling_mm2: list[Pair]
    distributions_mm2: dict[str, list[float]]
    shapes: dict[str, dict[str, Deviation]]
    drawn_shapes: dict[str, dict[str, Deviation]]


def analyse(rows: Sequence[Row]) -> Analysis:
    judged = {reference: list(outcomes(rows, reference)) for reference in get_args(Reference)}
    return Analysis(
        against={reference: performance(found) for reference, found in judged.items() if found},
        segmentation=segmentation(judged["outlines"]) if any(row.outline for row in rows) else None,
        longest_mm=_pairs(paired(rows, LONGEST, *names) for names in combinations(LONGEST, 2)),
        area_mm2=_pairs(paired(rows, AREAS, *names) for names in combinations(AREAS, 2)),
        paper_scaling_mm2=_pairs(_scalings(rows)),
        distributions_mm2=methods.distributions(rows),
        shapes={name: methods.outline_deviations(rows, regular) for name, regular in _SHAPES.items()},
        drawn_shapes={name: drawn_deviations(regular) for name, regular in _SHAPES.items()},
    )


def _pairs(every: Iterable[Paired]) -> list[Pair]:
    pairs = []
    for sizes in every:
        if len(sizes.first):
            whole = agreement(sizes)
            pairs.append(Pair(*sizes.names, whole, agreement(sizes.found) if sizes.missed.any() else whole))
    return pairs


def _scalings(rows: Sequence[Row]) -> Iterator[Paired]:
    """The two scalings against each other, and each against the ruler, which alone is independent of both."""
    tagged = [row for row in rows if row.has_tag]
    yield paired(tagged, SCALED_AREAS, ML + AS_PAPER, OUTLINES + AS_PAPER)
    for name in (ML, OUTLINES):
        for names in ((name + AS_PAPER, name), (name + AS_PAPER, "MA2"), (name, "MA2")):
            yield paired(tagged, SCALED_AREAS, *names)


def cautions(cases: Sequence[Case], rows: Sequence[Row], trained_on: Sequence[str]) -> Iterator[Notice]:
    """What limits the figures. `trained_on` has the ids of the photos that the model learnt from."""
    if simulated := sum(case.entry.simulated for case in cases):
        yield Notice(
            "simulated",
            f"{simulated} of {len(cases)} photos are simulated, so these are not clinical figures.",
        )
    known = {case.entry.patient for case in cases if case.photo_id in trained_on}
    if known:
        yield Notice(
            "trained-on",
            f"The model was trained on photos of {len(known)} of these patients, so the figures flatter it. "
            "Evaluate on other patients.",
        )
    if (patients := len({case.entry.patient for case in cases})) < FEW_PATIENTS:
        yield Notice(
            "few-patients",
            f"With {patients} patient(s), intervals are too narrow or absent. Use {FEW_PATIENTS} or more.",
        )
    if guessed := list(dict.fromkeys(row.photo for row in rows if row.paired_by_size)):
        yield Notice(
            "paired-by-size",
            f"{listed(guessed)}: Ruler sizes have no position, so each was paired with the wheal nearest in "
            "size. Every figure against the ruler is a best case. Give x_px and y_px, or a panel and "
            "allergens.",
        )
    if not any(row.listed and not methods.is_wheal(row) for row in rows):
        yield Notice(
            "no-flat-sites",
            "No site without a wheal is marked, so specificity is absent or too low. Give a panel, site "
            "points in the labels, or ruler sizes of 0.",
        )
    if guessed_tones := sum(not case.ita_calibrated for case in cases):
        yield Notice(
            "tone-uncalibrated",
            f"In {guessed_tones} of {len(cases)} photos the printed tag or strip is absent or burnt out, so "
            "exposure shifts the skin tone, usually towards lighter. Give ita for those.",
        )
