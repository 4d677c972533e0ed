"""Millimetres typed on large keys, with gloves on."""

from collections.abc import Callable, Sequence
from functools import partial

from kivy.core.window import Window
from kivy.metrics import dp

from mobile_app import theme, typed
from mobile_app.i18n import _
from mobile_app.platform import Action
from mobile_app.widgets.basic import Child, Column, Row, Text, rows_of, small
from mobile_app.widgets.controls import Button, Item
from mobile_app.widgets.sheet import Sheet
from mobile_app.widgets.taps import soon

_ERASE, _MOST_KEYS = "⌫", 8
_BACKSPACE, _TAB, _ENTER = 8, 9, (13, 271)
_NUMBER_PAD = dict(enumerate("0123456789./*-+", 256))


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
        self.other = other
        self.show(Row(*parts, spacing=theme.PAD) if wide else Column(*parts))
        self._show_values()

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
        elif key := _NUMBER_PAD.get(code, letter if 32 <= code < 256 else None):
            self._take_letter(key.lower())

    def _take_letter(self, key: str) -> None:
        """A stray letter is kept, and then refused: leaving it out would make 34 of 3-4."""
        if key in " x*" and self.at + 1 < len(self.names) and self.texts[self.at]:
            self._choose(self.at + 1)
        elif self.texts[self.at] or key not in " x*m":
            self.press(key.replace(",", "."))

    def _choose(self, index: int) -> None:
        self.at = index
        self._show_values()

    def _show_values(self) -> None:
        # It lies beside Save, and would throw away what was typed.
        other = self.other and Button(self.other[0], None if any(self.texts) else self.closing(self.other[1]))
        self.buttons.hold(self.cancel(), other, Button(_("Save"), self.save, "primary"))
        self.values.hold(
            *(
                Item(
                    name,
                    action=partial(self._choose, index),
                    below=Text(_("{size} mm").format(size=text.rstrip(" m") or "–"), theme.HUGE),
                    end=Text("", fit=True),
                    chosen=index == self.at,
                )
                for index, (name, text) in enumerate(zip(self.names, self.texts, strict=True))
            )
        )

    def _send(self) -> None:
        first, *rest = self.texts
        self.answer(typed.millimetres(first), *(typed.millimetres(text) if text else None for text in rest))
