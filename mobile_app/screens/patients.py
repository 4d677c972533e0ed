"""Finding or adding a patient, their history, and starting a test for them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from kivy.clock import Clock
from kivy.uix.widget import Widget

from edge.errors import SkinreadError
from edge.panels import Panel
from edge.practice import PANEL
from edge.records import panels, patch, prick
from edge.records.clock import shown_time
from edge.records.patient import Patient
from edge.records.record import PrickTest, SkinTest
from mobile_app import theme, typed, words
from mobile_app.i18n import _
from mobile_app.screens import routes
from mobile_app.screens.screen import Screen
from mobile_app.widgets.basic import Badge, Child, Column, heading, small
from mobile_app.widgets.controls import Button, Field, Item
from mobile_app.widgets.lettering import prints_well
from mobile_app.widgets.sheet import ask, confirm, menu
from mobile_app.widgets.taps import soon

if TYPE_CHECKING:
    from mobile_app.app import SkinreadApp

_MOST_SHOWN = 15


def ask_patient(title: str, old: Patient, done: Callable[[Patient], object]) -> None:
    fields = [
        Field(_("Full name"), old.name),
        Field(_("Date of birth"), old.born.isoformat() if old.born else "", _("YYYY-MM-DD")),
        Field(_("Patient number"), old.number),
    ]

    accepted = {old.name}

    def answer(name: str, born: str, number: str) -> None:
        new = replace(old, name=name, born=typed.day(born) if born.strip() else None, number=number)
        if name not in accepted and not prints_well(name):
            accepted.add(name)
            said = _(
                "A report can't print those letters well. Give the name in Latin letters too, or save again."
            )
            raise SkinreadError("name-not-printable", said)
        done(new)

    ask(title, fields, answer, _("The name, and at least one of the other two."))


def start_test(app: "SkinreadApp", patient: Patient, kind: panels.Kind) -> None:
    assert app.clinic
    clinic = app.clinic

    def start(panel: Panel) -> None:
        settings, now = clinic.settings, clinic.now()
        test: SkinTest = (
            prick.start(patient, panel, settings, at=now)
            if kind == "prick"
            else patch.start(patient, panel, settings, now)
        )
        routes.show(app, clinic.open(clinic.store.save(test)))

    offered = panels.offered(clinic.settings, kind)
    if clinic.store.practice:  # the simulated photos are of one strip
        offered = [one for one in offered if one.name == PANEL or one in panels.own(clinic.settings, kind)]
    begun = [
        (_("Go on with the test under way"), _started(one), partial(routes.open_test, app, one.id))
        for one in clinic.store.active()
        if one.patient == patient.id and isinstance(one, PrickTest) == (kind == "prick")
    ]
    menu(
        patient.name,
        *begun,
        *((one.name, words.site_count(one), partial(start, one)) for one in offered),
        help="\n".join((words.identifiers(patient), _("Choose the panel."))),
    )


def _started(test: SkinTest) -> str:
    return words.joined(shown_time(test.started) if test.started else None, test.panel.name)


class Patients(Screen):
    """With a `kind`, choosing a patient starts that test."""

    def __init__(self, app: "SkinreadApp", kind: panels.Kind | None) -> None:
        super().__init__(app)
        self.kind, self.stays_behind_tests = kind, kind is None
        self.query = Field(_("Name, number or date of birth"), hint=_("Search"))
        self.later = Clock.create_trigger(lambda dt: self.search(), 0.15)
        self.query.fbind("text", self.later)
        self.found = Column()

    def title(self) -> str:
        return {"prick": _("New prick test"), "patch": _("New patch test"), None: _("Patients")}[self.kind]

    def subtitle(self) -> str:
        return _("Choose the patient") if self.kind else ""

    def body(self) -> Widget:
        add = partial(ask_patient, _("New patient"), Patient(""), self.add)
        return self.page(self.query.labelled(), self.found, footer=[Button(_("New patient"), add)])

    def enter(self) -> None:
        self.search()

    def leave(self) -> None:
        self.later.cancel()

    def search(self) -> None:
        """Every name has to be decrypted, so this runs behind the typing."""
        text = self.query.text
        future = self.app.worker.submit(self.clinic.store.search, text)
        future.add_done_callback(
            lambda done: soon(lambda: self.show(done.result()) if self.app.screen is self else None)
        )

    def show(self, found: Sequence[Patient]) -> None:
        more = len(found) - _MOST_SHOWN
        self.found.hold(
            *(
                Item(one.name, words.identifiers(one), partial(self.choose, one))
                for one in found[:_MOST_SHOWN]
            ),
            small(_("{n} more. Type more to narrow the search.").format(n=more)) if more > 0 else None,
            None if found else small(_("No patient was found.")),
        )

    def add(self, new: Patient) -> None:
        """The store refuses a number that it has. A name and birthday that it has may be someone else's."""

        def add_anyway() -> None:
            patient = self.clinic.store.add_patient(new.name, new.born, new.number)
            self.query.text = patient.name
            self.show([patient])
            self.choose(patient)

        known = self.clinic.store.search(f"{new.name} {new.born}") if new.born and new.name.strip() else []
        if not known:
            return add_anyway()
        return menu(
            _("Is this patient already here?"),
            *((one.name, words.identifiers(one), partial(self.choose, one)) for one in known),
            (_("No, add another patient"), "", add_anyway),
        )

    def choose(self, patient: Patient) -> None:
        if self.kind:
            start_test(self.app, patient, self.kind)
        else:
            self.app.push(History(self.app, patient))


class History(Screen):
    stays_behind_tests = True

    def __init__(self, app: "SkinreadApp", patient: Patient) -> None:
        super().__init__(app)
        self.patient = patient

    def title(self) -> str:
        return self.patient.name

    def subtitle(self) -> str:
        return words.identifiers(self.patient)

    def bar_buttons(self) -> Sequence[Child]:
        change = partial(ask_patient, _("Patient"), self.patient, self.update)
        loss = _("Every test and photo of {name} is erased for good. Earlier backups still hold them.")
        erase = partial(
            confirm,
            _("Erase this patient"),
            loss.format(name=self.patient.name),
            _("Erase"),
            self.erase,
            "danger",
        )
        entries = (_("Change the name or identifiers"), "", change), (_("Erase this patient"), "", erase)
        return [Button(_("Edit"), partial(menu, _("Patient"), *entries), "bar", True)]

    def body(self) -> Widget:
        tests = [
            Item(
                words.kind(test),
                _started(test),
                partial(routes.open_test, self.app, test.id),
                end=Badge(*words.status(test), theme.SMALL),
            )
            for test in reversed(self.clinic.store.history(self.patient.id))
        ]
        return self.page(
            heading(_("Tests")),
            *tests,
            None if tests else small(_("This patient has no test yet.")),
            footer=[
                Button(_("New prick test"), partial(start_test, self.app, self.patient, "prick"), "primary"),
                Button(_("New patch test"), partial(start_test, self.app, self.patient, "patch"), "primary"),
            ],
        )

    def update(self, patient: Patient) -> None:
        self.patient = self.clinic.store.update_patient(patient)
        self.app.refresh()

    def erase(self) -> None:
        tests = self.clinic.store.history(self.patient.id)
        self.clinic.store.erase_patient(self.patient.id)
        for test in tests:
            self.app.alarms.set(test.id, (), self.app.now())
        self.app.pop()
