"""Setting up a clinic, in four steps. Settings comes back to the last three."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from kivy.uix.widget import Widget

from edge.errors import SkinreadError
from edge.prick.rules import POSITIVE_WHEN
from edge.records.keys import LEAST_CHARACTERS
from edge.records.patient import one_line
from edge.records.store import Store, create_store
from mobile_app import theme, typed
from mobile_app.i18n import N_, _
from mobile_app.screens import routes
from mobile_app.screens.documents import save_file
from mobile_app.screens.screen import Screen
from mobile_app.widgets.basic import Card, Note, Row, Text, heading, small
from mobile_app.widgets.controls import Button, Field, one_of, tick_box

if TYPE_CHECKING:
    from mobile_app.app import SkinreadApp

RULE_NAMES = {
    "european": N_("European standard"),
    "mean-diameter": N_("Mean diameter"),
    "above-control": N_("Above the negative control"),
    "half-histamine": N_("Half of histamine"),
}


def _progress(app: "SkinreadApp") -> Path:
    """Holds the step that a new clinic has reached, until its last."""
    return app.device.folder / "setup-step"


def unfinished_step(app: "SkinreadApp") -> Screen | None:
    """The app may well lock while someone fetches a pen or goes to the printer."""
    if not app.real_clinic or not _progress(app).exists():
        return None
    for step in (TagCheck, RuleChoice):
        if _progress(app).read_text() == str(step.number):
            return step(app, True)
    return Recovery(app, app.real_clinic.store.new_recovery_code(), True)


def passphrase_fields() -> list[Field]:
    hint = _("{n} characters or more").format(n=LEAST_CHARACTERS)
    return [Field(_("Passphrase"), hint=hint, secret=True), Field(_("Passphrase again"), secret=True)]


def agreed(passphrase: str, again: str) -> str:
    if passphrase != again:
        raise SkinreadError("passphrases-differ", _("The two passphrases differ. Type them again."))
    return passphrase


class Passphrase(Screen):
    def __init__(self, app: "SkinreadApp") -> None:
        super().__init__(app)
        self.fields = [Field(_("Clinic's name")), *passphrase_fields()]
        self.fields[-1].entered = self.create

    def title(self) -> str:
        return _("Clinic and passphrase")

    def step(self) -> str:
        return _("Step {n} of 4").format(n=1)

    def body(self) -> Widget:
        return self.page(
            Text(_("The passphrase encrypts every record and photo. Four words do well.")),
            *(field.labelled() for field in self.fields),
            footer=[Button(_("Continue"), self.create, "primary")],
        )

    def create(self) -> None:
        name = one_line(self.fields[0].text, _("the clinic's name"), needed=False)
        passphrase, folder = agreed(self.fields[1].text, self.fields[2].text), self.app.device.records

        def job() -> tuple[Store, str]:
            store = Store(folder, code := create_store(folder, passphrase))
            _progress(self.app).write_text(str(Recovery.number))
            store.save_settings(replace(store.settings(), clinic=name))
            return store, code

        self.app.work(
            _("Setting up…"),
            job,
            lambda made: self.app.admit(made[0], partial(Recovery, code=made[1], first=True)),
        )


class Step(Screen):
    """`first` is for a new clinic, which goes on to the next step."""

    number = 0

    def __init__(self, app: "SkinreadApp", first: bool = False) -> None:
        super().__init__(app)
        self.first = first

    def step(self) -> str:
        return _("Step {n} of 4").format(n=self.number) if self.first else ""

    def go_on(self) -> None:
        if not self.first:
            return self.app.pop()
        if self.number == RuleChoice.number:
            _progress(self.app).unlink(missing_ok=True)
        else:
            _progress(self.app).write_text(str(self.number + 1))
        return self.app.start(routes.opening(self.app))


class Recovery(Step):
    number = 2

    def __init__(self, app: "SkinreadApp", code: str, first: bool = False) -> None:
        super().__init__(app, first)
        self.code, self.written = code, False

    def title(self) -> str:
        return _("Recovery code")

    def body(self) -> Widget:
        groups = self.code.split("-")
        code = " - ".join(groups[:3]) + "\n" + " - ".join(groups[3:])
        return self.page(
            Text(
                _(
                    "This code opens the records if the passphrase is forgotten. It is shown only now, "
                    "and replaces any earlier one."
                )
            ),
            Card(Text(code, theme.HUGE, theme.DEEP, True, halign="center")),
            Note(_("With both lost, nobody can open the records or their backups.")),
            tick_box(_("It is written down, and kept apart from this device"), self.written, self.toggle),
            footer=[Button(_("Continue"), self.go_on if self.written else None, "primary")],
        )

    def toggle(self) -> None:
        self.written = not self.written
        self.app.refresh()


class TagCheck(Step):
    number = 3

    def title(self) -> str:
        return _("Tag sheet")

    def body(self) -> Widget:
        self.lines = Field(_("Line across, mm"), hint="150"), Field(_("Line down, mm"), hint="150")
        share = self.app.device.share
        return self.two_columns(
            [
                Card(
                    heading(_("Print the sheet")),
                    small(_("Its strips and tags give each photo a scale. Print at 100% on matt paper.")),
                    Row(
                        Button(_("Save as PDF"), lambda: save_file(self.app, "tag-sheet.pdf", _sheet)),
                        share and Button(_("Share"), lambda: share("tag-sheet.pdf", _sheet())),
                    ),
                )
            ],
            [
                Card(
                    heading(_("Check it with a ruler")),
                    small(_("A shrunken print makes every wheal read large. Measure both long lines.")),
                    Row(*(field.labelled() for field in self.lines)),
                )
            ],
            [Button(_("Later"), self.go_on), Button(_("Save"), self.check, "primary")],
        )

    def check(self) -> None:
        from edge.records.tag_check import checked_tag

        lengths_mm = (typed.millimetres(field.text) for field in self.lines)
        self.clinic.save_settings(checked_tag(self.clinic.settings, *lengths_mm))
        self.go_on()


def _sheet() -> bytes:
    from edge.reports.tag_sheet import tag_sheet

    return tag_sheet()


class RuleChoice(Step):
    number = 4

    def title(self) -> str:
        return _("When is a wheal positive?")

    def body(self) -> Widget:
        chosen = self.clinic.settings.rule
        return self.page(
            *(
                one_of(_(RULE_NAMES[rule]), rule == chosen, partial(self.choose, rule), _meaning(rule))
                for rule in POSITIVE_WHEN
            ),
            small(_("A test keeps the rule that it was started with.")),
            footer=[Button(_("Done"), self.go_on, "primary")],
        )

    def choose(self, rule: str) -> None:
        self.clinic.change_settings(rule=rule)
        self.app.refresh()


def _meaning(rule: str) -> str:
    return _("Positive: {when}").format(when=_(POSITIVE_WHEN[rule]))
