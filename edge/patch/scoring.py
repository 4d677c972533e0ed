"""From measured visits to scores, bands, trends and drivers. Photos and tables both come through here."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edge.arrays import Array
from edge.patch.columns import change_name, with_change
from edge.patch.explain import contributions
from edge.patch.features import REDNESS
from edge.patch.model import STANDARD_THRESHOLD, Forest, PatchModel, impute, shown
from edge.patch.reading import Band, Driver, PatchModelUsed, PatchSite, Place, Trend, Visit
from edge.patch.series import nominal_hours

FINAL_HOURS = 72.0
# The least change that is a trend: in haemoglobin, as a share of the redder day's, and in score.
_TREND_REDNESS, _TREND_SHARE, _TREND_SCORE = 0.035, 0.2, 0.1

_SIMULATED = "A score from simulated training, not a probability. The clinician sets the grade."
_TRAINED = (
    "The forest's vote; the probability is calibrated on the training clinic's grades. "
    "The clinician sets the grade."
)


def score_meaning(simulated: bool) -> str:
    return _SIMULATED if simulated else _TRAINED


def describe(model: PatchModel) -> PatchModelUsed:
    return PatchModelUsed(
        model.name,
        model.sha256,
        model.single.runtime,
        model.source,
        model.simulated,
        score_meaning(model.simulated),
        STANDARD_THRESHOLD,
        {forest.name: forest.spec.screening_threshold for forest in (model.single, model.change) if forest},
    )


def named(names: Sequence[str], values: Array) -> dict[str, float | None]:
    return {
        name: None if value != value else value for name, value in zip(names, values.tolist(), strict=True)
    }


def score_visits(model: PatchModel, sites: Sequence[Sequence[Visit]], explain: bool) -> list[list[Visit]]:
    """Each site's visits are in order of time. One that follows a measured one gets the change forest."""
    visits = [visit for site in sites for visit in site]
    measured, earlier = _links(sites)
    if measured:
        names = model.single.spec.features
        values = np.array([[(visits[i].features or {})[name] for name in names] for i in measured], float)
        scored = _scored(model, [visits[index] for index in measured], values, np.array(earlier), explain)
        for index, visit in zip(measured, scored, strict=True):
            visits[index] = visit
    ordered = iter(visits)
    return [[next(ordered) for _ in site] for site in sites]


def _links(sites: Sequence[Sequence[Visit]]) -> tuple[list[int], list[int]]:
    """Where the measured visits are among all, and which of them each one follows, or -1."""
    measured: list[int] = []
    earlier: list[int] = []
    start = 0
    for site in sites:
        last = -1
        for index, visit in enumerate(site, start):
            if visit.state == "measured":
                earlier.append(last)
                last = len(measured)
                measured.append(index)
        start += len(site)
    return measured, earlier


def _scored(
    model: PatchModel, visits: list[Visit], values: Array, earlier: Array, explain: bool
) -> list[Visit]:
    alone = model.single.score(values)
    follows = np.flatnonzero(earlier >= 0)
    for later, before in zip(follows, earlier[follows], strict=True):
        visits[later] = _compared(visits[later], visits[before], alone[later] - alone[before])

    single = np.flatnonzero(earlier < 0) if model.change else np.arange(len(visits))
    jobs = [(model.single, single, values[single], alone[single])]
    if model.change and len(follows):
        rows = with_change(values[follows], values[earlier[follows]], model.change.spec.changing)
        jobs.append((model.change, follows, rows, model.change.score(rows)))
    for forest, indices, rows, scores in jobs:
        drivers = _drivers(forest, rows) if explain else [()] * len(rows)
        baseline = forest.paths.baseline if explain else None
        probabilities = forest.spec.probability(scores).tolist()
        for index, score, probability, own in zip(
            indices, scores.tolist(), probabilities, drivers, strict=True
        ):
            visits[index] = replace(
                visits[index],
                forest=forest.name,
                score=score,
                band=band(score, forest.spec.screening_threshold),
                probability=None if model.simulated else probability,
                baseline=baseline,
                drivers=own,
            )
    return visits


def band(score: float, screening_threshold: float) -> Band:
    if shown(score) >= STANDARD_THRESHOLD:
        return "above-standard"
    return "above-screening" if shown(score) >= screening_threshold else "below-screening"


def _compared(later: Visit, earlier: Visit, score_change: float) -> Visit:
    """The trend follows the redness where a photo measured it, and else the single-reading score."""
    assert later.features and earlier.features
    change = {
        change_name(name): None
        if value is None or (before := earlier.features[name]) is None
        else value - before
        for name, value in later.features.items()
    }
    rise, least = score_change, _TREND_SCORE
    now, then = later.features.get(REDNESS), earlier.features.get(REDNESS)
    if now is not None and then is not None:
        rise, least = now - then, max(_TREND_REDNESS, _TREND_SHARE * max(now, then))
    trend: Trend = "growing" if rise > least else "fading" if rise < -least else "steady"
    return replace(later, change=change, trend=trend)


def _drivers(forest: Forest, rows: Array) -> list[tuple[Driver, ...]]:
    """Every feature, the strongest first."""
    filled = impute(rows, forest.spec.medians)
    return [
        tuple(
            Driver(forest.spec.features[index], float(row[index]), float(moved[index]))
            for index in np.argsort(-np.abs(moved), kind="stable")
        )
        for row, moved in zip(filled, contributions(forest.paths, filled), strict=True)
    ]


def decide(place: Place, visits: Sequence[Visit]) -> PatchSite:
    """The highest score from 72 h on speaks for a chamber: a reaction may come late, or be gone by day 7.

    An earlier reading never stands in for an unreadable final one.
    """
    final = [i for i, visit in enumerate(visits) if nominal_hours(visit.hours or 0) >= FINAL_HOURS]
    best = max(final or [len(visits) - 1], key=lambda i: (visits[i].score is not None, visits[i].score, i))
    result = visits[best]
    reasons = list(result.reasons)
    if result.state == "measured":
        reasons += [reason for visit in visits if visit.state == "measured" for reason in visit.reasons]
        if any(visit.state == "unreadable" for visit in visits):
            reasons.append("reading-missing")
        if result.band != "above-standard" and any(visit.band == "above-standard" for visit in visits):
            reasons.append("earlier-higher")
    return PatchSite(place, tuple(visits), best, tuple(dict.fromkeys(reasons)))
