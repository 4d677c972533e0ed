"""A signed test: its results, and its files to view, save or share."""

from functools import cached_property, partial
from typing import Any

from kivy.uix.widget import Widget

from edge.records import patch, signing
from edge.records.clock import shown_time
from edge.records.record import PatchTest, PrickTest
from mobile_app import words
from mobile_app.i18n import N_, _
from mobile_app.messages import worded
from mobile_app.screens import routes
from mobile_app.screens.documents import Viewer, pages_of, save_file
from mobile_app.screens.screen import CaseScreen
from mobile_app.widgets.basic import Badge, Card, Child, Column, Note, Row, Text, heading, small
from mobile_app.widgets.controls import Button, Field
from mobile_app.widgets.sheet import ask, confirm

_FILES = {
    "report.pdf": N_("PDF report"),
    "patient.pdf": N_("Patient's page"),
    "results.csv": N_("CSV table"),
    "fhir.json": N_("FHIR bundle"),
}


class ReportScreen(CaseScreen[Any]):
    def step(self) -> str:
        return words.joined(words.kind(self.test), _("Report"))

    def body(self) -> Widget:
        test = self.test
        signed = _("Signed by {name}\n{time}").format(
            name=test.signature.by, time=shown_time(test.signature.at)
        )
        amended = _("Version {n}, amended: {reason}").format(n=test.version, reason=test.amendment)
        top = [
            Note(signed, "good", True),
            small(amended) if test.version > 1 else None,
            *(Note(worded(notice)) for notice in signing.notices(test)),
        ]
        results = Card(heading(_("Results")), *map(self.result_row, range(len(test.panel.sites))))
        pdf, *others = map(self.file_row, _FILES)
        left: list[Child]
        if self.app.wide:
            left, right = [*top, Card(pdf, *others), self.later_reading()], [results]
        else:
            left, right = [*top, Card(pdf), self.later_reading()], [results, Card(*others)]
        reason = [Field(_("Reason for the amendment"))]
        amend = partial(
            ask, _("Amend this test"), reason, self.amend, _("The signed version is kept."), _("Amend")
        )
        return self.two_columns(
            left,
            right,
            [Button(_("Amend"), amend), Button(_("Done"), self.back, "primary")],
        )

    def result_row(self, index: int) -> Row:
        test, name = self.test, self.test.panel.sites[index].allergen
        if isinstance(test, PrickTest):
            detail, told = words.size(test.reading.sites[index]), words.result(test, index)
        else:
            told, relevance = words.grade(test, index), test.relevance[index]
            detail = _("Relevance: {which}").format(which=_(words.RELEVANCE[relevance])) if relevance else ""
            detail = detail if told[1] == "bad" else ""
        return Row(Column(Text(name), small(detail), spacing=0, pos_hint={"center_y": 0.5}), Badge(*told))

    def file_row(self, file: str) -> Row:
        return Row(
            Text(_(_FILES[file]), bold=True),
            Button(_("View"), partial(self.view, file), fit=True),
            Button(
                _("Save"), lambda: save_file(self.app, self.name_of(file), lambda: self.files[file]), fit=True
            ),
            Button(_("Share"), partial(self.share, file), fit=True) if self.app.device.share else None,
        )

    @cached_property
    def files(self) -> dict[str, bytes]:
        """Slow."""
        from edge.records.export import report_of
        from edge.reports.files import report_files

        return report_files(report_of(self.clinic.store, self.test))

    def name_of(self, file: str) -> str:
        """No file is named after the patient."""
        practice = "practice-" * self.test.simulated
        return f"{practice}{self.case.kind}-{self.test.id[:8]}-v{self.test.version}-{file}"

    def view(self, file: str) -> None:
        self.app.work(
            _("Opening…"),
            lambda: pages_of(self.app, file, self.files[file]),
            lambda pages: self.app.push(Viewer(self.app, self.case, _(_FILES[file]), pages)),
        )

    def share(self, file: str) -> None:
        assert self.app.device.share
        self.app.work(
            _("Opening…"), lambda: self.files[file], partial(self.app.device.share, self.name_of(file))
        )

    def amend(self, reason: str) -> None:
        show = partial(routes.show, self.app, self.case, reviewing=isinstance(self.test, PrickTest))
        self.save(signing.amend(self.test, reason), show)

    def later_reading(self) -> Child:
        if not isinstance(self.test, PatchTest):
            return None
        store, now = self.clinic.store, self.clinic.now()
        due = patch.due_readings(self.test, now) if self.test.id in {one.id for one in store.active()} else []

        def dismiss() -> None:
            store.dismiss(self.test)
            self.app.refresh()

        question = _("The test leaves Today. A reading can still be added from the patient's history.")
        stop = partial(confirm, _("Stop waiting?"), question, _("Stop waiting"), dismiss)
        return Card(
            *(Row(Badge(*words.due(one, now))) for one in due),
            Row(
                Button(_("Add a later reading"), partial(self.amend, _("A later reading was added"))),
                Button(_("Stop waiting"), stop) if due else None,
            ),
        )
