"""Grading a patch test: each chamber across the days, with its score and the clinician's grade."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from kivy.metrics import dp
from kivy.uix.widget import Widget

from edge.patch.grades import Grade
from edge.patch.reading import REASONS, Visit
from edge.records import grading, patch, signing
from edge.records.record import PatchDay, PatchTest
from edge.reports.crops import patch_crop
from mobile_app import theme, words
from mobile_app.clinic import Case
from mobile_app.features import driver_text
from mobile_app.i18n import N_, _, from_edge, ngettext
from mobile_app.messages import worded
from mobile_app.screens.screen import CaseScreen, footed
from mobile_app.screens.sign import ask_signature
from mobile_app.widgets.basic import Badge, Child, Column, Note, Row, Text, heading, rows_of, small
from mobile_app.widgets.controls import Button, Item, choice
from mobile_app.widgets.pictures import Picture, texture_of
from mobile_app.widgets.sheet import confirm

if TYPE_CHECKING:
    from mobile_app.app import SkinreadApp

_TRENDS = {"growing": N_("growing"), "fading": N_("fading"), "steady": N_("steady")}
_GRADES: dict[Grade, str] = {"-": "−", "?+": "?+", "+": "+", "++": "++", "+++": "+++", "IR": "IR", "NT": "NT"}
_CROP_PX, _DRIVERS = 192, 3


def _scored(visit: Visit | None) -> str:
    return words.joined(words.score(visit)[0], _(_TRENDS[visit.trend]) if visit and visit.trend else "")


class PatchReview(CaseScreen[PatchTest]):
    def __init__(self, app: "SkinreadApp", case: Case[PatchTest]) -> None:
        super().__init__(app, case)
        self.day = case.test.days[-1].day
        self.chamber: int | None = None
        self.crops: dict[tuple[int, int], Any] = {}

    def step(self) -> str:
        chamber = None if self.chamber is None else words.numbered(self.test.panel, self.chamber)
        return words.joined(_("Grading day {n}").format(n=self.day), chamber)

    def enter(self) -> None:
        test = self.test

        def cut() -> dict[tuple[int, int], Any]:
            self.case.decode()
            return {
                (index, day.day): crop
                for index in range(len(test.panel.sites))
                for day in test.days
                if (image := self.case.image(day.capture))
                and (visit := self.visit(index, day))
                and (crop := patch_crop(image, visit, _CROP_PX))
            }

        def show(crops: dict[tuple[int, int], Any]) -> None:
            self.crops = {key: texture_of(crop) for key, crop in crops.items()}
            self.app.refresh()

        self.app.work(_("Opening…"), cut, show)

    def back(self) -> None:
        if self.chamber is None or self.app.wide:
            self.app.pop()
        else:
            self.choose(None)

    def visit(self, index: int, day: PatchDay) -> Visit | None:
        return None if self.test.stale else patch.machine_visit(self.test, index, day)

    def body(self) -> Widget:
        if self.chamber is not None and not self.app.wide:
            footer = [Button(_("List"), partial(self.choose, None)), self.next_button()]
            return footed(self.scroll(*self.chamber_panel(self.chamber), key=self.chamber), footer)
        listed = self.scroll(*self.chamber_list())
        if not self.app.wide:
            listed.size_hint_x = 1  # it may have been made for a wider window
            return footed(listed, [self.next_button()])
        listed.size_hint_x = 0.85
        panel = self.overview() if self.chamber is None else self.chamber_panel(self.chamber)
        right = footed(self.scroll(*panel, key=("chamber", self.chamber)), [self.next_button()])
        return Row(listed, right, fill=True, spacing=0)

    def overview(self) -> list[Child]:
        reading = self.test.reading
        return [
            self.past_day(),
            *(Note(worded(notice)) for notice in signing.notices(self.test)),
            Note(from_edge(reading.model.meaning), "info") if reading else None,
        ]

    def past_day(self) -> Child:
        """Today's skin must not be graded into an earlier visit."""
        now, read = self.clinic.now(), self.test.days[-1].at
        if not read or (date := read.astimezone(now.tzinfo).date()) == now.date():
            return None
        said = _("The last reading was on {date}. To grade today's skin, go back and add a reading.")
        return Note(said.format(date=date))

    def chamber_list(self) -> list[Child]:
        days = {day.day: _("Day {n}").format(n=day.day) for day in self.test.days}
        return [
            choice(days, self.day, self.turn_to, min(4, len(days))) if len(days) > 1 else None,
            *([] if self.app.wide else self.overview()),
            *map(self.chamber_item, range(len(self.test.panel.sites))),
        ]

    def chamber_item(self, index: int) -> Widget:
        test, day = self.test, patch.day_of(self.test, self.day)
        visit, valid = self.visit(index, day), grading.is_valid(test, index)
        score = _scored(visit) if visit and valid else ""
        grade = words.graded(day.findings[index].grade) if valid else words.grade(test, index)
        crops = [self.crops[key] for one in test.days[-3:] if (key := (index, one.day)) in self.crops]
        return self.kept(index, self.item, index, valid, score, grade, crops, index == self.chamber)

    def item(
        self, index: int, valid: bool, score: str, grade: words.Told, crops: list[Any], chosen: bool
    ) -> Item:
        thumbs = Row(*(Picture(crop, dp(52)) for crop in crops), spacing=dp(2), pos_hint={"center_y": 0.5})
        thumbs.size_hint_x, thumbs.width = None, dp(54) * len(crops)
        action = partial(self.choose, index) if valid else None
        title = words.numbered(self.test.panel, index)
        return Item(title, score, action, below=Badge(*grade), end=thumbs, chosen=chosen)

    def chamber_panel(self, index: int) -> list[Child]:
        test, day = self.test, patch.day_of(self.test, self.day)
        finding, visit = day.findings[index], self.visit(index, day)
        scored = test.reading.sites[index] if test.reading and not test.stale else None
        doubts = dict.fromkeys((*(visit.reasons if visit else ()), *(scored.reasons if scored else ())))
        relevance = {key: _(text) for key, text in words.RELEVANCE.items()}
        set_relevance = partial(self.record, lambda chosen: grading.set_relevance(self.test, index, chosen))
        set_raised = partial(
            self.record, lambda raised: grading.set_raised(self.test, self.day, index, raised)
        )
        set_grade = partial(self.record, lambda grade: grading.set_grade(self.test, self.day, index, grade))
        raised = choice({True: _("Yes"), False: _("No")}, finding.raised, set_raised)
        positive = grading.final_grade(test, index) in grading.POSITIVE
        drivers = [driver_text(one) for one in visit.drivers[:_DRIVERS]] if visit else []
        return [
            heading(words.numbered(test.panel, index)) if self.roomy else None,
            rows_of(
                min(3 if self.roomy else 2, len(test.days)),
                [self.day_column(index, one) for one in test.days],
            ),
            self.past_day(),
            Note(words.reasons(doubts, REASONS)) if doubts else None,
            Row(Text(_("Is it raised?"), bold=True), raised),
            choice(_GRADES, finding.grade, set_grade, 4 if self.narrow_for(len(_GRADES)) else 0),
            Row(small(_("Final ICDRG grade")), Badge(*words.grade(test, index))),
            Text(_("Relevance"), bold=True) if positive else None,
            choice(relevance, test.relevance[index], set_relevance) if positive else None,
            small(from_edge(test.reading.model.meaning)) if test.reading else None,
            small("\n".join([_("What moved the score most:"), *drivers])) if drivers else None,
        ]

    @property
    def roomy(self) -> bool:
        return bool(self.app.shell.height > dp(660) and self.app.shell.width >= dp(1080))

    def narrow_for(self, buttons: int) -> bool:
        room = self.app.shell.width / (1.85 if self.app.wide else 1) - 2 * theme.PAD
        return bool(room < buttons * (theme.TOUCH + dp(6)))

    def day_column(self, index: int, day: PatchDay) -> Column:
        visit, grade = self.visit(index, day), day.findings[index].grade
        crop, centred = self.crops.get((index, day.day)), {"center_x": 0.5}
        score = Badge(_scored(visit), words.score(visit)[1])
        score.pos_hint = centred
        side = dp(152) if self.roomy else dp(96)
        title = words.joined(_("Day {n}").format(n=day.day), grade and _GRADES[grade])
        return Column(
            Text(title, theme.SMALL, bold=day.day == self.day, halign="center"),
            Picture(crop, side, pos_hint=centred) if crop else None,
            score,
            spacing=dp(3),
            pos_hint={"top": 1},
        )

    def record(self, step: Callable[[Any], PatchTest], value: object) -> None:
        self.save(step(value))

    def next_button(self) -> Widget:
        test = self.test
        quiet = grading.quiet_chambers(test, self.day)
        notable = [i for i in grading.ungraded(test, patch.day_of(test, self.day)) if i not in quiet]
        blockers = [one for one in signing.blockers(test) if one.sites]
        unrated = [i for one in blockers if one.code == "no-relevance" for i in one.sites]
        if self.chamber in (*notable, *unrated):
            text = _("Give its grade") if self.chamber in notable else _("Give its relevance")
            return Button(text, None)
        if waiting := notable or unrated:
            text = ngettext("Grade {n} chamber", "Grade {n} chambers", len(waiting))
            return Button(
                _("Next") if self.chamber is not None else text, partial(self.choose, waiting[0]), "primary"
            )
        if quiet:
            text = ngettext("Confirm {n} negative", "Confirm {n} negatives", len(quiet))
            return Button(text, partial(self.confirm_negative, quiet), "primary")
        if others := [day.day for day in grading.deciding_days(test) if grading.ungraded(test, day)]:
            return Button(_("Grade day {n}").format(n=others[0]), partial(self.turn_to, others[0]), "primary")
        if not grading.is_complete(test) and patch.due_readings(test, self.clinic.now()):
            return Row(
                Button(_("Sign"), partial(ask_signature, self)),
                Button(_("Done for today"), self.done, "primary"),
            )
        return Button(_("Sign"), partial(ask_signature, self), "primary")

    def done(self) -> None:
        self.app.start(self.app.screens[0])

    def confirm_negative(self, chambers: Sequence[int]) -> None:
        names = ", ".join(self.test.panel.sites[index].allergen for index in chambers)

        def record() -> None:
            self.save(grading.confirm_negative(self.test, self.day), partial(self.choose, None))

        confirm(_("Look and feel. Are these all negative?"), names, _("All are negative"), record)

    def choose(self, index: int | None) -> None:
        self.chamber = index
        self.app.refresh()

    def turn_to(self, day: int) -> None:
        self.day = day
        self.app.refresh()
