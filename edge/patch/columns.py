"""From a table's cells to a forest's features. Training and scoring both come through here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from edge.arrays import Array
from edge.tables import Row, Table
from edge.tables.values import MISSING, NO, YES

SOURCE_COLUMN = "feature_source"
SIMULATED_COLUMN = "simulated"
_LARGEST = 1e30  # the trees compare in float32
_UNREAD_SHARE = 0.8
_LEAST_MEASUREMENTS = 3


@dataclass(frozen=True)
class Column:
    """`zero_with` names the volumes that make this height zero when they all are.

    A column `of_patient`, such as age, is the same on all of a patient's rows.
    """

    name: str
    kind: Literal["number", "flag", "category"] = "number"
    categories: Sequence[str] = ()
    zero_with: Sequence[str] = ()
    of_patient: bool = False

    @property
    def features(self) -> list[str]:
        if self.kind == "category":
            return [f"{self.name} = {category}" for category in self.categories]
        return [self.name]


def category(text: str) -> str | None:
    """One spelling for each answer, or `None` where there is none."""
    word = " ".join(text.casefold().split())
    if word in MISSING and word != "none":
        return None
    # A single letter may be a code, as F is for female.
    return word if len(word) == 1 else "yes" if word in YES else "no" if word in NO else word


def feature_names(columns: Sequence[Column]) -> list[str]:
    return [name for column in columns for name in column.features]


def number_features(columns: Sequence[Column]) -> list[int]:
    kinds = [column.kind for column in columns for _ in column.features]
    return [index for index, kind in enumerate(kinds) if kind == "number"]


def encode(table: Table, columns: Sequence[Column]) -> Array:
    """(rows, features), with NaN for an empty cell. A category that the column lacks is all zeros."""
    rows = list(table)
    blocks = {column.name: np.array([_cells(row, column) for row in rows], float) for column in columns}
    for column in columns:
        if column.zero_with:
            blocks[column.name][[all(row.number(v) == 0 for v in column.zero_with) for row in rows]] = 0
    return np.hstack(list(blocks.values()))


def _cells(row: Row, column: Column) -> Sequence[float | None]:
    if column.kind == "flag":
        return [row.flag(column.name)]
    if column.kind == "category":
        word = category(row.text(column.name))
        return [None if word is None else word == known for known in column.categories]
    number = row.number(column.name)
    if number is not None and abs(number) > _LARGEST:
        raise row.bad_value(column.name, "is too large to be a measurement. Mend it or empty the cell")
    return [number]


def unread(values: Array, columns: Sequence[Column]) -> Array:
    """The rows with so few measurements that a score would be the medians' and not their own."""
    owners = [column for column in columns for _ in column.features]
    numbers = number_features(columns)
    of_site = [index for index in numbers if not owners[index].of_patient]
    measurements = values[:, of_site if len(of_site) >= _LEAST_MEASUREMENTS else numbers or slice(None)]
    empty: Array = np.isnan(measurements).mean(axis=1) >= _UNREAD_SHARE
    return empty


def with_change(later: Array, earlier: Array, changing: Sequence[int]) -> Array:
    """The later reading's features, then the change in those that are `changing`."""
    return np.hstack([later, (later - earlier)[:, list(changing)]])


def change_name(feature: str) -> str:
    return f"{feature}_change"
