"""Points that a person puts on a photo: a strip's corner sites, or two marks of a ruler."""

from functools import partial
from typing import TYPE_CHECKING, Any

from kivy.uix.widget import Widget

from edge.arrays import Point
from edge.panels import PanelSite
from edge.records import corners, photos
from mobile_app import words
from mobile_app.clinic import Case
from mobile_app.i18n import _
from mobile_app.screens.marks import frame_marks
from mobile_app.screens.screen import CaseScreen
from mobile_app.widgets.basic import Child, Note, small
from mobile_app.widgets.controls import Button, choice
from mobile_app.widgets.keypad import Keypad
from mobile_app.widgets.photo_view import Mark, PhotoView

if TYPE_CHECKING:
    from mobile_app.app import SkinreadApp


class Marking(CaseScreen[Any]):
    """The change is saved unread. The photo's verdict, which lies behind this screen, reads it."""

    def __init__(self, app: "SkinreadApp", case: Case[Any], name: str) -> None:
        super().__init__(app, case)
        self.name, self.view = name, PhotoView()
        if image := case.image(name):
            self.view.show(image)

    def laid_out(self, *panel: Child, footer: list[Child]) -> Widget:
        return self.beside(
            self.view, self.scroll(*panel), footer, 0.6 if len(panel) > 1 and panel[1] else 0.72
        )


class Corners(Marking):
    def __init__(self, app: "SkinreadApp", case: Case[Any], name: str) -> None:
        super().__init__(app, case, name)
        self.strips = self.test.panel.strips
        known = corners.known_corners(self.test, name)
        self.placed = {strip: known.get(strip, {}) for strip in self.strips}
        self.strip: int = min(known, default=self.strips[0])
        self.view.tapped, self.view.moved = self.place, self.draw

    def step(self) -> str:
        return _("Corner sites")

    def enter(self) -> None:
        if all(self.placed.values()):
            frame_marks(self.view)

    def missing(self, strip: int) -> list[corners.Place]:
        return [at for at in corners.corner_places(self.test.panel, strip) if at not in self.placed[strip]]

    def body(self) -> Widget:
        self.view.handles = self.placed[self.strip]
        self.draw()
        if missing := self.missing(self.strip):
            row, column = missing[0]
            at = {(s.row, s.column): s.allergen for s in self.test.panel.sites if s.strip == self.strip}
            name = at.get(missing[0], _("the empty place"))
            prompt = _("Tap {name}: row {row}, column {column}").format(name=name, row=row, column=column)
        else:
            prompt = _("Drag a ring until each name lies at its own site.")
        begun = [strip for strip in self.strips if self.placed[strip]]
        ready = begun and not any(map(self.missing, begun))
        names = {strip: _("Strip {n}").format(n=strip) for strip in self.strips}
        return self.laid_out(
            Note(prompt, "info", True),
            choice(names, self.strip, self.choose, min(4, len(names))) if len(names) > 1 else None,
            footer=[
                Button(_("Clear"), self.clear),
                Button(
                    _("Apply"), self.apply if ready or (self.is_marked() and not begun) else None, "primary"
                ),
            ],
        )

    def is_marked(self) -> bool:
        return any(one.name == self.name and one.marked for one in self.test.captures)

    def draw(self) -> None:
        self.view.marks = [
            Mark(at_px, (self.label(site),), tone="info" if strip == self.strip else "plain")
            for strip in self.strips
            if not self.missing(strip)
            for site, at_px in corners.sites_between(self.test.panel, strip, self.placed[strip]).items()
        ]
        self.view.redraw()

    def label(self, site: PanelSite) -> str:
        return words.numbered(self.test.panel, self.test.panel.sites.index(site), self.case.kind)

    def place(self, at_px: Point) -> None:
        if missing := self.missing(self.strip):
            self.placed[self.strip][missing[0]] = at_px
            self.app.refresh()

    def choose(self, strip: int) -> None:
        self.strip = strip
        self.app.refresh()

    def clear(self) -> None:
        self.placed[self.strip] = {}
        self.app.refresh()

    def apply(self) -> None:
        marked = {
            strip: [own[at] for at in corners.corner_places(self.test.panel, strip)]
            for strip, own in self.placed.items()
            if own
        }
        self.save(photos.set_corners(self.test, self.name, marked), self.app.pop)


class Scale(Marking):
    def step(self) -> str:
        return _("Scale from a ruler")

    def body(self) -> Widget:
        self.view.tapped = self.place
        ready, scaled = (
            len(self.view.handles) == 2,
            any(c.name == self.name and c.mm_per_px for c in self.test.captures),
        )
        distance = partial(Keypad, _("Between the two marks"), [_("Distance")], self.apply)
        return self.laid_out(
            Note(
                _("Drag each ring onto its mark.") if ready else _("Tap two ruler marks, far apart."),
                "info",
                True,
            ),
            small(_("The ruler must lie on the skin. The skin is then measured as flat.")),
            footer=[
                Button(_("Use the tag"), self.use_tag) if scaled else None,
                Button(_("Enter the distance"), distance if ready else None, "primary"),
            ],
        )

    def place(self, at_px: Point) -> None:
        if len(self.view.handles) < 2:
            self.view.handles[len(self.view.handles)] = at_px
            self.view.redraw()
            self.app.refresh()

    def apply(self, apart_mm: float) -> None:
        one_px, other_px = self.view.handles.values()
        self.save(photos.set_scale(self.test, self.name, one_px, other_px, apart_mm), self.app.pop)

    def use_tag(self) -> None:
        self.save(photos.clear_scale(self.test, self.name), self.app.pop)
