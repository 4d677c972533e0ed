"""A table that has been read. Cells stay text until a caller asks for a number or a yes or no."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from edge.errors import SkinreadError
from edge.tables.values import MISSING, NO, YES, column_key, decimal_mark, parse_number


@dataclass(frozen=True)
class Table:
    """`headings` are as typed, empty for a column with none. Iterating gives the rows."""

    source: str
    headings: tuple[str, ...]
    positions: Mapping[str, tuple[int, ...]]
    lines: tuple[tuple[int, tuple[str, ...]], ...]

    def __iter__(self) -> Iterator["Row"]:
        return (Row(self, line, cells) for line, cells in self.lines)

    def __len__(self) -> int:
        return len(self.lines)

    def position(self, column: str) -> int | None:
        found = self.positions.get(column_key(column), ())
        if len(found) > 1:
            twins = " and ".join(f'"{self.headings[index]}"' for index in found)
            raise SkinreadError("table-columns", f"{self.source}: {twins} both mean {column}. Rename one.")
        return found[0] if found else None

    def has(self, column: str) -> bool:
        return self.position(column) is not None

    @cached_property
    def decimal_mark(self) -> str:
        return decimal_mark(cell for _, cells in self.lines for cell in cells)


@dataclass(frozen=True)
class Row:
    """One row. A column that the table lacks reads as empty. `line` is as an editor or Excel numbers it."""

    table: Table
    line: int
    cells: tuple[str, ...]

    def text(self, column: str) -> str:
        position = self.table.position(column)
        return "" if position is None else self.cells[position]

    def number(self, column: str, unit: str = "") -> float | None:
        """`None` where the cell is empty or holds a sign for missing. The unit may follow the number."""
        text = self.text(column)
        if text.casefold() in MISSING:
            return None
        # Under another heading, 6% could as well mean 0.06.
        if text.endswith("%") and re.search("%|percent", column.casefold()):
            unit = "%"
        try:
            return parse_number(text, self.table.decimal_mark, unit)
        except ValueError as problem:
            raise self.bad_value(column, str(problem)) from None

    def flag(self, column: str) -> bool | None:
        word = self.text(column).casefold()
        if word in YES | NO:
            return word in YES
        if word in MISSING:
            return None
        raise self.bad_value(column, "is neither yes nor no. Write one of them")

    def error(self, problem: str) -> SkinreadError:
        return SkinreadError("table-value", f"{self.table.source}, line {self.line}: {problem}.")

    def bad_value(self, column: str, problem: str) -> SkinreadError:
        return self.error(f'{column} "{self.text(column)[:60]}" {problem}')
