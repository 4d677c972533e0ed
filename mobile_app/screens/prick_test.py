"""A prick test before it is read: the panel, the medicines, and a timer for each arm."""

from datetime import datetime
from functools import partial

from kivy.uix.widget import Widget

from edge.imaging.skin import BodySite
from edge.records import prick, timers
from edge.records.record import PrickTest, Side, Timer
from mobile_app import theme, words
from mobile_app.i18n import _
from mobile_app.screens import details, routes
from mobile_app.screens.capture import Capture
from mobile_app.screens.panel_editor import CasePanel
from mobile_app.screens.screen import CaseScreen
from mobile_app.widgets.basic import Card, Child, Row, Text, small
from mobile_app.widgets.controls import Button, Item
from mobile_app.widgets.countdowns import Countdowns
from mobile_app.widgets.keypad import Keypad
from mobile_app.widgets.sheet import ask_time, confirm, menu, tell


class PrickSteps(CaseScreen[PrickTest]):
    def step(self) -> str:
        return _("Prick test")

    def body(self) -> Widget:
        test, self.countdowns = self.test, list[Countdowns]()
        skipped = sum(not site.tested for site in test.panel.sites)
        panel = words.joined(
            test.panel.name,
            words.site_count(test.panel),
            _("{n} skipped").format(n=skipped) if skipped else "",
        )
        arm = test.setup.arm_mm and _("{size} mm round").format(size=f"{test.setup.arm_mm:g}")
        skin = _("Back") if test.setup.body_site == "back" else words.joined(_("Forearm"), arm or "")
        review = partial(routes.show, self.app, self.case, reviewing=True)
        return self.two_columns(
            [
                details.medicines_item(self),
                Item(_("Panel"), panel, lambda: self.app.push(CasePanel(self.app, self.case))),
                *map(self.timer_card, test.panel.strips),
                self.skip_button(),
            ],
            [
                Item(_("Skin tested"), skin, self.ask_body),
                details.notes_item(self),
                details.discard_button(self),
            ],
            [
                Button(_("Review") if test.captures or test.corrections else _("Type sizes"), review),
                Button(_("Take photo"), lambda: self.app.push(Capture(self.app, self.case)), "primary"),
            ],
        )

    def tick(self) -> None:
        for countdowns in self.countdowns:
            countdowns.tick()

    def timer_card(self, strip: int) -> Card:
        sites = [site.allergen for site in self.test.panel.sites if site.strip == strip]
        title = Text(
            _("Strip {n}: {first} to {last}").format(n=strip, first=sites[0], last=sites[-1]), bold=True
        )
        if (timer := next((one for one in self.test.timers if strip in one.strips), None)) is None:
            return Card(title, small(_("Prick it, then start its timer.")), self.start_buttons(strip))
        countdowns = Countdowns(
            lambda: [one for one in self.clinic.countdowns(self.test) if strip in one.timer.strips],
            theme.LARGE,
        )
        self.countdowns.append(countdowns)
        pricked = _("{side}, pricked at {time}").format(
            side=_(words.SIDES[timer.side]), time=f"{timer.started:%H:%M}"
        )
        again = Button(_("Change"), partial(self.change_timer, strip, timer), fit=True)
        return Card(title, countdowns, Row(small(pricked), again))

    def sides(self) -> tuple[Side, ...]:
        return ("back",) if self.test.setup.body_site == "back" else ("left", "right")

    def start_buttons(self, strip: int) -> Row:
        texts = {"left": _("Start left arm"), "right": _("Start right arm"), "back": _("Start timer")}
        return Row(
            *(Button(texts[side], partial(self.start_timer, strip, side), "primary") for side in self.sides())
        )

    def start_timer(self, strip: int, side: Side) -> None:
        self.save(timers.start_timer(self.test, side, [strip], self.clinic.now()))
        refusal = _(
            "The timer runs, but it can sound only while this app is on the screen. "
            "Allow its notifications and alarms in the device's settings."
        )
        self.app.device.allow_alarms(partial(tell, _("No alarm"), refusal))

    def change_timer(self, strip: int, timer: Timer) -> None:
        def move(side: Side, pricked: datetime = timer.started) -> None:
            self.save(timers.start_timer(self.test, side, [strip], pricked))

        correct = partial(ask_time, _("When was it pricked?"), timer.started, partial(move, timer.side))
        again = partial(self.start_timer, strip, timer.side)
        restart = partial(
            confirm, _("Start again?"), _("The time of the pricks becomes now."), _("Start"), again
        )
        menu(
            _("Strip {n}").format(n=strip),
            *(
                (_(words.SIDES[side]), _("The time stays"), partial(move, side))
                for side in self.sides()
                if side != timer.side
            ),
            (_("Type the time of the pricks"), _("If the timer was started late"), correct),
            (_("Start the timer again"), "", restart),
        )

    def skip_button(self) -> Child:
        waiting = [one.due for one in self.clinic.countdowns(self.test) if one.phase == "early"]
        if not (waiting and self.clinic.store.practice):
            return None

        def skip() -> None:
            self.clinic.skip_to(max(waiting))
            self.app.refresh()

        return Button(_("Skip the wait"), skip)

    def ask_body(self) -> None:
        def choose(site: BodySite, arm_mm: float | None = None) -> None:
            self.save_read(prick.set_body(self.test, site, arm_mm))

        measured = partial(Keypad, _("Round the forearm"), [_("Circumference")], partial(choose, "forearm"))
        menu(
            _("Skin tested"),
            (_("Forearm"), _("Its curve is found from its edges"), partial(choose, "forearm")),
            (_("Forearm, with its circumference"), _("For photos that lack its edges"), measured),
            (_("Back"), _("Measured as flat"), partial(choose, "back")),
        )
