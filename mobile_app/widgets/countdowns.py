"""Timers that run on the screen."""

from collections.abc import Callable, Sequence

from kivy.metrics import dp

from edge.records.timers import Countdown
from mobile_app import theme, words
from mobile_app.widgets.basic import Badge, Column


class Countdowns(Column):
    def __init__(self, current: Callable[[], Sequence[Countdown]], size: float = theme.BODY) -> None:
        self.current = current
        self.badges = [Badge(*words.countdown(one), size) for one in current()]
        super().__init__(*self.badges, spacing=dp(4))

    def tick(self) -> None:
        for badge, one in zip(self.badges, self.current(), strict=False):
            badge.tell(*words.countdown(one))
