"""Which screen comes next. Screens go through here, so that they needn't import one another."""

from typing import TYPE_CHECKING, Any

from edge.records.record import PrickTest
from edge.records.store import has_store
from mobile_app.clinic import Case
from mobile_app.screens.screen import Screen

if TYPE_CHECKING:
    from mobile_app.app import SkinreadApp


def first_screen(app: "SkinreadApp") -> Screen:
    from mobile_app.screens.entry import Unlock, Welcome

    return Unlock(app) if has_store(app.device.records) else Welcome(app)


def home(app: "SkinreadApp") -> Screen:
    from mobile_app.screens.today import Today

    return Today(app)


def opening(app: "SkinreadApp") -> Screen:
    from mobile_app.screens.setup import unfinished_step

    return unfinished_step(app) or home(app)


def open_test(app: "SkinreadApp", id: str) -> None:
    assert app.clinic
    show(app, app.clinic.open(app.clinic.store.test(id)))


def show(app: "SkinreadApp", case: Case[Any], *on_top: Screen, reviewing: bool = False) -> None:
    """Take up a test at the step that it has reached. The steps before it lie behind."""
    from mobile_app.screens.patch_review import PatchReview
    from mobile_app.screens.patch_test import PatchSteps
    from mobile_app.screens.photo_check import PhotoCheck
    from mobile_app.screens.prick_review import PrickReview
    from mobile_app.screens.prick_test import PrickSteps
    from mobile_app.screens.report import ReportScreen

    test = case.test
    screens: list[Screen]
    if test.signature:
        screens = [ReportScreen(app, case)]
    elif isinstance(test, PrickTest):
        begun = reviewing or test.corrections or (test.captures and not case.clinic.countdowns(test))
        screens = [PrickSteps(app, case), *([PrickReview(app, case)] if begun else [])]
    else:
        screens = [PatchSteps(app, case), *([PatchReview(app, case)] if reviewing else [])]
    if test.stale and not on_top:
        on_top = (PhotoCheck(app, case, test.captures[-1].name),)
    before = [screen for screen in app.screens if screen.stays_behind_tests]
    app.start(*(before or [home(app)]), *screens, *on_top)
