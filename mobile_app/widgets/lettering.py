"""Which font, and which direction, a text needs."""

import re
import unicodedata
from typing import Any

from edge.reports import fonts

_BEYOND_ROBOTO = re.compile("[^\0-\u017f\u0386-\u03ce\u0400-\u04ff–—‘’“”…−]")
_LEFTWARD_SCRIPTS = {"AL": "Arab", "R": "Hebr"}  # by Unicode's class of direction


def lettering(text: str, bold: bool = False) -> dict[str, Any]:
    """A label's options. A letter that no font has is spelt out, as in the reports."""
    if not _BEYOND_ROBOTO.search(text):
        return {"text": text, "font_name": "Roboto", "bold": bold}
    options = {"text": fonts.printable(text), "font_name": str(fonts.BOLD if bold else fonts.REGULAR)}
    # A label has one direction, so Latin letters or digits beside these would come out backwards.
    classes = _directions(options["text"])
    if not classes & {"L", "EN", "AN"} and (leftward := classes & _LEFTWARD_SCRIPTS.keys()):
        options |= {"font_direction": "rtl", "font_script_name": _LEFTWARD_SCRIPTS[min(leftward)]}
    return options


def prints_well(text: str) -> bool:
    """Whether a report shows it as it was typed."""
    return fonts.printable(text) == text and not _directions(text) & _LEFTWARD_SCRIPTS.keys()


def _directions(text: str) -> set[str]:
    return set(map(unicodedata.bidirectional, text))
