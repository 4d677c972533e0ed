"""Ruler readings from a table, as observations."""

import math
from dataclasses import replace
from pathlib import Path

from edge.errors import SkinreadError
from edge.panels.load import SITE_ALIASES, site_from_row
from edge.panels.names import words
from edge.panels.panel import PanelSite
from edge.prick.site import Observation, Size, ruler_interval_mm
from edge.tables import Row, Table, read_table

MAX_WHEAL_MM = 100

_DIAMETERS = ("longest", "perpendicular")
DIAMETER_ALIASES: dict[str, tuple[str, ...]] = {
    f"{name}_mm": (name, f"{name} diameter", f"{name} diameter mm") for name in _DIAMETERS
}
_ALIASES = SITE_ALIASES | DIAMETER_ALIASES
# Words in the heading of a column that says whose row it is. The vague ones may also label each row.
_WHOSE = {"patient", "patientid", "subject", "participant", "mrn", "pid", "surname", "dob", "birth"}
_PERHAPS_WHOSE = {"name", "id", "case", "record", "chart", "hospital", "initials"}
_NOT_TESTED = {"nt", "nottested", "nd", "notdone", "skipped"}


def ruler_size(longest_mm: float, perpendicular_mm: float) -> Size:
    return Size(
        longest_mm,
        perpendicular_mm,
        math.pi / 4 * longest_mm * perpendicular_mm,
        ruler_interval_mm(longest_mm),
        ruler_interval_mm((longest_mm + perpendicular_mm) / 2),
    )


def read_ruler_table(path: str | Path) -> tuple[Observation, ...]:
    """One patient's readings, as one column of sites in the table's order."""
    table = read_table(path, ("allergen", "longest_mm", "perpendicular_mm"), _ALIASES)
    _check_one_patient(table)
    observations = [_observe(entry, site_from_row(entry, row, 1)) for row, entry in enumerate(table, 1)]
    if not any(seen.size for seen in observations):
        return tuple(observations)
    # Where other wheals have both diameters, a single one is a slip and not the clinic's habit.
    return tuple(
        replace(seen, reasons=("one-diameter",)) if seen.longest_only_mm else seen for seen in observations
    )


def _check_one_patient(table: Table) -> None:
    for index, heading in enumerate(table.headings):
        said = set(words(heading))
        values = [entry.cells[index].casefold() for entry in table if entry.cells[index]]
        groups_rows = len(set(values)) < len(values) and index != table.position("allergen")
        if len(set(values)) > 1 and (said & _WHOSE or (said & _PERHAPS_WHOSE and groups_rows)):
            raise SkinreadError(
                "several-patients",
                f'Going by its column "{heading}", {table.source} holds several patients, whose controls '
                "would be mixed. Save a table for each, or remove that column.",
            )


def _observe(entry: Row, site: PanelSite) -> Observation:
    if "".join(words(entry.text("longest_mm"))) in _NOT_TESTED:
        return Observation(replace(site, tested=False), "not-tested")
    longest_mm, perpendicular_mm = (diameter_mm(entry, f"{name}_mm") for name in _DIAMETERS)
    if not site.tested:
        if longest_mm or perpendicular_mm:
            raise entry.error(f"{site.allergen} is marked as not tested but has a size. Remove one of them")
        return Observation(site, "not-tested")
    return ruler_observation(site, longest_mm, perpendicular_mm)


def ruler_observation(
    site: PanelSite, longest_mm: float | None, perpendicular_mm: float | None
) -> Observation:
    if longest_mm is None:
        return Observation(site, "unreadable", reasons=("one-diameter" if perpendicular_mm else "not-read",))
    if not longest_mm and not perpendicular_mm:
        return Observation(site, "flat")
    if perpendicular_mm is None:
        return Observation(site, "measured", longest_only_mm=longest_mm)
    if perpendicular_mm > longest_mm:
        return Observation(site, "measured", ruler_size(perpendicular_mm, longest_mm), ("diameters-swapped",))
    return Observation(site, "measured", ruler_size(longest_mm, perpendicular_mm))


def diameter_mm(entry: Row, column: str) -> float | None:
    value = entry.number(column, "mm")
    if value is not None and not 0 <= value <= MAX_WHEAL_MM:
        raise entry.bad_value(column, f"is not a wheal's size. Write 0 to {MAX_WHEAL_MM} mm")
    return value
