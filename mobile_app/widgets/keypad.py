"""Millimetres typed on large keys, with gloves on."""

from collections.abc import Callable, Sequence
from functools import partial

from kivy.core.window import Window
from kivy.metrics import dp

from mobile_app import theme, typed
from mobile_app.i18n import _
from mobile_app.widgets.basic import Child, Column, Row, Text, rows_of, small
from mobile_app.widgets.controls import Action, Button, Item, soon
from mobile_app.widgets.sheet import Sheet

_ERASE, _MOST_KEYS = "⌫", 5
_BACKSPACE, _TAB, _ENTER = 8, 9, (13, 271)


class Keypad(Sheet):
    """`answer` is given each value, or `None` for an empty one. The first can't be empty."""

    def __init__(
        self,
        title: str,
        names: Sequence[str],
        answer: Callable[..., object],
        help: str = "",
        other: tuple[str, Action] | None = None,
    ) -> None:
        super().__init__(title, dp(640))
        self.names, self.answer, self.texts, self.at = names, answer, [""] * len(names), 0
        wide = Window.width >= theme.WIDE
        self.values = Column() if wide else Row()
        keys = [Button(key, partial(self.press, key), size=theme.LARGE) for key in f"123456789.0{_ERASE}"]
        for key in keys:
            key.repeats = True
        parts: list[Child] = [Column(small(help), self.values, pos_hint={"top": 1}), rows_of(3, keys, dp(6))]
        self.save = self.closing(self._send)
        between = other and Button(other[0], self.closing(other[1]))
        self._show_values()
        self.show(
            Row(*parts, spacing=theme.PAD) if wide else Column(*parts),
            buttons=[self.cancel(), between, Button(_("Save"), self.save, "primary")],
        )

    def press(self, key: str) -> None:
        old = self.texts[self.at]
        self.texts[self.at] = old[:-1] if key == _ERASE else (old + key)[:_MOST_KEYS]
        self._show_values()

    def take_key(self, code: int, letter: str | None) -> None:
        """From a real keyboard."""
        if code in _ENTER:
            soon(self.save)
        elif code == _TAB:
            self._choose((self.at + 1) % len(self.names))
        elif code == _BACKSPACE:
            self.press(_ERASE)
        elif 256 <= code <= 266:  # the number pad
            self.press("0123456789."[code - 256])
        elif letter and letter in "0123456789.,":
            self.press(letter.replace(",", "."))

    def _choose(self, index: int) -> None:
        self.at = index
        self._show_values()

    def _show_values(self) -> None:
        self.values.hold(
            *(
                Item(
                    name,
                    action=partial(self._choose, index),
                    below=Text(_("{size} mm").format(size=text or "–"), theme.HUGE),
                    end=Text("", fit=True),
                    chosen=index == self.at,
                )
                for index, (name, text) in enumerate(zip(self.names, self.texts, strict=True))
            )
        )

    def _send(self) -> None:
        first, *rest = self.texts
        self.answer(typed.number(first), *(typed.number(text) if text else None for text in rest))
