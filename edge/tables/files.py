"""From a file to lines of text cells. Libraries are imported on use, to keep the start quick."""

import csv
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain, islice
from pathlib import Path

from edge.errors import SkinreadError

MAX_FILE_MB = 50
MAX_UNPACKED_MB = 250
MAX_CELLS = 5_000_000
MAX_EMPTY_CELLS = 20_000_000  # a sheet that was formatted to its last row has millions
MAX_LINES = 1_048_576  # these two are Excel's
MAX_COLUMNS = 16_384
TOP_LINES = 50

Line = tuple[int, list[str]]
Sheets = dict[str, list[Line]]

_LINE = re.compile(r"(?=.|\n)([^\r\n]*)(?:\r\n?|\n)?")
# A short table can't tell one code page from another, so only the Western one is offered.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# No Western word has this run of accents, which is how Cyrillic or Greek looks when read as one.
_OTHER_SCRIPT = re.compile("[À-ÿ]{5,20}")
_RESAVE = "Save it again as CSV or as an Excel workbook (.xlsx) with no password."


def load(path: Path) -> str | Sheets:
    """A text file's text, or a workbook's visible sheets. The content decides which, not the extension."""
    with path.open("rb") as file:
        content = file.read(MAX_FILE_MB * 2**20 + 1)
    check_size(str(path), len(content) / 2**20, MAX_FILE_MB, "MB")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook(content, str(path))
    import chardet

    encoding = chardet.detect(
        content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1, prefer_superset=True
    )["encoding"]
    if encoding is None:
        raise SkinreadError("table-unreadable", f"{path} is not a table. {_RESAVE}")
    text = content.decode(encoding, errors="replace")
    if encoding == "Windows-1252" and (garbled := _OTHER_SCRIPT.search(text)):
        raise SkinreadError(
            "table-unreadable",
            f'{path} is in a code page that isn\'t read: it shows "{garbled[0]}". '
            "Save it as CSV UTF-8 or as an Excel workbook (.xlsx).",
        )
    return text


def _lines(text: str) -> Iterator[str]:
    """One at a time, where `StringIO` would first copy the text at four bytes a letter."""
    return (f"{found[1]}\n" for found in _LINE.finditer(text))


def separators(text: str) -> Iterator[str]:
    """The separator of each top line in turn, since a title above the header may have another or none."""
    sniffer = csv.Sniffer()
    sniffer.preferred = ["\t", ";", "|", ","]  # a comma beside another separator is a decimal comma
    for line in islice(_lines(text), TOP_LINES):
        with suppress(csv.Error):
            yield sniffer.sniff(line[:1000], "".join(sniffer.preferred)).delimiter


def split(text: str, separator: str, source: str) -> Iterator[Line]:
    count = text.count("\n") + text.count("\r") - text.count("\r\n") + (not text.endswith(("\n", "\r")))
    check_size(source, count, MAX_LINES, "lines")

    def narrow(line: str) -> str:
        check_size(source, line.count(separator) + 1, MAX_COLUMNS, "columns")
        return line

    # A quote left open would swallow the remaining rows unseen. It shows as a last cell that takes in the
    # empty line added here. The csv module's strict mode would also refuse a space after a closing quote.
    reader = csv.reader(
        map(narrow, chain(_lines(text or "\n"), "\n")), delimiter=separator, skipinitialspace=True
    )
    number = 1
    with suppress(csv.Error):
        for cells in reader:
            if reader.line_num > count:
                if not cells:
                    return
                break
            yield number, cells
            number = reader.line_num + 1
    raise SkinreadError(
        "table-unreadable",
        f'{source}, line {number}: a quotation mark (") is never closed, or a cell is far too long. Mend it.',
    )


def filled(lines: Iterable[Line], source: str) -> list[Line]:
    """The lines that hold anything, within the limit on a table's size."""
    kept = []
    count = empty = 0
    for number, cells in lines:
        check_size(source, number, MAX_LINES, "lines")
        if "".join(cells).strip():
            kept.append((number, cells))
            check_size(source, count := count + len(cells), MAX_CELLS, "cells")
        else:
            check_size(source, empty := empty + len(cells), MAX_EMPTY_CELLS, "empty cells")
    return kept


def check_size(source: str, size: float, limit: int, unit: str) -> None:
    if size > limit:
        raise SkinreadError(
            "table-too-large",
            f"{source} is over the limit of {limit:,} {unit}. Split the table, or copy it to a new file.",
        )


def _workbook(content: bytes, source: str) -> Sheets:
    read = _xlsx if content.startswith(b"PK") else _xls
    try:
        # The libraries warn about styles and extensions, which do not affect values.
        with warnings.catch_warnings(action="ignore"):
            return read(content, source)
    except (SkinreadError, ImportError, MemoryError):
        raise
    except Exception as error:  # a damaged workbook surfaces as any of a dozen unrelated types
        raise SkinreadError(
            "table-unreadable", f"{source} is damaged, locked or not an Excel workbook. {_RESAVE}"
        ) from error


def _xlsx(content: bytes, source: str) -> Sheets:
    from zipfile import ZipFile

    from openpyxl import load_workbook

    with ZipFile(io.BytesIO(content)) as archive:
        unpacked_mb = sum(part.file_size for part in archive.infolist()) / 2**20
    check_size(source, unpacked_mb, MAX_UNPACKED_MB, "MB unpacked")
    sheets = {}
    with closing(load_workbook(io.BytesIO(content), read_only=True, data_only=True)) as book:
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # some programs declare a smaller range than they fill
                rows = (
                    ["" if cell.value is None else _cell_text(cell.value, cell.number_format) for cell in row]
                    for row in sheet.rows
                )
                sheets[sheet.title] = filled(enumerate(rows, 1), source)
    return sheets


def _xls(content: bytes, source: str) -> Sheets:
    import xlrd

    book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())

    def text(cell: xlrd.sheet.Cell) -> str:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return str(xlrd.xldate_as_datetime(cell.value, book.datemode))
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return str(bool(cell.value))
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
        return _cell_text(cell.value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str)

    return {
        sheet.name: filled(enumerate(([text(cell) for cell in row] for row in sheet.get_rows()), 1), source)
        for sheet in book.sheets()
        if not sheet.visibility
    }


def _cell_text(value: object, number_format: str | None) -> str:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if re.fullmatch(r"[#0.,]+(\\? )?%", number_format or ""):
        return f"{100 * value:.15g}%"  # as it is shown, and as a CSV of the sheet would have it
    # Excel keeps 15 digits, and shows an id such as 00123 by padding the number.
    return f"{value:.15g}".zfill(len(number_format or "") if re.fullmatch("0+", number_format or "") else 0)
