"""Making and restoring a backup."""

from typing import TYPE_CHECKING

from edge.records import backup
from edge.records.store import Store, has_store
from mobile_app.i18n import _
from mobile_app.platform import Picked, Place
from mobile_app.widgets.controls import Field
from mobile_app.widgets.sheet import ask, tell

if TYPE_CHECKING:
    from mobile_app.app import SkinreadApp


def back_up(app: "SkinreadApp", choose: bool = False) -> None:
    assert app.clinic
    store = app.clinic.store

    def write(place: Place) -> None:
        def done(file: object) -> None:
            app.refresh()
            tell(_("Backed up"), _("An encrypted backup is in {place}.").format(place=place.name))

        app.work(_("Backing up…"), lambda: backup.back_up(store, place.folder, place.deliver), done)

    where = app.device.choose_place if choose else app.device.backup_place
    where(_("Back up to which drive?"), app.while_unlocked(write))


def restore(app: "SkinreadApp") -> None:
    folder = app.device.records

    def unpack(picked: Picked, secret: str) -> None:
        def job() -> Store:
            with picked() as file:
                backup.restore(file, folder, secret, set_aside=True)
            return Store(folder, secret)

        if app.clinic:
            app.lock()
        app.left_open = None
        app.work(_("Restoring…"), job, app.admit)

    def ask_secret(picked: Picked) -> None:
        replacing = _("The backup takes the place of this device's records, which are set aside, not erased.")
        ask(
            _("Restore this backup"),
            [Field(_("The backup's passphrase or recovery code"), secret=True)],
            lambda secret: unpack(picked, secret),
            replacing if has_store(folder) else "",
            _("Restore"),
        )

    app.device.pick(_("Choose a backup"), (backup.SUFFIX,), app.while_unlocked(ask_secret))
