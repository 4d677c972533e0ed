"""The verdict on a photo, given at once, while the wheals are still there."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from kivy.uix.widget import Widget

from edge.errors import SkinreadError
from edge.imaging.preview import Preview, check_frame
from edge.records import patch, prick
from edge.records.record import PrickTest
from edge.records.verdict import verdict
from mobile_app import faults
from mobile_app.clinic import Case
from mobile_app.i18n import _, ngettext
from mobile_app.messages import photo_name, worded
from mobile_app.screens import routes
from mobile_app.screens.capture import Capture
from mobile_app.screens.marking import Corners, Scale
from mobile_app.screens.marks import frame_marks, marks_of
from mobile_app.screens.screen import CaseScreen
from mobile_app.widgets.basic import Child, Note, Row, small
from mobile_app.widgets.controls import Button
from mobile_app.widgets.photo_view import PhotoView
from mobile_app.widgets.sheet import confirm

if TYPE_CHECKING:
    from mobile_app.app import SkinreadApp


class PhotoCheck(CaseScreen[Any]):
    def __init__(self, app: "SkinreadApp", case: Case[Any], name: str) -> None:
        super().__init__(app, case)
        self.name, self.view = name, PhotoView()
        self.refusal: BaseException | None = None
        self.glance: Preview | None = None  # of a patch photo that still needs its corners

    def step(self) -> str:
        return photo_name(self.name)

    def enter(self) -> None:
        if self.test.stale or not self.case.is_decoded:
            self.app.work(_("Reading…"), self.read, self.was_read, self.refused)
        else:
            frame_marks(self.view)

    def read(self) -> None:
        self.case.decode()
        self.refusal = self.glance = None
        try:
            if self.test.stale:
                self.case.save(self.case.with_reading(self.test))
        except SkinreadError as error:
            named = [
                one.name for one in self.test.captures if f"{one.name}:" in error.message.replace(".", ":")
            ]
            self.name = named[0] if named else self.name
            image = self.case.image(self.name)
            if error.code != "no-corners" or not image:
                raise
            self.glance = check_frame(image.rgb)

    def was_read(self, nothing: None = None) -> None:
        self.clinic.set_alarms(self.test)
        self.app.refresh()
        frame_marks(self.view)

    def refused(self, error: BaseException) -> None:
        self.refusal = error
        self.was_read()

    def body(self) -> Widget:
        if image := self.case.image(self.name):
            self.view.show(image, marks_of(self.test, self.name))
        retake = partial(Button, _("Retake"), lambda: self.app.swap(Capture(self.app, self.case, self.name)))
        corners = partial(self.go, Corners)
        notes: Sequence[Child]
        footer: Sequence[Child]
        if self.refusal:
            notes = [Note(_("This photo can't be read"), "bad", True), Note(faults.explain(self.refusal))]
            footer = [retake("primary")]
        elif self.glance:
            notes = self.first_glance(self.glance)
            footer = [retake(), Button(_("Mark the chambers"), corners, "primary")]
        elif self.test.stale:
            return self.beside(self.view, self.scroll(), ())
        else:
            notes, footer = self.judged(retake)
        question = _("The sizes that were read from it go too.")
        remove = partial(confirm, _("Remove this photo?"), question, _("Remove"), self.remove, "danger")
        tools = Row(
            Button(_("Corners"), corners),
            Button(_("Scale"), partial(self.go, Scale)),
            Button(_("Remove"), remove, "danger"),
        )
        return self.beside(self.view, self.scroll(*notes, tools), footer, 0.46)

    def first_glance(self, glance: Preview) -> list[Child]:
        scaled = any(one.name == self.name and one.mm_per_px for one in self.test.captures)
        if scaled and not glance.outlines_px:
            return [Note(_("The scale is from a ruler"), "info", True)]
        if glance.notice:
            return [Note(_("Retake this photo"), "bad", True), Note(worded(glance.notice))]
        return [Note(_("The tag is seen, and sharp"), "good", True)]

    def judged(self, retake: "partial[Button]") -> tuple[list[Child], list[Child]]:
        told = verdict(self.test, self.name)
        read = ngettext("{n} site read", "{n} sites read", told.read)
        unread = ngettext("{n} site can't be read", "{n} sites can't be read", told.unread)
        headline = {
            "good": Note(_("Good photo: {read}").format(read=read), "good", True),
            "doubtful": Note(_("Check this photo: {read}").format(read=read), "warn", True),
            "bad": Note(unread if told.unread else _("No site is read from this photo"), "bad", True),
        }[told.grade]
        notes: list[Child] = [headline, *(Note(worded(notice)) for notice in told.notices)]
        if told.missing:
            strips = ", ".join(map(str, told.missing))
            notes.append(Note(_("Still to photograph: strip {strips}").format(strips=strips), "info"))
        notes.append(small(_("Check that each name lies at its own site.")))
        bad, more = told.grade == "bad", bool(told.missing) and told.grade != "bad"
        review = partial(routes.show, self.app, self.case, reviewing=True)
        following = Button(_("Next photo"), lambda: self.app.swap(Capture(self.app, self.case)), "primary")
        return notes, [
            retake("primary" if bad else "plain"),
            Button(_("Review"), review, "plain" if bad or more else "primary"),
            following if more else None,
        ]

    def go(self, screen: type[Corners | Scale]) -> None:
        self.app.push(screen(self.app, self.case, self.name))

    def remove(self) -> None:
        test = self.test
        rest = (
            prick.remove_photo(test, self.name)
            if isinstance(test, PrickTest)
            else patch.remove_photo(test, self.name)
        )
        self.save(rest, lambda: routes.show(self.app, self.case))
