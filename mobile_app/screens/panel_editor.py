"""Editing a panel on its map, for one patient or for the clinic. No edit moves another site."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from kivy.uix.widget import Widget

from edge.errors import SkinreadError
from edge.panels import Panel
from edge.records import panels, patch, prick
from edge.records.record import PrickTest
from mobile_app import theme, typed
from mobile_app.i18n import _
from mobile_app.screens.screen import CaseScreen, Screen
from mobile_app.widgets.basic import rows_of, small
from mobile_app.widgets.controls import Button, Field
from mobile_app.widgets.sheet import ask, confirm, menu
from mobile_app.widgets.site_map import strip_cards

if TYPE_CHECKING:
    from mobile_app.app import SkinreadApp

Change = Callable[[Panel], object]


def _editor(
    screen: Screen, panel: Panel, kind: panels.Kind, on_back: bool, change: Change, *buttons: Button
) -> Widget:
    cards = strip_cards(panel, kind, on_back, partial(_site_menu, panel, change))
    return screen.page(
        small(_("Tap a site to skip or replace it. A skipped site keeps its place.")),
        rows_of(min(len(cards), 2) if screen.app.wide else 1, cards),
        footer=[
            *buttons,
            Button(_("Add a site"), partial(_add_site, panel, change)),
            Button(_("Done"), screen.back, "primary"),
        ],
        width=theme.PAGE_WIDTH if len(cards) > 1 else theme.FORM_WIDTH,
    )


def _site_menu(panel: Panel, change: Change, index: int) -> None:
    site = panel.sites[index]

    def put(name: str) -> None:
        change(panels.put_site(panel, name, site.row, site.column, site.strip))

    skip = _("Skip this site") if site.tested else _("Test this site after all")
    menu(
        site.allergen,
        (skip, "", lambda: change(panels.skip_site(panel, index, site.tested))),
        (_("Put another allergen here"), "", partial(ask, site.allergen, [Field(_("Allergen"))], put)),
    )


def _add_site(panel: Panel, change: Change) -> None:
    def add(name: str, *texts: str) -> None:
        row, column, strip = map(typed.whole_number, texts)
        if any((site.row, site.column, site.strip) == (row, column, strip) for site in panel.sites):
            raise SkinreadError("place-taken", _("That place is taken. Tap its site to replace it."))
        change(panels.put_site(panel, name, row, column, strip))

    place = zip((_("Row"), _("Column"), _("Strip")), panels.free_place(panel), strict=True)
    ask(_("Add a site"), [Field(_("Allergen")), *(Field(name, str(at)) for name, at in place)], add)


class CasePanel(CaseScreen[Any]):
    def step(self) -> str:
        return _("Panel for this test")

    def body(self) -> Widget:
        on_back = not isinstance(self.test, PrickTest) or self.test.setup.body_site == "back"
        return _editor(self, self.test.panel, self.case.kind, on_back, self.change)

    def change(self, panel: Panel) -> None:
        test = self.test
        self.save_read(
            prick.set_panel(test, panel) if isinstance(test, PrickTest) else patch.set_panel(test, panel)
        )


class ClinicPanel(Screen):
    def __init__(self, app: "SkinreadApp", kind: panels.Kind, panel: Panel) -> None:
        super().__init__(app)
        self.kind: panels.Kind = kind
        self.panel = panel

    def title(self) -> str:
        return self.panel.name

    def body(self) -> Widget:
        question = _("Tests that used this panel keep their own copy.")
        delete = partial(confirm, _("Delete this panel?"), question, _("Delete"), self.delete, "danger")
        return _editor(
            self,
            self.panel,
            self.kind,
            self.kind == "patch",
            self.change,
            Button(_("Delete"), delete, "danger"),
        )

    def change(self, panel: Panel) -> None:
        self.clinic.save_settings(panels.with_panel(self.clinic.settings, self.kind, panel, self.panel))
        self.panel = panel
        self.app.refresh()

    def delete(self) -> None:
        self.clinic.save_settings(panels.with_panel(self.clinic.settings, self.kind, None, self.panel))
        self.app.pop()
