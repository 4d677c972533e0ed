"""The screens before the records are open: the very first, and the lock."""

from kivy.metrics import dp
from kivy.uix.widget import Widget

from edge.errors import SkinreadError
from edge.records.store import Store
from mobile_app import theme, words
from mobile_app.i18n import _
from mobile_app.screens import backups
from mobile_app.screens.screen import Screen
from mobile_app.screens.setup import Passphrase
from mobile_app.widgets.basic import Card, Note, Text, heading, small
from mobile_app.widgets.controls import Button, Field, Item


class Entry(Screen):
    def subtitle(self) -> str:
        return _("Allergy skin tests, read offline")

    def practice(self) -> Item:
        return Item(_("Practise"), _("Simulated photos and no set-up. Nothing is kept."), self.app.practise)

    def restore(self) -> Item:
        return Item(_("Restore a backup"), _("From a USB drive or card."), lambda: backups.restore(self.app))


class Welcome(Entry):
    def body(self) -> Widget:
        return self.page(
            Text(_("Welcome"), theme.HUGE, bold=True),
            Text(_("Photograph a skin test, check the result, and sign it. Records stay on this device.")),
            Button(_("Set up this clinic"), lambda: self.app.push(Passphrase(self.app)), "primary"),
            self.practice(),
            self.restore(),
            Note(
                _(
                    "The built-in models learnt from simulated photos, and have had no clinical trial. "
                    "A clinician checks and signs every result."
                ),
                "info",
            ),
        )


class Unlock(Entry):
    damaged = False  # only then may the records be replaced without their passphrase

    def body(self) -> Widget:
        self.secret = Field(_("Passphrase or recovery code"), secret=True)
        self.secret.entered = self.unlock
        self.timers = Text("", theme.LARGE, theme.BRAND, True)
        self.tick()
        return self.page(
            Card(heading(_("Locked")), self.secret.labelled(), Button(_("Unlock"), self.unlock, "primary")),
            self.timers,
            self.practice(),
            self.restore() if self.damaged else None,
            small(_("Timers run and sound while the app is locked.")),
            width=dp(440),
        )

    def tick(self) -> None:
        now = self.app.now()
        self.timers.text = "\n".join(
            words.to_go(alarm.side, alarm.due - now) for alarm in self.app.alarms.all if alarm.due > now
        )

    def unlock(self) -> None:
        secret, self.secret.text = self.secret.text, ""
        self.app.work(
            _("Unlocking…"), lambda: Store(self.app.device.records, secret), self.app.admit, self.refused
        )

    def refused(self, error: BaseException) -> None:
        self.damaged = isinstance(error, SkinreadError) and error.code == "damaged-store"
        self.app.refresh()
        self.app.report(error)
