"""Editing a panel, for the clinic or for one patient. No edit moves another site."""

from dataclasses import replace

from edge.errors import SkinreadError
from edge.panels import Panel, PanelSite
from edge.panels.load import MAX_POSITION
from edge.panels.names import is_food, possible_controls
from edge.records.patient import one_line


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
