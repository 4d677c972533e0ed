"""Tables for a terminal."""

from collections.abc import Sequence


def format_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Aligned columns. Numbers go to the right, and `None` is a dash."""
    cells = [list(header), *(["-" if value is None else str(value) for value in row] for row in rows)]
    columns = []
    for index, column in enumerate(zip(*cells, strict=True)):
        numeric = any(isinstance(row[index], int | float) for row in rows)
        width = max(map(len, column))
        columns.append([text.rjust(width) if numeric else text.ljust(width) for text in column])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))
