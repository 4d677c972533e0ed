"""The day's work: the tests under way, the patch readings that are due, and the backup."""

from collections.abc import Sequence
from functools import partial

from kivy.uix.widget import Widget

from edge.errors import SkinreadError
from edge.records import patch
from edge.records.clock import shown_time
from edge.records.panels import Kind
from edge.records.record import PatchTest, SkinTest
from mobile_app import words
from mobile_app.i18n import _
from mobile_app.messages import worded
from mobile_app.screens import backups, routes
from mobile_app.screens.patients import Patients
from mobile_app.screens.screen import Screen
from mobile_app.screens.settings import SettingsScreen
from mobile_app.screens.setup import TagCheck
from mobile_app.widgets.basic import Badge, Card, Child, Note, Row, heading, small
from mobile_app.widgets.controls import Button, Item
from mobile_app.widgets.countdowns import Countdowns


class Today(Screen):
    stays_behind_tests = True

    def title(self) -> str:
        return _("Today")

    def subtitle(self) -> str:
        self.minute = shown_time(self.clinic.now())
        return self.minute

    def bar_buttons(self) -> Sequence[Child]:
        return [
            Button(_("Settings"), lambda: self.app.push(SettingsScreen(self.app)), "bar", True),
            Button(_("Leave") if self.clinic.store.practice else _("Lock"), self.app.lock, "bar", True),
        ]

    def body(self) -> Widget:
        self.countdowns: list[Countdowns] = []
        active, now = self.clinic.store.active(), self.clinic.now()
        due = {
            t.id: ahead[0]
            for t in active
            if isinstance(t, PatchTest) and (ahead := patch.due_readings(t, now))
        }
        waiting = sorted((test for test in active if test.id in due), key=lambda test: due[test.id].at)
        under_way = [self.under_way(test) for test in active if test.id not in due]
        readings = [self.reading(test, due[test.id]) for test in waiting]
        return self.two_columns(
            [
                self.clock_warning(),
                Row(
                    Button(_("New prick test"), partial(self.find, "prick"), "primary"),
                    Button(_("New patch test"), partial(self.find, "patch"), "primary"),
                ),
                Button(_("Find a patient"), partial(self.find, None)),
                heading(_("Under way")),
                *under_way,
                None if under_way else small(_("No test is under way.")),
            ],
            [
                heading(_("Patch readings")),
                *readings,
                None if readings else small(_("No reading is due.")),
                self.backup(),
                self.tag_warning(),
            ],
        )

    def tick(self) -> None:
        if self.minute != shown_time(self.clinic.now()) and not self.app.jobs:
            self.app.refresh()
        for countdowns in self.countdowns:
            countdowns.tick()

    def find(self, kind: Kind | None) -> None:
        self.app.push(Patients(self.app, kind))

    def item(self, test: SkinTest, below: Widget) -> Item:
        patient = self.clinic.store.patient(test.patient)
        detail = f"{words.identifiers(patient)}\n{words.joined(words.kind(test), test.panel.name)}"
        return Item(patient.name, detail, partial(routes.open_test, self.app, test.id), below=below)

    def under_way(self, test: SkinTest) -> Item:
        self.countdowns.append(countdowns := Countdowns(partial(self.clinic.countdowns, test)))
        return self.item(test, countdowns if countdowns.children else Badge(*words.status(test)))

    def reading(self, test: SkinTest, due: patch.Due) -> Item:
        return self.item(test, Badge(*words.due(due, self.clinic.now())))

    def backup(self) -> Card | None:
        store = self.clinic.store
        if store.practice:
            return None
        return Card(
            heading(_("Backup")),
            Note(words.backup_age(store.backup_age()), "warn" if store.backup_is_due() else "good", True),
            Button(_("Back up now"), lambda: backups.back_up(self.app)),
        )

    def tag_warning(self) -> Card | None:
        if self.clinic.settings.tag_checked:
            return None
        return Card(
            Note(_("The printed tags haven't been checked with a ruler, so sizes may be wrong.")),
            Button(_("Check the tag sheet"), lambda: self.app.push(TagCheck(self.app))),
        )

    def clock_warning(self) -> Card | None:
        try:
            self.clinic.store.check_clock()
        except SkinreadError as error:
            return Card(Note(worded(error), "bad"), Button(_("The clock is right now"), self.accept_clock))
        return None

    def accept_clock(self) -> None:
        self.clinic.store.accept_clock()
        self.app.refresh()
