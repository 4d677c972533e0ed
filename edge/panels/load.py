"""Panels from the built-in data files and from users' tables."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from edge.errors import SkinreadError
from edge.panels.names import DATA, is_food, possible_controls
from edge.panels.panel import Panel, PanelSite
from edge.tables import Row, Table, parse_table, plain_text, read_table

BUILT_IN_PANELS = ("europe-inhalant", "common-foods")
_CONFIRM = (
    "Confirm it against your own {}, and which way the numbers run on the back, or give your own panel."
)
PATCH_PANELS = {
    "european-baseline": "This order of the 2023 European baseline series is unverified. "
    + _CONFIRM.format("tray"),
    "true-test": "This is the 36-position T.R.U.E. Test, and the 24-position version differs. "
    + _CONFIRM.format("pack"),
}
MAX_POSITION = 100

SITE_ALIASES = {
    "allergen": ("allergens", "allergen name", "allergène", "alérgeno", "extract", "substance"),
    "skip": ("skipped", "not tested"),
    "food": ("is food",),
}
_COLUMNS = ("allergen", "row", "column")
_ALIASES = SITE_ALIASES | {
    "row": ("rows", "row no", "row number"),
    "column": ("col", "columns", "column no", "column number"),
    "strip": ("strips", "strip no", "strip number"),
}


def load_panel(name_or_path: str | Path) -> Panel:
    return _load(name_or_path, BUILT_IN_PANELS)


def load_patch_panel(name_or_path: str | Path) -> Panel:
    panel = _load(name_or_path, PATCH_PANELS)
    return replace(panel, confirm=PATCH_PANELS.get(str(name_or_path).strip().casefold()))


def _load(name_or_path: str | Path, built_in: Collection[str]) -> Panel:
    name = str(name_or_path).strip().casefold()
    if name in built_in:
        return _panel(name, parse_table((DATA / f"{name}.csv").read_text("utf-8"), name, _COLUMNS))
    path = Path(name_or_path)
    if not path.exists():
        raise SkinreadError(
            "unknown-panel",
            f'There is no panel or file "{name_or_path}". Give a table, or {" or ".join(built_in)}.',
        )
    return _panel(plain_text(path.stem), read_table(path, _COLUMNS, _ALIASES))


def site_from_row(entry: Row, row: int, column: int, strip: int = 1) -> PanelSite:
    """What a panel and a table of ruler readings both say about a site."""
    allergen = entry.text("allergen")
    if not allergen:
        raise entry.error("the allergen has no name. Name it, or delete the line")
    if len(possible_controls(allergen)) > 1:
        raise entry.bad_value("allergen", "could be either control. Call it histamine or saline")
    food = entry.flag("food")
    return PanelSite(
        allergen,
        row,
        column,
        strip,
        food=is_food(allergen) if food is None else food,
        tested=_is_tested(entry),
    )


def _is_tested(entry: Row) -> bool:
    """A site that wasn't pricked is flat, so a wrong guess here would report it as negative."""
    skipped = entry.flag("skip")
    if not entry.table.has("tested"):
        return not skipped
    tested = entry.flag("tested")
    if tested is None or entry.text("tested").casefold() == "x":
        raise entry.bad_value("tested", "could mean either. Write yes or no on every line")
    return tested and not skipped


def _panel(name: str, table: Table) -> Panel:
    names_strips = any(entry.text("strip") for entry in table)
    lines: dict[tuple[int, int, int], int] = {}
    sites = []
    for entry in table:
        row, column = _position(entry, "row"), _position(entry, "column")
        strip = _position(entry, "strip") if names_strips else 1
        earlier = lines.setdefault((row, column, strip), entry.line)
        if earlier != entry.line:
            remedy = "Move one of them" if names_strips else "Move one of them, or add a strip column"
            raise entry.error(f"row {row}, column {column} is already taken by line {earlier}. {remedy}")
        sites.append(site_from_row(entry, row, column, strip))
    return Panel(name, tuple(sites), names_strips)


def _position(entry: Row, column: str) -> int:
    value = entry.number(column)
    if value is None or not value.is_integer() or not 1 <= value <= MAX_POSITION:
        raise entry.bad_value(column, f"is no position. Write a whole number from 1 to {MAX_POSITION}")
    return int(value)
