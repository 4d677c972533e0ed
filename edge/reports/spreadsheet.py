"""CSV that a spreadsheet opens as it was meant."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """`None` is an empty cell. The byte-order mark tells Excel that the text is UTF-8."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(_cell, row) for row in (header, *rows))


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.7g}"
    # A spreadsheet would run such text as a formula.
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value
