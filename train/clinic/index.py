"""The folder's table: which photo is whose, where its label is, and what a ruler measured."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar, cast

from edge.arrays import Point
from edge.errors import SkinreadError
from edge.imaging.paper import TAG_MM
from edge.imaging.skin import BodySite, Setup
from edge.prick.ruler import DIAMETER_ALIASES, diameter_mm
from edge.prick.rules import DEFAULT_RULE, check_options
from edge.tables import Row, Table, read_table
from edge.tables.values import MISSING

_NAMES = ("index.csv", "index.xlsx")
_ALIASES = DIAMETER_ALIASES | {
    "photo": ("image", "file", "filename", "photo file"),
    "patient": ("patient id", "subject", "subject id"),
    "label": ("labels", "label file", "mask", "annotation"),
    "mm_per_px": ("scale", "mm per pixel", "mm/px", "scale mm/px"),
    "x_px": ("x",),
    "y_px": ("y",),
}
_COLUMNS = (*_ALIASES, "tag_mm", "body_site", "arm_mm", "age_months", "panel", "allergen", "ita", "simulated")
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Ruler:
    """One site's size. A longest diameter of 0 means that the site had no wheal."""

    longest_mm: float
    perpendicular_mm: float | None = None
    at_px: Point | None = None
    allergen: str = ""


@dataclass(frozen=True)
class Entry:
    """One photo, from all of its rows."""

    name: str
    photo: Path
    patient: str
    label: Path | None
    setup: Setup
    panel: str | None
    ita: float | None
    simulated: bool
    rulers: tuple[Ruler, ...]


def find_index(folder: Path) -> Path:
    """The folder's table. A path to the table itself is taken as it is."""
    if folder.is_file():
        return folder
    found = [folder / name for name in _NAMES if (folder / name).is_file()]
    if len(found) > 1:
        raise SkinreadError("two-indexes", f"{folder} has both {' and '.join(_NAMES)}. Remove the older one.")
    if not found:
        raise SkinreadError(
            "no-index", f"{folder} has no index.csv. Write one with the columns photo, patient and label."
        )
    return found[0]


def read_index(index: Path) -> Table:
    table = read_table(index, ("photo", "patient"), _ALIASES)
    for one, other in (("perpendicular_mm", "longest_mm"), ("x_px", "y_px"), ("y_px", "x_px")):
        if table.has(one) and not table.has(other):
            raise SkinreadError("table-columns", f"{table.source} has {one} but no {other}. Add it.")
    return table


def unused_columns(table: Table) -> list[str]:
    used = {table.position(column) for column in _COLUMNS}
    return [heading for position, heading in enumerate(table.headings) if heading and position not in used]


def rows_by_photo(index: Path, table: Table) -> dict[Path, list[Row]]:
    grouped: dict[Path, list[Row]] = {}
    for row in table:
        if not row.text("photo"):
            raise row.error("no photo is named. Repeat the photo's name on each of its rows")
        grouped.setdefault(beside(index, row.text("photo")), []).append(row)
    return grouped


def beside(index: Path, text: str) -> Path:
    return index.parent / text.replace("\\", "/")


def read_entry(index: Path, rows: Sequence[Row]) -> Entry:
    def number(column: str, unit: str = "") -> float | None:
        return _agreed(rows, column, lambda row: row.number(column, unit))

    def text(column: str, clean: Callable[[str], str] = str) -> str | None:
        return _agreed(
            rows,
            column,
            lambda row: None if row.text(column).casefold() in MISSING else clean(row.text(column)),
        )

    patient, label, panel = text("patient", patient_key), text("label"), text("panel")
    if patient is None:
        raise rows[0].error("no patient is given. Write a code that all of this patient's photos share")
    ita, tag_mm = number("ita", "°"), number("tag_mm", "mm")
    if ita is not None and abs(ita) > 90:
        raise rows[0].error("ita is not an angle from -90 to 90. Correct it or leave it empty")
    check_options(DEFAULT_RULE, age_months := number("age_months"))
    return Entry(
        name=rows[0].text("photo"),
        photo=beside(index, rows[0].text("photo")),
        patient=patient,
        label=beside(index, label) if label else None,
        setup=Setup(
            number("mm_per_px"),
            TAG_MM if tag_mm is None else tag_mm,
            cast(BodySite | None, text("body_site", str.lower)),
            number("arm_mm", "mm"),
            age_months,
        ),
        panel=str(beside(index, panel)) if panel and beside(index, panel).is_file() else panel,
        ita=ita,
        simulated=any(row.flag("simulated") for row in rows),
        rulers=tuple(ruler for row in rows if (ruler := _ruler(row))),
    )


def patient_key(text: str) -> str:
    """Spellings of one code must not put a patient on both sides of a split: "P 07" and "p 07", 007 and 7."""
    key = " ".join(text.casefold().split())
    return key.lstrip("0") or "0" if key.isdecimal() else key


def _agreed(rows: Sequence[Row], column: str, read: Callable[[Row], _Value | None]) -> _Value | None:
    """What the photo's rows say, which need be written on only one of them."""
    given = [(row, value) for row in rows if (value := read(row)) is not None]
    for row, value in given[1:]:
        if value != given[0][1]:
            raise row.bad_value(
                column, f"differs from line {given[0][0].line} of the same photo. Give it one"
            )
    return given[0][1] if given else None


def _ruler(row: Row) -> Ruler | None:
    longest_mm, perpendicular_mm = diameter_mm(row, "longest_mm"), diameter_mm(row, "perpendicular_mm")
    if longest_mm is None:
        if perpendicular_mm is not None:
            raise row.error("there is a perpendicular diameter but no longest one. Add it")
        return None
    if perpendicular_mm is not None and perpendicular_mm > longest_mm:
        longest_mm, perpendicular_mm = perpendicular_mm, longest_mm
    x, y = row.number("x_px", "px"), row.number("y_px", "px")
    if (x is None) != (y is None):
        raise row.error("only one of x_px and y_px is given. Give both or neither")
    at_px = None if x is None or y is None else (x, y)
    return Ruler(longest_mm, perpendicular_mm or None, at_px, row.text("allergen"))
