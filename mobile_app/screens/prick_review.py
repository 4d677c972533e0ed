"""Reviewing a prick test: the photo beside its sites, and every way to correct one."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Literal

from kivy.uix.widget import Widget

from edge.arrays import Point
from edge.prick import corrections
from edge.prick.corrections import Action, Correction
from edge.prick.drawn import nearest_site
from edge.prick.reading import Wheal
from edge.prick.site import REASONS
from edge.prick.tap import outline_tapped
from edge.records import prick, review, signing
from edge.records.record import PrickTest
from edge.reports import wording
from mobile_app import theme, words
from mobile_app.clinic import Case
from mobile_app.i18n import _, from_edge, ngettext
from mobile_app.messages import photo_name, worded
from mobile_app.screens import routes
from mobile_app.screens.marks import frame_marks, marks_of
from mobile_app.screens.prick_tools import offer_tools
from mobile_app.screens.screen import CaseScreen, footed
from mobile_app.screens.sign import ask_signature
from mobile_app.widgets.basic import Badge, Child, Note, Row, Text, heading, rows_of, small
from mobile_app.widgets.controls import Button, Item, choice
from mobile_app.widgets.keypad import Keypad
from mobile_app.widgets.photo_view import PhotoView
from mobile_app.widgets.sheet import confirm

if TYPE_CHECKING:
    from mobile_app.app import SkinreadApp

Tool = Literal["tap", "draw"]
_CLOSE_UP_MM = 26


class PrickReview(CaseScreen[PrickTest]):
    def __init__(self, app: "SkinreadApp", case: Case[PrickTest]) -> None:
        super().__init__(app, case)
        self.view, self.photo = PhotoView(), 0
        self.view.tapped = self.tapped
        self.site: int | None = None
        self.tool: Tool | None = None

    def step(self) -> str:
        return _("Review: pen outlines") if self.test.pen else _("Review")

    def bar_buttons(self) -> Sequence[Child]:
        return [Button(_("Tools"), self.tools, "bar", True)]

    def enter(self) -> None:
        self.decode_photos()
        self.choose(None)

    def back(self) -> None:
        if self.site is None and self.tool is None:
            self.app.pop()
        else:
            self.choose(None)

    @property
    def name(self) -> str:
        return self.test.reading.photos[self.photo].file

    def body(self) -> Widget:
        if self.test.stale:
            read = Button(_("Read the photos"), partial(routes.show, self.app, self.case), "primary")
            return self.page(
                Note(_("The photos have changed, and aren't read yet."), bold=True), footer=[read]
            )
        undo = Button(_("Undo"), self.undo if self.test.corrections else None, fit=True)
        if self.tool:
            panel, footer = (
                self.scroll(self.tool_prompt(), key="tool"),
                [Button(_("Cancel"), partial(self.use, None))],
            )
        elif self.site is None:
            panel, footer = self.scroll(*self.site_list()), [undo, self.next_button()]
        else:
            panel = self.scroll(*self.site_panel(self.site), key=self.site)
            footer = [
                undo,
                Button(_("List"), partial(self.choose, None), fit=True),
                self.site_button(self.site),
            ]
        if not self.test.reading.photos:
            return footed(panel, footer)
        self.photo = min(self.photo, len(self.test.reading.photos) - 1)
        self.view.drawn = self.drawn if self.tool == "draw" else None
        if image := self.case.image(self.name):
            is_new = image is not self.view.photo
            self.view.show(image, marks_of(self.test, self.name, self.site))
            if is_new:
                self.frame()
        return self.beside(self.view, panel, footer, 0.72 if self.tool else 0.38)

    def site_list(self) -> list[Child]:
        test, flagged = self.test, review.unsettled(self.test)
        photos = {number: photo_name(one.file) for number, one in enumerate(test.reading.photos)}
        untyped = review.untyped(test)
        notices = [] if untyped else signing.notices(test)
        rest_flat = Button(_("The rest are flat"), partial(self.confirm_flat, untyped, self.rest_are_flat))
        return [
            choice(photos, self.photo, self.turn_to, min(4, len(photos))) if len(photos) > 1 else None,
            *(Note(worded(notice)) for notice in notices),
            rest_flat if untyped and test.corrections else None,
            *(
                self.site_item(index, index in flagged, index in untyped)
                for index in review.review_order(test)
            ),
            *map(self.stray_item, corrections.strays(test.reading)),
        ]

    def site_item(self, index: int, flagged: bool, untyped: bool) -> Widget:
        site, result = self.test.reading.sites[index], words.result(self.test, index)
        flagged = flagged and not untyped
        detail = "" if untyped else words.joined(words.size(site), result[0] if flagged else "")
        badge = (_("Check"), "warn") if flagged else result
        return self.kept(index, self.item, index, site.allergen, detail, badge)

    def item(self, index: int, name: str, detail: str, badge: words.Told) -> Item:
        return Item(name, detail, partial(self.choose, index), end=Badge(*badge))

    def stray_item(self, wheal: Wheal) -> Item:
        def look() -> None:
            self.turn_to(wheal.photo)
            self.close_up(wheal.outline_px[0], wheal.longest_mm)

        remove = Button(_("Remove"), partial(self.correct, corrections.remove_stray(wheal)), fit=True)
        return Item(_("Wheal at no site"), _("{size} mm").format(size=wheal.longest_mm), look, end=remove)

    def next_button(self) -> Button:
        test = self.test
        if untyped := review.untyped(test):
            text, action = (
                ngettext("Type {n} size", "Type {n} sizes", len(untyped)),
                partial(self.type_size, untyped[0]),
            )
        elif flagged := self.flagged():
            text = ngettext("Check {n} flagged site", "Check {n} flagged sites", len(flagged))
            action = partial(self.choose, flagged[0])
        elif flat := review.unconfirmed_flat(test):
            text = ngettext("Confirm {n} flat site", "Confirm {n} flat sites", len(flat))
            action = partial(
                self.confirm_flat, flat, self.saving(lambda t: review.confirm_flat(t, self.clinic.now()))
            )
        else:
            text, action = _("Sign"), partial(ask_signature, self)
        return Button(text, action, "primary")

    def flagged(self) -> list[int]:
        unsettled = review.unsettled(self.test)
        return [index for index in review.review_order(self.test) if index in unsettled]

    def confirm_flat(self, sites: Sequence[int], action: Callable[[], object]) -> None:
        names = ", ".join(self.test.panel.sites[index].allergen for index in sites)
        confirm(_("Feel these sites. Are they all flat?"), names, _("All are flat"), action)

    def rest_are_flat(self) -> None:
        self.correct(Correction("flat", tuple(review.untyped(self.test))))

    def site_panel(self, index: int) -> list[Child]:
        test, site = self.test, self.test.reading.sites[index]
        doubts = words.reasons(site.reasons, REASONS)
        if index in test.recheck and index in self.flagged():
            doubts = words.joined(_("its correction was lost when the photo was read again"), doubts)
        seen = site.photo is not None
        flat = partial(self.mark, "remove" if site.state == "measured" else "flat")
        buttons = [
            Button(_("Type size"), partial(self.type_size, index)),
            Button(_("Redraw"), partial(self.use, "draw") if seen else None),
            Button(_("Tap wheal"), partial(self.use, "tap") if seen else None),
            Button(_("Remove") if site.state == "measured" else _("Flat"), flat),
            Button(_("Contaminated"), partial(self.mark, "contaminated")),
            Button(_("Not tested"), partial(self.mark, "not-tested")),
        ]
        return [
            Row(heading(site.allergen), Badge(*words.result(test, index))),
            Text(words.size(site), theme.LARGE),
            Note(doubts) if doubts else None,
            rows_of(3, buttons) if test.panel.sites[index].tested else None,
            small(from_edge(wording.correction_text(test, index))),
        ]

    def site_button(self, index: int) -> Button:
        if index not in self.flagged():
            return Button(_("Next"), self.advance, "primary")
        unread = self.test.reading.sites[index].state == "unreadable"
        accept = partial(self.correct, Correction("accept", (index,)), self.advance)
        return Button(_("Leave unread") if unread else _("Accept"), accept, "plain" if unread else "primary")

    def tool_prompt(self) -> Note:
        if self.site is None:
            return Note(_("Tap the middle of the missed wheal."), "info", True)
        prompt = (
            _("Draw once round the wheal of {name}.")
            if self.tool == "draw"
            else _("Tap the wheal of {name}.")
        )
        return Note(prompt.format(name=self.test.panel.sites[self.site].allergen), "info", True)

    def choose(self, index: int | None) -> None:
        self.site, self.tool = index, None
        if index is not None and (photo := self.test.reading.sites[index].photo) is not None:
            self.photo = photo
        self.app.refresh()
        self.frame()

    def advance(self) -> None:
        self.choose(next(iter(self.flagged()), None))

    def turn_to(self, photo: int) -> None:
        self.photo = photo
        self.choose(None)

    def frame(self) -> None:
        site = None if self.site is None else self.test.reading.sites[self.site]
        if site and site.at_px:
            self.close_up(site.at_px, site.longest_mm or 0)
        else:
            frame_marks(self.view)

    def close_up(self, at_px: Point, wheal_mm: float) -> None:
        px_per_mm = self.test.reading.photos[self.photo].scales[0].px_per_mm
        self.view.look_at(at_px, [max(_CLOSE_UP_MM, 2.2 * wheal_mm) * px_per_mm] * 2)

    def use(self, tool: Tool | None) -> None:
        self.tool = tool
        self.app.refresh()

    def correct(self, correction: Correction, then: Callable[[], object] | None = None) -> None:
        self.save(prick.correct(self.test, correction, self.clinic.now()), then)

    def undo(self) -> None:
        """The site that changes is brought up, since it may not be the one in view."""
        sites = self.test.corrections[-1].sites
        self.save(prick.undo(self.test), partial(self.choose, sites[0] if len(sites) == 1 else None))

    def mark(self, action: Action) -> None:
        assert self.site is not None
        self.correct(Correction(action, (self.site,)))

    def outlined(self, correction: Correction) -> None:
        self.correct(correction, partial(self.choose, correction.sites[0]))

    def drawn(self, outline_px: list[Point]) -> None:
        assert self.site is not None
        self.outlined(corrections.redraw(self.site, self.photo, outline_px))

    def tapped(self, at_px: Point) -> None:
        reading, image, photo, site = self.test.reading, self.case.image(self.name), self.photo, self.site
        if self.tool == "tap" and image:
            self.app.work(
                _("Outlining…"),
                lambda: outline_tapped(self.clinic.prick_reader(), image, reading, photo, at_px, site),
                self.outlined,
            )
        elif self.tool is None:
            self.choose(nearest_site(reading, photo, [at_px]))

    def type_size(self, index: int, saved: str = "") -> None:
        """In a test with no photo, the next site follows at once."""

        def go_on() -> None:
            self.app.refresh()
            if self.site is None and (untyped := review.untyped(self.test)):
                size = words.size(self.test.reading.sites[index])
                self.type_size(
                    min(untyped, key=lambda other: other < index),
                    _("Saved for {name}: {size}").format(name=site.allergen, size=size),
                )

        site = self.test.panel.sites[index]
        Keypad(
            site.allergen,
            [_("Longest"), _("At right angles")],
            lambda longest, across: self.correct(corrections.ruler(index, longest, across), go_on),
            words.joined(words.place(self.test.panel, index), saved),
            (_("Flat"), partial(self.correct, Correction("flat", (index,)), go_on)),
        )

    def tools(self) -> None:
        def outline_missed() -> None:
            self.choose(None)
            self.use("tap")

        offer_tools(
            self, self.name if self.test.reading.photos and not self.test.stale else None, outline_missed
        )
