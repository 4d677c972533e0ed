"""ICDRG grades, as clinics type them."""

import re
import unicodedata
from typing import Literal

Grade = Literal["-", "?+", "+", "++", "+++", "IR", "NT"]

SEVERITY: dict[Grade, int] = {"-": 0, "+": 1, "++": 2, "+++": 3}
_SPELLINGS: dict[Grade, str] = {
    "-": r"-|0|neg|negative|no|n|false|noreaction",
    "?+": r"\?\+?|\+\?|\+/?-|-/\+|±|\(\+\)|0[.,]5|doubtful",
    "+": r"\+|1\+?|\+1|pos|positive|yes|y|true",
    "++": r"\+\+|2\+?|\+2",
    "+++": r"\+\+\+|3\+?|\+3",
    "IR": r"ir|irr|irritant",
    "NT": r"nt|n/t|nd|not-?tested",
}


def spelling(text: str) -> str:
    """Without what typing and spreadsheets add: a leading apostrophe, a long dash, `.0` or a full stop."""
    word = re.sub(r"\s|^'", "", re.sub("[−–—]", "-", unicodedata.normalize("NFKC", text).casefold()))
    return re.sub(r"(?<=\d)[.,]0+$|(?<=[a-z])\.$", "", word)


def parse_grade(text: str) -> Grade | None:
    word = spelling(text)
    return next((grade for grade, pattern in _SPELLINGS.items() if re.fullmatch(pattern, word)), None)
