"""Taking or choosing a photo, with a guide, and a live check where the camera has a preview."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from kivy.uix.widget import Widget

from edge.arrays import Array
from edge.imaging.photo import Photo
from edge.imaging.preview import Preview
from edge.records.record import PrickTest
from mobile_app import faults, theme
from mobile_app.clinic import Case
from mobile_app.i18n import _, from_edge
from mobile_app.platform import PHOTO_SUFFIXES, Camera
from mobile_app.practice import PracticeCamera
from mobile_app.screens import intake
from mobile_app.screens.screen import CaseScreen
from mobile_app.viewfinder import Viewfinder
from mobile_app.widgets.basic import Badge, Card, Child, Column, Note, Row, Text, small
from mobile_app.widgets.controls import Button
from mobile_app.widgets.countdowns import Countdowns
from mobile_app.widgets.guide import Guide
from mobile_app.widgets.photo_view import Mark, PhotoView
from mobile_app.widgets.pictures import Picture, texture_of

if TYPE_CHECKING:
    from mobile_app.app import SkinreadApp


class Capture(CaseScreen[Any]):
    def __init__(self, app: "SkinreadApp", case: Case[Any], replacing: str | None = None) -> None:
        super().__init__(app, case)
        self.replacing, self.trouble = replacing, ""
        self.viewfinder: Viewfinder | None = None
        self.open_camera: Callable[[], Camera] | None = app.device.open_camera
        if self.clinic.store.practice:
            self.open_camera = partial(PracticeCamera, case.test, self.clinic.now())
        self.view, self.advice, self.advised = PhotoView(zoomable=False), Column(), ""
        self.tag, self.focus = Badge(_("Starting the camera"), "plain"), Badge("…", "plain")

    def step(self) -> str:
        return _("Retake, in place of the earlier photo") if self.replacing else _("Photo")

    def body(self) -> Widget:
        is_prick, live = isinstance(self.test, PrickTest), self.open_camera and not self.trouble
        self.countdowns = Countdowns(partial(self.clinic.countdowns, self.test))
        steps = (Text(f"{n}.  {text}", theme.SMALL) for n, text in enumerate(_steps(is_prick), 1))
        panel = self.scroll(
            Note(self.trouble, "bad") if self.trouble else None,
            Row(self.tag, self.focus) if live else None,
            self.advice if live and self.advised else None,
            self.countdowns if self.countdowns.children else None,
            Card(Row(None if is_prick else self.earlier(), Column(*steps, pos_hint={"top": 1}))),
        )
        footer = [
            None if self.clinic.store.practice else Button(_("Choose a photo"), self.choose),
            Button(_("Try again"), self.enter)
            if self.trouble
            else Button(_("Take photo"), self.shoot, "primary"),
        ]
        return self.beside(self.view if live else Guide(is_prick), panel, footer, 0.48)

    def earlier(self) -> Child:
        image = self.case.image(self.test.captures[0].name) if self.test.captures else None
        if image is None:
            return None
        picture = Picture(texture_of(image.reduced(max(image.size_px) / 500).rgb))
        return Column(picture, small(_("Frame it like this")), size_hint_x=0.6, pos_hint={"top": 1})

    def enter(self) -> None:
        self.leave()
        if self.trouble:
            self.trouble = ""
            self.app.refresh()
        if not isinstance(self.test, PrickTest):
            self.decode_photos()
        if self.open_camera:
            self.viewfinder = Viewfinder(self.open_camera, self.seen, self.taken, self.camera_failed)

    def leave(self) -> None:
        if self.viewfinder:
            self.viewfinder.stop()

    def tick(self) -> None:
        self.countdowns.tick()

    def seen(self, rgb: Array, preview: Preview) -> None:
        outlines = [Mark(None, outline_px=outline) for outline in preview.outlines_px]
        self.view.show(Photo(rgb, (rgb.shape[1], rgb.shape[0])), outlines)
        self.tag.tell(*((_("Tag seen"), "good") if outlines else (_("No tag"), "bad")))
        if outlines:
            self.focus.tell(*((_("Sharp"), "good") if preview.sharp else (_("Blurred"), "bad")))
        else:
            self.focus.tell(_("Focus unknown"), "plain")
        advice = from_edge(preview.notice.message) if preview.notice else ""
        if advice != self.advised:
            self.advised = advice
            self.advice.hold(Note(advice))
            self.app.refresh()

    def camera_failed(self, error: Exception) -> None:
        self.trouble = faults.explain(error)
        self.app.refresh()

    def shoot(self) -> None:
        if self.viewfinder:
            self.tag.tell(_("Hold still"), "info")
            self.viewfinder.shoot()
        else:
            intake.from_camera_app(self.app, self.case, self.replacing)

    def taken(self, content: bytes) -> None:
        def refused(error: BaseException) -> None:
            self.enter()
            self.app.report(error)

        intake.from_camera(self.app, self.case, content, self.replacing, refused)

    def choose(self) -> None:
        receive = partial(intake.from_file, self.app, self.case, replacing=self.replacing)
        self.app.device.pick(_("Choose a photo"), PHOTO_SUFFIXES, self.app.while_unlocked(receive))


def _steps(is_prick: bool) -> list[str]:
    if is_prick:
        return [
            _("Blot the drops. Don't wipe."),
            _("Light the skin from one side, with no flash."),
            _("From straight above, frame the whole strip and both edges of the arm."),
        ]
    return [
        _("Wait 15 minutes after the strips come off, and redraw faded marks."),
        _("Lay a tag on the skin beside the chambers."),
        _("Frame every strip and the tag, square on and with no flash."),
    ]
