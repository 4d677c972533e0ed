"""Which rows of a table are readings of the same site, and when they were made."""

import unicodedata
from dataclasses import dataclass

from edge.tables import Row, Table

MOST_HOURS = 1000.0
_SAME_READING_HOURS = 8.0


@dataclass(frozen=True)
class Keys:
    """The headings that say whose row it is, and its grade."""

    label: str
    patient: str
    site: str | None = None
    hours: str | None = None


def nominal_hours(hours: float) -> float:
    """A reading at 47.5 h or 51 h is the 48 h reading."""
    day_hours = 24.0 * max(1, round(hours / 24))
    return day_hours if abs(hours - day_hours) <= _SAME_READING_HOURS else float(hours)


def name_key(name: str | None) -> str:
    """Of a patient or site. Case is ignored, so that `P7` and `p7` cannot fall on both sides of a split."""
    return " ".join(unicodedata.normalize("NFKC", name or "").casefold().rstrip(".").split())


def identity(row: Row, column: str) -> str:
    if not row.text(column):
        raise row.error(f"{column} is empty. Fill it in on every line")
    return name_key(row.text(column))


def row_hours(row: Row, column: str) -> float:
    hours = row.number(column, unit="h")
    if hours is None or not 0 <= hours <= MOST_HOURS:
        raise row.bad_value(
            column, "is no reading time. Write the hours since the strips went on, such as 72"
        )
    return hours


def site_series(table: Table, keys: Keys) -> list[dict[float, int]]:
    """For each site, the index of its row at each nominal time, in order of time."""
    assert keys.site and keys.hours
    sites: dict[tuple[str, str], dict[float, int]] = {}
    for index, row in enumerate(table):
        patient = identity(row, keys.patient) if table.has(keys.patient) else ""
        readings = sites.setdefault((patient, identity(row, keys.site)), {})
        hours = nominal_hours(row_hours(row, keys.hours))
        if (earlier := readings.setdefault(hours, index)) != index:
            raise row.error(
                f"line {table.lines[earlier][0]} is already this patient's {hours:g} h reading of "
                f'"{row.text(keys.site)}". Delete one, or give each site its own name'
            )
    return [dict(sorted(readings.items())) for readings in sites.values()]
