"""A user's table as rows to learn from, with an account of everything that was left out."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from edge.arrays import Array
from edge.errors import Notice, SkinreadError
from edge.patch.columns import (
    SIMULATED_COLUMN,
    change_name,
    encode,
    feature_names,
    number_features,
    unread,
    with_change,
)
from edge.patch.series import Keys, identity, nominal_hours, row_hours, site_series
from edge.tables import Table, read_table
from train.patch.labels import LabelRule, Labels, read_labels
from train.patch.selection import Selection, select_columns
from train.statistics import auc

_PAPERS_HOURS = (48.0, 72.0)


@dataclass(frozen=True)
class Request:
    table: Path
    keys: Keys
    rule: LabelRule = LabelRule()  # noqa: RUF009
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    change_hours: tuple[float, float] | None = None


@dataclass(frozen=True)
class Rows:
    """Labelled rows. `values` is (rows, features), NaN where missing. `index` is their place in the table."""

    features: tuple[str, ...]
    values: Array
    positive: Array
    patients: Array
    index: Array

    def __len__(self) -> int:
        return len(self.index)

    def take(self, rows: Array) -> "Rows":
        return Rows(
            self.features, self.values[rows], self.positive[rows], self.patients[rows], self.index[rows]
        )

    def only(self, features: Sequence[int]) -> "Rows":
        names = tuple(self.features[feature] for feature in features)
        return replace(self, features=names, values=self.values[:, list(features)])


@dataclass(frozen=True)
class Change:
    """One row for each site with both readings: the later features, and the change in the `changing` ones."""

    rows: Rows
    hours: tuple[float, float]
    changing: tuple[int, ...]
    sites_left_out: int


@dataclass(frozen=True)
class Dataset:
    table: Table
    keys: Keys
    selection: Selection
    labels: Labels
    simulated: bool
    hours: Array | None  # nominal, for each row of the table
    single: Rows
    change: Change | None
    notices: tuple[Notice, ...]


def load_dataset(request: Request) -> Dataset:
    keys = request.keys
    if bool(keys.site) != bool(keys.hours) or (request.change_hours and not keys.hours):
        raise SkinreadError("usage", "Change between readings needs both --site and --hours. Give both.")
    table = read_table(request.table, [name for name in vars(keys).values() if name])
    labels = read_labels(table, keys.label, request.rule)
    patients = np.array([identity(row, keys.patient) for row in table])
    selection = select_columns(table, keys, labels, patients, request.drop, request.keep)
    values = encode(table, selection.columns)
    read = ~unread(values, selection.columns)
    everything = Rows(
        tuple(feature_names(selection.columns)), values, labels.positive, patients, np.arange(len(table))
    )
    single = everything.take(labels.known & read)
    hours = np.array([nominal_hours(row_hours(row, keys.hours)) for row in table]) if keys.hours else None

    change = None
    if keys.site:
        series = [{h: row for h, row in site.items() if read[row]} for site in site_series(table, keys)]
        numbers = number_features(selection.columns)
        change = _change(everything, labels.known, series, numbers, request.change_hours)
    simulated = any(row.flag(SIMULATED_COLUMN) for row in table)
    notices = (*_omissions(labels, read, change), *_leaks(single))
    return Dataset(table, keys, selection, labels, simulated, hours, single, change, notices)


def _change(
    everything: Rows,
    labelled: Array,
    series: Sequence[dict[float, int]],
    numbers: Sequence[int],
    wanted_hours: tuple[float, float] | None,
) -> Change:
    first, second = map(nominal_hours, sorted(wanted_hours or _usual_hours(series)))
    pairs = [(s[first], s[second]) for s in series if first in s and second in s and labelled[s[second]]]
    if not pairs or first == second:
        raise SkinreadError(
            "no-change",
            f"No site has a reading at {first:g} h and a graded one at {second:g} h. "
            "Check --site and --hours, or leave both out.",
        )
    earlier, later = (everything.take(rows) for rows in np.array(pairs).T)
    moved = np.nan_to_num(later.values - earlier.values).any(axis=0)
    changing = tuple(feature for feature in numbers if moved[feature])
    rows = replace(
        later,
        features=(*later.features, *(change_name(later.features[feature]) for feature in changing)),
        values=with_change(later.values, earlier.values, changing),
    )
    return Change(rows.take(np.argsort(rows.index)), (first, second), changing, len(series) - len(pairs))


def _usual_hours(series: Sequence[dict[float, int]]) -> tuple[float, float]:
    """The paper's pair where it is common, and else the commonest pair of successive readings."""
    counts = Counter(pair for site in series for pair in pairwise(site))
    if 2 * counts[_PAPERS_HOURS] >= max(counts.values(), default=0):
        return _PAPERS_HOURS
    return max(counts, key=lambda pair: (counts[pair], pair))


def _omissions(labels: Labels, read: Array, change: Change | None) -> Iterator[Notice]:
    if excluded := [f"{count.rows} × {count.value}" for count in labels.counts if count.use == "exclude"]:
        yield Notice("labels-left-out", f"Rows left out for their label: {', '.join(excluded)}.")
    levels = [labels.severity[labels.known & (labels.positive == side)] for side in (False, True)]
    if np.nanmax(levels[0], initial=0) > np.nanmin(levels[1], initial=np.inf):
        yield Notice(
            "stronger-grade-negative",
            "A grade counts as negative although a weaker one is positive. List every positive grade after "
            "--positive.",
        )
    if empty := int((labels.known & ~read).sum()):
        yield Notice("rows-unread", f"{empty} graded rows have next to no measurements, and were left out.")
    if change and change.sites_left_out:
        yield Notice(
            "readings-missing",
            f"{change.sites_left_out} sites lack the {change.hours[0]:g} h reading or a usable grade at "
            f"{change.hours[1]:g} h. They were left out of the change forest, and their graded rows train "
            "the single-reading forest.",
        )


def _leaks(rows: Rows) -> Iterator[Notice]:
    def strength(values: Array) -> float:
        known = ~np.isnan(values)
        return abs(auc(rows.positive[known], values[known]) - 0.5) + 0.5

    if perfect := [
        n for n, values in zip(rows.features, rows.values.T, strict=True) if strength(values) > 0.995
    ]:
        yield Notice(
            "possible-leak",
            f"{', '.join(perfect)} alone sorts the labels almost perfectly. "
            "If it was derived from them, --drop it.",
        )
    if (gaps := strength(np.isnan(rows.values).sum(axis=1).astype(float))) > 0.7:
        yield Notice(
            "possible-leak",
            f"The number of empty cells alone gives an AUC of {gaps:.2f}. If cells were filled in because of "
            "the result, the figures are too good: --drop those columns.",
        )
