"""A new photo's way into its test. It is saved before it is read."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edge.errors import SkinreadError
from edge.imaging.photo import PhotoBytes
from edge.records import patch, prick
from edge.records.photos import NewPhoto, take_photo
from edge.records.record import PrickTest
from mobile_app.clinic import Case
from mobile_app.i18n import _
from mobile_app.platform import Picked
from mobile_app.screens import routes
from mobile_app.widgets.sheet import ask_time

if TYPE_CHECKING:
    from mobile_app.app import SkinreadApp

Failed = Callable[[BaseException], object]
_STORE_FAULTS = ("not-saved", "busy", "locked")  # the photo is good, so it waits for the next try


def receive(
    app: "SkinreadApp",
    case: Case[Any],
    photo: Callable[[], NewPhoto],
    replacing: str | None = None,
    failed: Failed | None = None,
    saved: Callable[[], object] | None = None,
) -> None:
    """A retaken photo goes only as the new one is saved."""

    def job() -> None:
        new, test = photo(), case.test
        if isinstance(test, PrickTest):
            case.save(prick.retake(test, replacing, new) if replacing else prick.add_photo(test, new), new)
        else:
            case.save(patch.add_day(test, new), new)
        if saved:
            saved()

    app.work(_("Reading…"), job, lambda nothing: routes.show(app, case), failed)


def from_camera(
    app: "SkinreadApp", case: Case[Any], content: bytes, replacing: str | None, failed: Failed
) -> None:
    taken = case.clinic.now()
    receive(app, case, lambda: take_photo(PhotoBytes(_("The photo"), content), taken), replacing, failed)


def from_file(
    app: "SkinreadApp", case: Case[Any], picked: Picked, replacing: str | None, taken: datetime | None = None
) -> None:
    def photo() -> NewPhoto:
        with picked() as path:
            return take_photo(PhotoBytes(_("The file"), path.read_bytes()), taken)

    def failed(error: BaseException) -> None:
        if isinstance(error, SkinreadError) and error.code == "no-capture-time":
            ask_time(
                _("When was it taken?"),
                case.clinic.now(),
                lambda at: from_file(app, case, picked, replacing, at),
                _("This photo doesn't say, and the time decides whether the reading counts."),
            )
        else:
            app.report(error)

    receive(app, case, photo, replacing, failed)


def from_camera_app(app: "SkinreadApp", case: Case[Any], replacing: str | None) -> None:
    """The file's name says which test it is for, since Android may end this app while the camera is open."""
    assert app.device.shoot
    app.device.inbox.mkdir(0o700, parents=True, exist_ok=True)
    app.device.shoot(
        app.device.inbox / f"{case.test.id}.{replacing or ''}.jpg", lambda: collect(app, case.test.id)
    )


def collect(app: "SkinreadApp", test: str = "*") -> bool:
    """Take in the photo that the camera app left, if there is one. While the app is locked, it waits."""
    clinic = app.real_clinic
    if not clinic or app.jobs:
        return False
    for file in app.device.inbox.glob(f"{test}.*.jpg"):
        id, replacing, _suffix = file.name.split(".")
        if file.stat().st_size and clinic.store.ids(id):
            _collect(app, clinic.open(clinic.store.test(id)), file, replacing or None)
            return True
        file.unlink()
    return False


def _collect(app: "SkinreadApp", case: Case[Any], file: Path, replacing: str | None) -> None:
    taken = datetime.fromtimestamp(int(file.stat().st_mtime)).astimezone()

    def photo() -> NewPhoto:
        app.device.prepare_photo(file)
        return take_photo(PhotoBytes(_("The photo"), file.read_bytes()), taken)

    def failed(error: BaseException) -> None:
        if not (isinstance(error, SkinreadError) and error.code in _STORE_FAULTS):
            file.unlink()
        routes.show(app, case)
        app.report(error)

    receive(app, case, photo, replacing, failed, file.unlink)
