"""A patch test from visit to visit: the strips go on, come off, and are read."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from kivy.uix.widget import Widget

from edge.records import patch
from edge.records.clock import shown_time
from edge.records.record import PatchDay, PatchTest
from mobile_app import words
from mobile_app.i18n import _, from_edge
from mobile_app.screens import details, routes
from mobile_app.screens.capture import Capture
from mobile_app.screens.panel_editor import CasePanel
from mobile_app.screens.photo_check import PhotoCheck
from mobile_app.screens.screen import CaseScreen
from mobile_app.widgets.basic import Badge, Child, Note, Row, heading
from mobile_app.widgets.controls import Button, Item, tick_box
from mobile_app.widgets.sheet import ask_time, confirm, menu
from mobile_app.widgets.site_map import strip_cards

_SETTLING = timedelta(minutes=15)


class PatchSteps(CaseScreen[PatchTest]):
    first_confirmed = False

    def step(self) -> str:
        return _("Patch test") if self.test.applied else _("Patch test: day 0")

    def body(self) -> Widget:
        test = self.test
        top, footer = (
            self.day_0() if not test.applied else self.wearing() if not test.removed else self.reading()
        )
        cards = strip_cards(
            test.panel, "patch", True, self.toggle_lifted if test.removed else None, test.lifted
        )
        rest = [details.medicines_item(self), details.notes_item(self), details.discard_button(self)]
        if self.app.wide:
            return self.two_columns([*top, *rest], cards, footer)
        return self.page(*top, *cards, *rest, footer=footer)

    def enter(self) -> None:
        if self.first_confirmed:  # the panel may have been edited since
            self.toggle_first()

    def day_0(self) -> tuple[list[Child], list[Child]]:
        panel, first = self.test.panel, self.test.panel.sites[0]
        apply = self.saving(lambda test: patch.apply_strips(test, self.first_confirmed, self.clinic.now()))
        return [
            Note(from_edge(panel.confirm)) if panel.confirm else None,
            tick_box(
                _("Chamber 1 is {name}").format(name=first.allergen),
                self.first_confirmed,
                self.toggle_first,
                _("On the back it lies as the map shows. Left and right swap when a strip is turned over."),
            ),
        ], [
            Button(_("Edit panel"), lambda: self.app.push(CasePanel(self.app, self.case))),
            Button(_("Strips are on"), apply if self.first_confirmed else None, "primary"),
        ]

    def toggle_first(self) -> None:
        self.first_confirmed = not self.first_confirmed
        self.app.refresh()

    def wearing(self) -> tuple[list[Child], list[Child]]:
        assert self.test.applied
        change = partial(self.ask_time, _("When did the strips go on?"), self.test.applied, self.set_applied)
        off = self.saving(lambda test: patch.remove_strips(test, (), self.clinic.now()))

        def question() -> None:
            assert self.test.applied
            hours = (self.clinic.now() - self.test.applied) // timedelta(hours=1)
            said = _("They have been on for {n} h.").format(n=hours)
            confirm(_("Are the strips off?"), said, _("They are off"), off)

        return [Item(_("Strips on"), shown_time(self.test.applied), change), *self.due()], [
            Button(_("Strips are off"), question, "primary")
        ]

    def reading(self) -> tuple[list[Child], list[Child]]:
        test = self.test
        assert test.applied and test.removed
        change = partial(self.ask_time, _("When did the strips come off?"), test.removed, self.set_removed)
        times = _("On {on}, off {off}").format(on=shown_time(test.applied), off=shown_time(test.removed))
        grade = partial(routes.show, self.app, self.case, reviewing=True)
        return [
            Item(_("Strips"), times, change),
            None if test.days else Button(_("They are still on"), self.saving(patch.undo_removal)),
            heading(_("Readings")),
            *map(self.day_item, test.days),
            *self.due(),
            Note(_("Did a chamber lift? Tap it on the map, and it is left out as not valid."), "info"),
        ], [
            Button(_("Grade"), grade) if test.days else None,
            Button(_("Read by eye"), self.read_by_eye),
            Button(_("Take photo"), lambda: self.app.push(Capture(self.app, self.case)), "primary"),
        ]

    def due(self) -> list[Child]:
        now = self.clinic.now()
        ahead = patch.due_readings(self.test, now)
        rows: list[Child] = [Row(Badge(*words.due(one, now))) for one in ahead]
        if ahead and self.clinic.store.practice:
            until = max(ahead[0].at, self.test.removed + _SETTLING) if self.test.removed else ahead[0].at
            rows.append(Button(_("Skip the wait"), partial(self.skip, until)) if until > now else None)
        return rows

    def skip(self, until: datetime) -> None:
        self.clinic.skip_to(until)
        self.app.refresh()

    def day_item(self, day: PatchDay) -> Item:
        title, name = _("Day {n}").format(n=day.day), day.capture
        remove = partial(
            confirm,
            _("Remove this reading?"),
            _("Its photo and grades go too."),
            _("Remove"),
            lambda: self.save(
                patch.remove_day(self.test, day.day), partial(routes.show, self.app, self.case)
            ),
            "danger",
        )
        photo = name and (
            _("See the photo"),
            "",
            lambda: self.app.push(PhotoCheck(self.app, self.case, name)),
        )
        detail = words.joined(_("{n} h").format(n=f"{day.hours:g}"), _("photo") if name else _("by eye"))
        return Item(
            title, detail, partial(menu, title, photo or None, (_("Remove this reading"), "", remove))
        )

    def ask_time(self, title: str, old: datetime, answer: Callable[[datetime], object]) -> None:
        ask_time(title, old, answer, _("It is recorded as {time}.").format(time=shown_time(old)))

    def set_applied(self, at: datetime) -> None:
        self.save(patch.apply_strips(self.test, True, at))

    def set_removed(self, at: datetime) -> None:
        self.save(patch.remove_strips(self.test, self.test.lifted, at))

    def toggle_lifted(self, index: int) -> None:
        """It is asked, since a stray touch would take a chamber out of the result."""
        name, lifted = self.test.panel.sites[index].allergen, index in self.test.lifted
        change = self.saving(lambda test: patch.remove_strips(test, sorted({*test.lifted} ^ {index})))
        if lifted:
            confirm(name, _("Was this chamber in place after all?"), _("It was in place"), change)
        else:
            confirm(name, _("A lifted chamber had no contact, so it gets no result."), _("It lifted"), change)

    def read_by_eye(self) -> None:
        read = patch.add_day(self.test, at=self.clinic.now())
        self.save(read, partial(routes.show, self.app, self.case, reviewing=True))
