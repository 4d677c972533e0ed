"""What the name that a user typed stands for: a control, a food, or neither."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

ControlName = Literal["histamine", "saline"]

DATA = Path(__file__).with_name("data")

_CONTROL = r"(?:[ck]ontr?oll?[eo]?|ctrl?|temoin)"
_HISTAMINE = r"h?istamin\w*|hist|codeine?"
_SALINE = (
    r"(?:glycero|phenol)?salin[ea]|nacl|sodium chloride|kochsalz\w*|dilu[ae]nte?|glycer(?:ine?|ol)"
    r"|(?:physiolog|fisiolog)\w*"
)
_POSITIVE = r"pos|positi[vf][eoa]?"
_NEGATIVE = r"neg|negati[vf][eoa]?"
_FILLER = (
    r"\d+|mg|ml|left|right|[lr]|arm|normal|sterile|isotonic|buffered|glycerinated|phenolated"
    r"|solution|solucion|soluzione|serum|suero|test"
)
_NOT_EATEN = {"pollen", "tree", "grass", "dander", "epithelium", "epithelia", "feather", "mite", "smut"}


def words(name: str) -> list[str]:
    """Lower-case words with no accents, apostrophes or punctuation."""
    letters = (c for c in unicodedata.normalize("NFKD", name.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\W\d_]+|\d+", re.sub("['’`]", "", "".join(letters)))


@lru_cache(maxsize=1024)
def possible_controls(allergen: str) -> tuple[ControlName, ...]:
    """The controls that a name could mean: both for one such as `control`, none for an allergen."""
    sign = re.fullmatch(rf"([+-])(?:ve|ve{_CONTROL}|{_CONTROL})?|{_CONTROL}([+-])(?:ve)?", _signs(allergen))
    if sign:
        return ("histamine",) if "+" in sign.groups() else ("saline",)
    text = " ".join(word for word in words(allergen) if not re.fullmatch(_FILLER, word))
    text, says_control = re.subn(rf"{_CONTROL}\b", "", text)
    text = text.strip()
    # Only a name that starts as a control is one: "amoxicillin in saline" is an allergen.
    substance = re.match(rf"({_HISTAMINE}|{_SALINE})\b", text)
    role = re.match(
        rf"({_POSITIVE}|{_NEGATIVE})" + (r"\b" if says_control else rf"($| {_HISTAMINE}| {_SALINE})"), text
    )
    if not (substance or role):
        return ("histamine", "saline") if says_control and not text else ()
    patterns: dict[ControlName, str] = {
        "histamine": f"{_HISTAMINE}|{_POSITIVE}",
        "saline": f"{_SALINE}|{_NEGATIVE}",
    }
    return tuple(name for name, pattern in patterns.items() if re.search(rf"(?<!\bin )\b({pattern})\b", text))


def _signs(allergen: str) -> str:
    return re.sub(r"[\s()]", "", re.sub("[−–]", "-", allergen.casefold()))


def control_named(allergen: str) -> ControlName | None:
    possible = possible_controls(allergen)
    return possible[0] if len(possible) == 1 else None


@cache
def _foods() -> frozenset[str]:
    return frozenset(words((DATA / "foods.txt").read_text("utf-8")))


def is_food(allergen: str) -> bool:
    forms = {word.removesuffix(ending) for word in words(allergen) for ending in ("", "s", "es")}
    return "nut" in forms or (bool(forms & _foods()) and not forms & _NOT_EATEN)
