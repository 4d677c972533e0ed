"""Panels: which allergen is at which site."""

from edge.panels.load import BUILT_IN_PANELS, PATCH_PANELS, load_panel, load_patch_panel
from edge.panels.panel import Panel, PanelSite

__all__ = ["BUILT_IN_PANELS", "PATCH_PANELS", "Panel", "PanelSite", "load_panel", "load_patch_panel"]
