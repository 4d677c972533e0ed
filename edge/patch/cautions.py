"""Warnings about a scored test as a whole: its reading times, an angry back, and a blank that reacts."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from edge.errors import Notice
from edge.patch.model import PatchModel
from edge.patch.reading import Place, Visit
from edge.patch.scoring import FINAL_HOURS
from edge.patch.series import nominal_hours

MANY_POSITIVES = 5
CLUSTER = 3
_BLANKS = frozenset({"blank", "negative control", "petrolatum", "vehicle", "empty chamber"})


def time_warnings(model: PatchModel, sites: Sequence[Sequence[Visit]]) -> Iterator[Notice]:
    times = [
        [nominal_hours(v.hours) for v in site if v.score is not None and v.hours is not None]
        for site in sites
    ]
    alone = {hours for site in times for hours in (site[:1] if model.change else site)}
    pairs = {pair for site in times for pair in pairwise(site)}
    trained = model.single.spec.hours
    if alone and not trained:
        yield Notice("hours-unknown", "The model's table gave no reading times, so they can't be checked.")
    elif odd := sorted(alone - set(trained)):
        yield Notice(
            "hours-differ",
            f"The model was trained on readings at {_listed(trained)}, not at {_listed(odd)}. "
            "Trust those scores less.",
        )
    if pairs and not model.change:
        yield Notice("no-change-model", "The model has no change forest, so each reading was scored alone.")
    elif model.change and (other := sorted(pairs - {tuple(model.change.spec.hours)})):
        spans = [f"{first:g} to {second:g} h" for first, second in (model.change.spec.hours, *other)]
        yield Notice(
            "hours-differ",
            f"The model was trained on the change from {spans[0]}, not {' or '.join(spans[1:])}. "
            "Trust those scores less.",
        )
    if any(times) and max(hours for site in times for hours in site) < FINAL_HOURS:
        yield Notice(
            "incomplete", "A reading before 72 h can't rule out a reaction. Read again at 72 or 96 h."
        )


def _listed(hours: Sequence[float]) -> str:
    return f"{', '.join(f'{one:g}' for one in hours)} h"


def angry_back(positives: Sequence[Place], whose: str = "") -> Iterator[Notice]:
    """`positives` are one patient's sites at or above the standard threshold."""
    cluster = max((_cluster(place, positives) for place in positives), key=len, default=[])
    if len(positives) >= MANY_POSITIVES:
        finding = f"{len(positives)} sites score high"
    elif len(cluster) >= CLUSTER:
        finding = f"Neighbouring sites score high ({', '.join(place.allergen for place in cluster)})"
    else:
        return
    yield Notice(
        "angry-back",
        f"{whose}{finding}. One strong reaction can excite others (angry back): "
        "consider retesting them apart.",
    )


def reacting_blanks(positives: Sequence[Place]) -> Iterator[Notice]:
    for place in positives:
        if place.allergen.casefold() in _BLANKS:
            yield Notice(
                "blank-reacts",
                f"The chamber with no allergen ({place.allergen}) scores high. Check which way round the "
                "strip lies in the overlay, and look for a reaction to the tape.",
            )


def _cluster(start: Place, places: Sequence[Place]) -> list[Place]:
    cluster = [start]
    for member in cluster:
        cluster += [place for place in places if _touch(member, place) and place not in cluster]
    return cluster


def _touch(one: Place, other: Place) -> bool:
    if not (one.row and one.column and other.row and other.column):
        return False
    return one.strip == other.strip and max(abs(one.row - other.row), abs(one.column - other.column)) == 1
