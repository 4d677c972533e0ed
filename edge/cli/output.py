"""How every subcommand prints and where it writes."""

import argparse
import json
import sys
from collections.abc import Sequence
from itertools import count
from pathlib import Path

REFUSED = 2


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object per input, on one line")


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)


def refuse(error: Exception) -> str:
    """Say on one line of standard error why something was refused, and return that reason."""
    reason = str(error)
    if isinstance(error, OSError):
        reason = f"{error.filename or 'Output'}: {error.strerror}. Check the path, its permissions and the disk."
    reason = " ".join(reason.splitlines())
    print(f"skinread: {reason}", file=sys.stderr)
    return reason


def format_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    """Aligned columns. Numbers go to the right, and `None` is a dash."""
    cells = [list(header), *(["-" if value is None else str(value) for value in row] for row in rows)]
    columns = []
    for index, column in enumerate(zip(*cells, strict=True)):
        numeric = any(isinstance(row[index], int | float) for row in rows)
        width = max(map(len, column))
        columns.append([text.rjust(width) if numeric else text.ljust(width) for text in column])
    return "\n".join("  ".join(line).rstrip() for line in zip(*columns, strict=True))


def new_folder(wanted: Path) -> Path:
    """Claim `wanted` if it is new or empty, and else `wanted-2`, `wanted-3`..., so nothing is overwritten."""
    if wanted.is_dir() and not any(wanted.iterdir()):
        return wanted
    base = wanted.resolve()
    for attempt in count(1):
        folder = wanted if attempt == 1 else base.with_name(f"{base.name}-{attempt}")
        if not folder.exists():
            folder.mkdir(parents=True)
            return folder
    raise AssertionError
