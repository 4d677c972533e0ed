"""Editing a panel, for the clinic or for one patient. No edit moves another site."""

from dataclasses import replace
from itertools import count
from typing import Literal

from edge.errors import SkinreadError
from edge.imaging.paper import COLUMNS, ROWS, Strip
from edge.panels import BUILT_IN_PANELS, PATCH_PANELS, Panel, PanelSite, load_panel, load_patch_panel
from edge.panels.load import MAX_POSITION
from edge.panels.names import is_food, possible_controls
from edge.records.patient import one_line
from edge.records.settings import Settings

Kind = Literal["prick", "patch"]


def put_site(panel: Panel, allergen: str, row: int, column: int, strip: int = 1) -> Panel:
    """Add a site, or change what is at that place."""
    allergen = one_line(allergen, "the allergen's name")
    if len(possible_controls(allergen)) > 1:
        raise SkinreadError("bad-panel", "That name could be either control. Call it histamine or saline.")
    if not all(1 <= position <= MAX_POSITION for position in (row, column, strip)):
        raise SkinreadError("bad-panel", f"Rows, columns and strips count from 1 to {MAX_POSITION}.")
    sites = {(site.row, site.column, site.strip): site for site in panel.sites}
    sites[row, column, strip] = PanelSite(allergen, row, column, strip, is_food(allergen))
    return replace(panel, sites=tuple(sites.values()), names_strips=panel.names_strips or strip > 1)


def skip_site(panel: Panel, index: int, skipped: bool = True) -> Panel:
    sites = list(panel.sites)
    sites[index] = replace(sites[index], tested=not skipped)
    return replace(panel, sites=tuple(sites))


def own(settings: Settings, kind: Kind) -> tuple[Panel, ...]:
    return settings.prick_panels if kind == "prick" else settings.patch_panels


def offered(settings: Settings, kind: Kind) -> list[Panel]:
    """The clinic's own panels, and then the built-in ones."""
    built_in = map(load_panel, BUILT_IN_PANELS) if kind == "prick" else map(load_patch_panel, PATCH_PANELS)
    return [*own(settings, kind), *built_in]


def with_panel(settings: Settings, kind: Kind, new: Panel | None, old: Panel | None = None) -> Settings:
    """Add one of the clinic's panels, or put `new` in the place of `old`, or with no `new` delete `old`."""
    if new:
        new = replace(new, name=one_line(new.name, "the panel's name"))
        if any(one.name.casefold() == new.name.casefold() for one in offered(settings, kind) if one != old):
            raise SkinreadError("name-taken", "Another panel has that name. Give this one its own.")
    changed = [new if one == old else one for one in own(settings, kind)] + [None if old else new]
    kept = tuple(one for one in changed if one)
    return replace(settings, prick_panels=kept) if kind == "prick" else replace(settings, patch_panels=kept)


def free_place(panel: Panel) -> tuple[int, int, int]:
    """The first empty row, column and strip, on strips the shape of the printed one."""
    taken = {(site.row, site.column, site.strip) for site in panel.sites}
    places = ((r, c, s) for s in count(1) for c in range(1, COLUMNS + 1) for r in range(1, ROWS + 1))
    return next(place for place in places if place not in taken)


def site_numbers(panel: Panel, kind: Kind) -> list[int | None]:
    """A chamber's is its place in the list. A prick site's is the printed strip's, if the panel fits it."""
    if kind == "patch":
        return list(range(1, len(panel.sites) + 1))
    fits = all(site.row <= ROWS and site.column <= COLUMNS for site in panel.sites)
    return [Strip(site.strip).site_number(site.row, site.column) if fits else None for site in panel.sites]
