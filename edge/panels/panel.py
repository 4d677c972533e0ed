"""Where each allergen was placed."""

from dataclasses import dataclass

from edge.panels.names import ControlName, control_named


@dataclass(frozen=True)
class PanelSite:
    """One place on a strip or grid. Rows, columns and strips count from 1."""

    allergen: str
    row: int
    column: int
    strip: int = 1
    food: bool = False
    tested: bool = True

    @property
    def control(self) -> ControlName | None:
        return control_named(self.allergen)


@dataclass(frozen=True)
class Panel:
    """`names_strips` says whether the panel's table gave each site's strip. If not, all are on strip 1.

    `confirm` is what a clinic must check before it trusts a built-in layout.
    """

    name: str
    sites: tuple[PanelSite, ...]
    names_strips: bool = False
    confirm: str | None = None

    @property
    def strips(self) -> list[int]:
        return sorted({site.strip for site in self.sites})
