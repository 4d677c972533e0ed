"""Text in the user's language. `edge` speaks English, and its sentences are looked up here too."""

import gettext
import re
from collections.abc import Sequence
from pathlib import Path

DOMAIN = "skinread"
LOCALE = Path(__file__).with_name("locale")
_catalogue = gettext.NullTranslations()
_templates: list[tuple[re.Pattern[str], str]] = []


def use_language(languages: Sequence[str] | None, folder: Path = LOCALE) -> None:
    """`None` takes the language from the environment."""
    global _catalogue
    _catalogue = gettext.translation(DOMAIN, folder, languages, fallback=True)
    english = [key for key in getattr(_catalogue, "_catalog", ()) if isinstance(key, str) and "{0}" in key]
    _templates[:] = [(re.compile(re.sub(r"\\\{\d\\\}", "(.*?)", re.escape(key))), key) for key in english]


def _(text: str) -> str:
    return _catalogue.gettext(text) if text else ""


def ngettext(one: str, several: str, count: int) -> str:
    """The form for that count, with `{n}` filled in."""
    return _catalogue.ngettext(one, several, count).format(n=count)


def N_(text: str) -> str:
    """Marks a text for the catalogue. It is translated where it is shown."""
    return text


def from_edge(sentence: str) -> str:
    """A sentence that already holds its numbers and names."""
    for pattern, template in _templates:
        if found := pattern.fullmatch(sentence):
            return _(template).format(*found.groups())
    return _(sentence)
