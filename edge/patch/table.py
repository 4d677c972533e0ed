"""Scoring a table of measurements, such as an Antera 3D export: one site for each row."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge.arrays import Array
from edge.errors import Notice, SkinreadError
from edge.patch.cautions import angry_back, time_warnings
from edge.patch.columns import SOURCE_COLUMN, category, encode, unread
from edge.patch.grades import parse_grade
from edge.patch.model import PatchModel
from edge.patch.reading import PatchReading, PatchSite, Place, Visit
from edge.patch.scoring import describe, named, score_visits
from edge.patch.series import Keys, name_key, nominal_hours, row_hours, site_series
from edge.tables import Row, Table, read_table


def score_table(path: str | Path, model: PatchModel, explain: bool = False) -> PatchReading:
    """A row that follows an earlier reading of its site is scored with its change."""
    try:
        table = read_table(path, [column.name for column in model.columns])
    except SkinreadError as error:
        if error.code != "table-columns":
            raise
        remedy = f"The model {model.name} takes {model.source} measurements: for others, give --model."
        raise SkinreadError(error.code, f"{error.message} {remedy}") from None
    _check_source(table, model)
    keys, rows = model.keys, list(table)
    values = encode(table, model.columns)
    timed = bool(keys.site and keys.hours and table.has(keys.site) and table.has(keys.hours))
    visits = [
        _visit(model, row, own, empty, timed)
        for row, own, empty in zip(rows, values, unread(values, model.columns), strict=True)
    ]
    series = (
        [list(site.values()) for site in site_series(table, keys)]
        if timed
        else [[i] for i in range(len(rows))]
    )
    scored = score_visits(model, [[visits[index] for index in site] for site in series], explain)
    for site, own in zip(series, scored, strict=True):
        for index, visit in zip(site, own, strict=True):
            visits[index] = visit
    places = [_place(row, keys) for row in rows]
    for index in _without_earlier(series, visits, places) if timed and model.change else ():
        visits[index] = replace(visits[index], reasons=(*visits[index].reasons, "reading-missing"))
    sites = [
        PatchSite(place, (visit,), 0, visit.reasons) for place, visit in zip(places, visits, strict=True)
    ]

    warnings = [*time_warnings(model, scored), *_row_warnings(sites)]
    if model.change and not timed:
        message = (
            f"The table lacks {keys.site} or {keys.hours}, so each row was scored alone, without its change."
        )
        warnings.append(Notice("no-change", message))
    if table.has(keys.site or "allergen"):
        warnings += _angry_backs([sites[site[-1]] for site in series])
    return PatchReading(str(path), (), describe(model), None, tuple(sites), tuple(warnings))


def _check_source(table: Table, model: PatchModel) -> None:
    stated = {row.text(SOURCE_COLUMN) for row in table} - {"", model.source}
    if stated and model.source != "table":
        raise SkinreadError(
            "wrong-source",
            f"{table.source} holds features from {min(stated)}, and the model was trained on {model.source}. "
            "Use a model trained on the same source.",
        )


def _visit(model: PatchModel, row: Row, values: Array, empty: bool, timed: bool) -> Visit:
    hours = row_hours(row, model.keys.hours) if timed and model.keys.hours else None
    if parse_grade(row.text(model.keys.label)) == "NT" or row.text("state") == "not-tested":
        return Visit(hours, "not-tested")
    if empty:
        return Visit(hours, "unreadable", ("no-measurements",))
    doubts = {
        "imputed": np.isnan(values).any(),
        "unknown-category": any(
            category(row.text(column.name)) not in (None, *column.categories)
            for column in model.columns
            if column.kind == "category"
        ),
    }
    reasons = tuple(reason for reason, holds in doubts.items() if holds)
    return Visit(hours, "measured", reasons, features=named(model.single.spec.features, values))


def _place(row: Row, keys: Keys) -> Place:
    strip, down, across = (
        int(text) if (text := row.text(name)).isdecimal() else None for name in ("strip", "row", "column")
    )
    name = row.text("allergen") or row.text(keys.site or "site") or f"line {row.line}"
    return Place(name, strip, down, across, row.text(keys.patient) or None, row.line)


def _without_earlier(
    series: Sequence[Sequence[int]], visits: Sequence[Visit], places: Sequence[Place]
) -> list[int]:
    """The rows that were scored alone, though their patient has an earlier reading."""
    starts = [
        (index, name_key(places[index].patient), nominal_hours(visits[index].hours or 0))
        for site in series
        for index in [index for index in site if visits[index].state == "measured"][:1]
    ]
    earliest = {patient: hours for _, patient, hours in sorted(starts, key=lambda start: -start[2])}
    return [index for index, patient, hours in starts if hours > earliest[patient]]


def _row_warnings(sites: Sequence[PatchSite]) -> Iterator[Notice]:
    counts = Counter(reason for site in sites for reason in site.reasons)
    for code, finding in (
        ("no-measurements", "have next to no measurements, and no score"),
        ("imputed", "have empty cells, which were filled with the training medians"),
        ("unknown-category", "hold an answer that the model never saw. Check its spelling"),
        (
            "reading-missing",
            "lack their site's earlier reading, and were scored alone. Check the sites' names",
        ),
    ):
        if counts[code]:
            yield Notice(code, f"{counts[code]} of {len(sites)} rows {finding}.")


def _angry_backs(last_readings: Sequence[PatchSite]) -> Iterator[Notice]:
    positives: dict[str, list[Place]] = {}
    for site in last_readings:
        if site.result.band == "above-standard":
            positives.setdefault(name_key(site.place.patient), []).append(site.place)
    for places in positives.values():
        patient = places[0].patient
        yield from angry_back(places, f"Patient {patient}: " if patient else "")
