"""Finding a table's header among titles, notes and other sheets."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from edge.errors import SkinreadError
from edge.tables import files
from edge.tables.files import Line
from edge.tables.table import Table
from edge.tables.values import column_key, plain_text

Aliases = Mapping[str, Sequence[str]]

_TOTAL = re.compile(r"(grand )?totals?:?|sum:?|average:?|mean:?", re.IGNORECASE)
_UNIT_OR_RULE = re.compile(r"[(\[]?(mm[2²3³]?|%|°|px|h)[)\]]?|[-=`]*")


@dataclass(frozen=True)
class _Header:
    line: int
    headings: tuple[str, ...]
    positions: dict[str, tuple[int, ...]]
    missing: tuple[str, ...]


def read_table(path: str | Path, required: Sequence[str], aliases: Aliases | None = None) -> Table:
    """Read the table whose header has the `required` columns, of which there is at least one.

    `aliases` gives other headings that a column may have.
    """
    content = files.load(Path(path))
    source = plain_text(str(path))
    if isinstance(content, str):
        return parse_table(content, source, required, aliases)
    headers = {name: _best_header(lines, required, aliases) for name, lines in content.items()}
    matching = [name for name, header in headers.items() if not header.missing]
    if not matching:
        raise _no_header(source, headers.values(), required)
    if len(matching) > 1:
        names = ", ".join(f'"{plain_text(name)}"' for name in matching)
        raise SkinreadError(
            "table-sheets", f"{source} has such a table on each of the sheets {names}. Save one on its own."
        )
    return _table(source, headers[matching[0]], content[matching[0]])


def parse_table(text: str, source: str, required: Sequence[str], aliases: Aliases | None = None) -> Table:
    """`read_table` for text that is already in memory. `source` names it in messages."""
    tried: dict[str, _Header] = {}
    for separator in chain(files.separators(text), ","):
        if separator in tried:
            continue
        header = tried[separator] = _best_header(files.split(text, separator, source), required, aliases)
        if not header.missing:
            lines = files.filled(files.split(text, separator, source), source)
            _check_widths(source, header, lines)
            return _table(source, header, lines)
    raise _no_header(source, tried.values(), required)


def _best_header(lines: Iterable[Line], required: Sequence[str], aliases: Aliases | None) -> _Header:
    """The first line with every required column or, failing that, the closest one."""
    meant = {column_key(alias): column_key(name) for name, rest in (aliases or {}).items() for alias in rest}
    best = _Header(0, (), {}, tuple(required))
    for number, cells in islice(lines, files.TOP_LINES):
        headings = tuple(map(plain_text, cells))
        positions: dict[str, tuple[int, ...]] = {}
        for index, key in enumerate(map(column_key, headings)):
            for name in {key, meant.get(key, key)} - {""}:
                positions[name] = (*positions.get(name, ()), index)
        header = _Header(
            number, headings, positions, tuple(c for c in required if column_key(c) not in positions)
        )
        if not header.missing:
            return header
        best = min(best, header, key=_distance)
    return best


def _distance(header: _Header) -> tuple[int, bool]:
    return len(header.missing), not header.positions


def _no_header(source: str, headers: Iterable[_Header], required: Sequence[str]) -> SkinreadError:
    closest = min(headers, key=_distance, default=None)
    wanted = f"It needs a header row with {', '.join(required)}."
    if closest is None or not closest.positions:
        return SkinreadError("table-empty", f"{source} is empty. {wanted}")
    seen = ", ".join(filter(None, closest.headings))[:200]
    return SkinreadError(
        "table-columns",
        f'{source} has no column {", ".join(closest.missing)}: line {closest.line} reads "{seen}". {wanted}',
    )


def _check_widths(source: str, header: _Header, lines: Sequence[Line]) -> None:
    """A stray separator moves every later value one column on, which shows only at the row's end."""
    named = max(index for index, heading in enumerate(header.headings) if heading) + 1
    for number, cells in lines:
        for index, cell in enumerate(map(plain_text, cells[named:]), named):
            if number > header.line and cell and (index >= len(header.headings) or cell[0].isdigit()):
                raise SkinreadError(
                    "table-value",
                    f'{source}, line {number}: "{cell[:60]}" is under no heading. Write decimals with a '
                    "point, put quotation marks round text with a comma, or give the column a heading.",
                )


def _table(source: str, header: _Header, lines: Sequence[Line]) -> Table:
    width = len(header.headings)
    files.check_size(source, width * len(lines), files.MAX_CELLS, "cells")
    rows = []
    for number, raw in lines:
        cells = (*map(plain_text, raw[:width]), *[""] * (width - len(raw)))
        if number > header.line and cells != header.headings and not all(map(_UNIT_OR_RULE.fullmatch, cells)):
            rows.append((number, cells))
    while rows and _TOTAL.fullmatch(next(filter(None, rows[-1][1]))):
        rows.pop()
    if not rows:
        raise SkinreadError("table-empty", f"{source} has a header but no rows. Fill it in and save it.")
    return Table(source, header.headings, header.positions, tuple(rows))
