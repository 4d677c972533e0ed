"""CSV that a spreadsheet opens as it was meant."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
_NOT_LEFT_AS_TEXT = re.compile(
    rf"\s*[=+\-@#＝＋－＠].*|[\t\r].*|true|false|(?=.*\d)([\d\s.,:/%$€£()+\-e]|[ap]m|\b{_MONTH}\b)++",
    re.IGNORECASE | re.DOTALL,
)


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """`None` is an empty cell. The byte-order mark tells Excel that the text is UTF-8."""
    text = io.StringIO(newline="")
    csv.writer(text).writerow(map(_cell, header))
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", "backslashreplace")


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    path.write_bytes(csv_bytes(header, rows))


def _cell(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.7g}"
    if isinstance(value, date):
        return value.isoformat()
    return f"'{value}" if isinstance(value, str) and _NOT_LEFT_AS_TEXT.fullmatch(value) else value
