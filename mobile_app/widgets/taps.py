"""One touch does one thing. A bounce or a second finger must not act on what the first brought up."""

import math
import time
from collections.abc import Callable
from typing import Any

from kivy.app import App
from kivy.clock import Clock
from kivy.metrics import dp

from mobile_app.platform import Action

_BOUNCE_SECONDS, _BOUNCE_REACH = 0.35, dp(32)
_BEGUN = "skinread.begun"


def soon(action: Action) -> None:
    """Run on the interface's thread, and tell the user of a refusal. Any thread may call this."""
    Clock.schedule_once(lambda dt: App.get_running_app().attempt(action))


def act(touch: Any, action: Action, repeats: bool = False) -> None:
    """What a tap does. One that `repeats`, as a key does, can be followed by another at once."""
    soon(lambda: App.get_running_app().shell.taps.run(touch, action, repeats))


class Taps:
    """Kivy's own double tap reaches only 7 dp on a phone, and misses one that a slow step held up."""

    def __init__(self) -> None:
        self.seconds: Callable[[], float] = time.monotonic
        self._turn, self._acted_at, self._acted_seconds = 0, (0.0, 0.0), -math.inf

    def begin(self, touch: Any) -> None:
        bounced = (
            self.seconds() - self._acted_seconds < _BOUNCE_SECONDS
            and math.dist(touch.pos, self._acted_at) < _BOUNCE_REACH
        )
        touch.ud[_BEGUN] = None if bounced else self._turn, tuple(touch.pos)

    def drop(self) -> None:
        """The touches under way were aimed at something that has gone."""
        self._turn += 1

    def run(self, touch: Any, action: Action, repeats: bool) -> None:
        turn, at = touch.ud[_BEGUN]
        if turn != self._turn:
            return
        try:
            action()
        finally:
            if not repeats:
                self.drop()
                self._acted_at, self._acted_seconds = at, self.seconds()
