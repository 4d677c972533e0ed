"""Whether patients who react to an allergen have their dermatitis in a particular place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from scipy.stats import false_discovery_control, fisher_exact

from edge.patch.columns import category
from edge.tables.values import NO, YES
from train.html_report import Block, figure, new_plot, paragraph, plot_text, table
from train.patch.study.context import Study, unsupported

_MOST_TESTS = 5000
_SHOWN = 20

ByPatient = dict[str, dict[str, bool]]  # for each name, a yes or no from each patient for whom it is known


@dataclass(frozen=True)
class Association:
    """`counts` are the positive and negative patients with the location, and then those without it."""

    allergen: str
    location: str
    counts: tuple[int, int, int, int]
    p: float
    bonferroni: float
    benjamini_hochberg: float


def find_associations(study: Study) -> list[Association]:
    """Each patient counts once in each test."""
    if not (study.allergen and study.locations):
        raise unsupported(
            "It needs the allergen and the dermatitis's location: give --allergen and --location."
        )
    reactions, places = _reactions(study, study.allergen), _places(study)
    if not 0 < len(reactions) * len(places) <= _MOST_TESTS:
        raise unsupported(
            f"{len(reactions)} allergens and {len(places)} locations can't be tested. Check the columns."
        )
    pairs, counts = [], []
    for allergen, reacted in sorted(reactions.items()):
        for location, has in sorted(places.items()):
            cells = [
                2 * (not has[patient]) + (not reacted[patient]) for patient in reacted.keys() & has.keys()
            ]
            pairs.append((allergen, location))
            counts.append(np.bincount(np.array(cells, int), minlength=4))
    p_values = np.array([fisher_exact(own.reshape(2, 2)).pvalue for own in counts])
    adjusted = false_discovery_control(p_values)
    return [
        Association(*pair, tuple(own.tolist()), float(p), min(1.0, float(p) * len(pairs)), float(q))
        for pair, own, p, q in zip(pairs, counts, p_values, adjusted, strict=True)
    ]


def _reactions(study: Study, column: str) -> ByPatient:
    """A patient reacted if any graded reading of that allergen is positive."""
    rows, single = list(study.dataset.table), study.dataset.single
    reactions: ByPatient = {}
    as_typed: dict[str, str] = {}
    for patient, index, positive in zip(single.patients, single.index, single.positive, strict=True):
        if allergen := category(text := rows[index].text(column)):
            own = reactions.setdefault(as_typed.setdefault(allergen, text), {})
            own[patient] = own.get(patient, False) or bool(positive)
    return reactions


def _places(study: Study) -> ByPatient:
    rows, single = list(study.dataset.table), study.dataset.single
    places: ByPatient = {}
    for column in study.locations:
        answers: dict[str, set[str]] = {}
        for patient, index in zip(single.patients, single.index, strict=True):
            text = rows[index].text(column)
            for answer in filter(None, map(category, re.split("[;,/+|]", text) if category(text) else [])):
                answers.setdefault(patient, set()).add(answer)
        names = set().union(*answers.values())
        if names <= YES:  # a column of ticks, where an empty cell is a no
            answers = {patient: answers.get(patient, set()) for patient in single.patients}
        meanings = {column: YES} if names <= YES | NO else {name: frozenset([name]) for name in names}
        for name, words in meanings.items():
            own = places.setdefault(name, {})
            own |= {
                patient: own.get(patient, False) or bool(given & words) for patient, given in answers.items()
            }
    return places


def associations(study: Study) -> Iterator[Block]:
    found = find_associations(study)
    raw, strict, lenient = (np.array([(a.p, a.bonferroni, a.benjamini_hochberg) for a in found]) < 0.05).sum(
        axis=0
    )
    yield paragraph(
        f"Of {len(found)} two-sided Fisher tests, {raw} have p under 0.05, {strict} after Bonferroni's "
        f"correction and {lenient} after Benjamini and Hochberg's. Each patient counts once in a test."
    )
    yield table(
        "The strongest associations.",
        (
            "Allergen",
            "Location",
            "Positive, with it",
            "Positive, without it",
            "p",
            "Bonferroni",
            "Benjamini-Hochberg",
        ),
        [
            (
                one.allergen,
                one.location,
                *(f"{yes} of {yes + no}" for yes, no in (one.counts[:2], one.counts[2:])),
                *(f"{p:.2g}" for p in (one.p, one.bonferroni, one.benjamini_hochberg)),
            )
            for one in sorted(found, key=lambda one: one.p)[:_SHOWN]
        ],
    )
    yield figure("Every test. A star marks one that survives Bonferroni's correction.", _heat_map(found))


def _heat_map(found: list[Association]) -> Axes:
    allergens, locations = (
        list(dict.fromkeys(getattr(a, side) for a in found)) for side in ("allergen", "location")
    )
    plot = new_plot(min(4 + 0.45 * len(locations), 20), min(2.2 + 0.25 * len(allergens), 30))
    strength = -np.log10(np.maximum([one.p for one in found], 1e-12)).reshape(len(allergens), -1)
    image = plot.imshow(strength, cmap="Oranges", vmin=0, vmax=max(3, strength.max()), aspect="auto")
    for index, one in enumerate(found):
        if one.bonferroni < 0.05:
            row, column = divmod(index, len(locations))
            plot.plot(column, row, "*", color="white", markeredgecolor="black", markersize=11)
    plot.set_xticks(range(len(locations)), list(map(plot_text, locations)), rotation=45, ha="right")
    plot.set_yticks(range(len(allergens)), list(map(plot_text, allergens)))
    plot.figure.colorbar(image, label="−log10 p")
    return plot
