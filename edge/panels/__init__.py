"""Panels: which allergen is at which site."""

from edge.panels.panel import Panel, PanelSite

__all__ = ["Panel", "PanelSite"]
