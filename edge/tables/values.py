"""What a cell's text means."""

import math
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

MISSING = frozenset({"", "-", "--", "–", "—", ".", "?", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none"})
YES = frozenset({"yes", "y", "true", "t", "1", "x", "✓", "✔", "ja", "oui", "si", "sí", "wahr", "vrai"})
NO = frozenset({"no", "n", "false", "f", "0", "nein", "non", "nee", "falsch", "faux"})

_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_BREAKS = re.compile("[\x00-\x1f\x7f-\xa0\u2028\u2029]+")
# As an East Asian keyboard types them. Normalising would also turn 4² into 42.
_FULL_WIDTH = {code + 0xFEE0: chr(code) for code in range(0x21, 0x7F)} | {ord("㎜"): "mm"}
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<group>[.,' ’])\d{3}((?P=group)\d{3})*((?!(?P=group))[.,]\d+)?")
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_DECIMAL = re.compile(r"[+-]?[\d.,' ]*\d([.,])(\d{1,2}|\d{4,})( ?[^\W\d]+| ?%)?|[+-]?0([.,])\d+")


def plain_text(text: str) -> str:
    """Trimmed text on one line, with nothing that a terminal would obey or that would reorder a line."""
    if text.isascii() and text.isprintable():
        return text.strip()
    return unicodedata.normalize("NFC", _BREAKS.sub(" ", _INVISIBLE.sub("", text))).strip()


@lru_cache(maxsize=4096)
def column_key(heading: str) -> str:
    """The same for `longest_mm`, `Longest (mm)` and ` LONGEST MM `."""
    return re.sub(r"[\s_\-.,:()\[\]]|^#(?=.)", "", unicodedata.normalize("NFKC", heading).casefold())


def decimal_mark(cells: Iterable[str]) -> str:
    """A comma if the numbers that can be read only one way all have a decimal comma, and else a point."""
    marks = {match[1] or match[4] for cell in cells if (match := _DECIMAL.fullmatch(cell))}
    return "," if marks == {","} else "."


def parse_number(text: str, mark: str, unit: str = "") -> float:
    """Raises `ValueError`, worded to follow the value. `mark` is the table's decimal mark."""
    digits = text.translate(_FULL_WIDTH).casefold().replace("−", "-").replace("\u202f", " ").removeprefix("'")
    if unit:
        digits = digits.removesuffix(f"{unit}.").removesuffix(unit).strip()
    if either := _EITHER.fullmatch(digits):
        if either[1] != mark:
            whole, decimal = digits.replace(either[1], ""), digits.replace(either[1], mark)
            raise ValueError(f"could have a decimal or a thousands mark. Write {whole} or {decimal}")
    elif grouped := _GROUPED.fullmatch(digits):
        digits = digits.replace(grouped["group"], "")
    if not _PLAIN.fullmatch(digits) or not math.isfinite(number := float(digits.replace(",", "."))):
        raise ValueError(f"is not a number. Write one number{f' in {unit}' if unit else ''}, in digits")
    return number
