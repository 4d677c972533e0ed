"""Write the gettext template, and update and compile each translation: make messages

Beside the app's own text, it holds the runtime's sentences, with {0}, {1} and so on for what they name.
"""

import ast
import io
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from babel.messages import Catalog, mofile, pofile

from edge.imaging.quality import ADVICE
from edge.panels import PATCH_PANELS
from edge.patch.reading import REASONS as PATCH_REASONS
from edge.prick.rules import POSITIVE_WHEN
from edge.prick.site import REASONS
from edge.records.grading import GRADES
from edge.records.medicines import PATCH_MEDICINES, PRICK_MEDICINES
from mobile_app.i18n import DOMAIN, LOCALE

ROOT = LOCALE.parent.parent
TEMPLATE = LOCALE / f"{DOMAIN}.pot"
Message = str | tuple[str, str]
_TABLES = (ADVICE, PATCH_PANELS, PATCH_REASONS, POSITIVE_WHEN, REASONS, GRADES)
_SAY = ("SkinreadError", "Notice", "Blocker")
_EMPTY_HEADERS = (b'"POT-Creation', b'"PO-Revision', b'"Last-Translator', b'"Language-Team', b'"Report-Msgid')
_SHOWN = ("imaging", "inference", "panels", "patch", "prick", "records", "tables")


def _template(node: ast.expr) -> str | None:
    if isinstance(node, ast.Constant):
        return str(node.value)
    if not isinstance(node, ast.JoinedStr):
        return None
    slots = iter(range(len(node.values)))
    return "".join(
        str(part.value) if isinstance(part, ast.Constant) else f"{{{next(slots)}}}" for part in node.values
    )


def _calls(folder: Path) -> Iterator[tuple[str, list[str | None]]]:
    for file in sorted(folder.rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                yield node.func.id, [_template(argument) for argument in node.args]


def messages() -> Iterator[tuple[Message, str]]:
    """Each with the package that says it."""
    for name, texts in _calls(ROOT / "mobile_app"):
        if name in ("_", "N_") and texts[0]:
            yield texts[0], "mobile_app"
        elif name == "ngettext" and texts[0] and texts[1]:
            yield (texts[0], texts[1]), "mobile_app"
    for package in _SHOWN:
        for name, texts in _calls(ROOT / "edge" / package):
            said = texts[-1] if name == "_refusal" else texts[1] if name in _SAY else None
            # The app rewords what names an option, and a template with few words would match anything.
            if said and "--" not in said and len(said.split()) > 3:
                yield said, "edge"
    yield from ((text, "edge") for table in _TABLES for text in table.values())
    yield from (
        (text, "edge") for one in (*PRICK_MEDICINES, *PATCH_MEDICINES) for text in (one.name, one.within)
    )


def template() -> Catalog:
    catalogue = Catalog(project=DOMAIN, version=version(DOMAIN), header_comment="", fuzzy=False)
    for message, package in messages():
        catalogue.add(message, locations=[(package, 0)])
    return catalogue


def _write(path: Path, catalogue: Catalog) -> None:
    pofile.write_po(text := io.BytesIO(), catalogue, width=110, sort_output=True, include_lineno=False)
    lines = text.getvalue().splitlines(keepends=True)
    # Babel's placeholders for people and dates say nothing.
    path.write_bytes(b"".join(line for line in lines if not line.startswith(_EMPTY_HEADERS)).lstrip())


def update(folder: Path = LOCALE) -> None:
    _write(folder / TEMPLATE.name, fresh := template())
    for path in folder.glob(f"*/LC_MESSAGES/{DOMAIN}.po"):
        with path.open("rb") as file:
            catalogue = pofile.read_po(file)
        catalogue.update(fresh)
        _write(path, catalogue)
        with path.with_suffix(".mo").open("wb") as file:
            mofile.write_mo(file, catalogue)


if __name__ == "__main__":
    update()
