"""The review's menu of what is done to a whole photo."""

from functools import partial

from edge.records import prick
from edge.records.record import PrickTest
from mobile_app.i18n import _
from mobile_app.platform import Action
from mobile_app.screens.capture import Capture
from mobile_app.screens.marking import Corners, Scale
from mobile_app.screens.photo_check import PhotoCheck
from mobile_app.screens.screen import CaseScreen
from mobile_app.widgets.sheet import menu


def offer_tools(screen: CaseScreen[PrickTest], photo: str | None, outline_missed: Action) -> None:
    app, case = screen.app, screen.case
    add = (_("Add a photo"), "", lambda: app.push(Capture(app, case)))
    if photo is None:
        return menu(_("Tools"), add)

    def check(*marking: type[Corners | Scale]) -> None:
        app.start(*app.screens, *(kind(app, case, photo) for kind in (PhotoCheck, *marking)))

    pen = _("Measure the wheals themselves") if case.test.pen else _("Measure pen outlines")
    return menu(
        _("Tools"),
        (_("Outline a missed wheal"), "", outline_missed),
        (_("Move the corner sites"), "", partial(check, Corners)),
        (_("Set the scale from a ruler"), "", partial(check, Scale)),
        (pen, "", lambda: screen.save_read(prick.set_pen(case.test, not case.test.pen))),
        (_("Retake or remove this photo"), "", check),
        add,
    )
