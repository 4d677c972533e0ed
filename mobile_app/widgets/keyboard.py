"""A keyboard for a touch screen whose system has none. Kivy's own has small keys, and covers the field."""

from collections.abc import Callable
from functools import partial
from typing import Any

from kivy.metrics import dp
from kivy.uix.behaviors import FocusBehavior

from mobile_app import theme
from mobile_app.i18n import N_, _
from mobile_app.platform import Action
from mobile_app.widgets.basic import Column, Row, paint
from mobile_app.widgets.controls import Button, Field

# A translation can put its own alphabet here.
_LAYERS = (
    N_("1234567890- qwertyuiop' asdfghjkl., zxcvbnm"),
    N_('!"#$%&()*+/ :;<=>?@[\\]^ _`{|}~£€§°± ßæøåœñç'),
    N_("áàâäãéèêëíì îïóòôöõúùûü ýąćčęěłńřśš źżžőűğş"),
)


class Keyboard(Column):
    """It has no height until a field has the focus."""

    def __init__(self) -> None:
        super().__init__(spacing=dp(2))
        paint(self, theme.LINE, 0)
        self.field: Field | None = None
        self.layer, self.capital = 0, False

    def serve(self, field: Field | None) -> None:
        was_shown, self.field = bool(self.field), field
        if not field:
            self.layer, self.capital, self.padding = 0, False, 0
            self.hold()
        elif not was_shown:
            self._show(0, False)

    def _show(self, layer: int, capital: bool) -> None:
        self.layer, self.capital, self.padding = layer, capital, dp(2)
        lines = _(_LAYERS[layer]).split()
        cased = [[c.upper() if capital and len(c.upper()) == 1 else c for c in line] for line in lines]
        rows = [[_key(letter, partial(self._type, letter)) for letter in line] for line in cased]
        rows[0].append(_key("⌫", partial(self._use, Field.do_backspace)))
        rows[1].append(_key("↵", partial(self._use, Field.enter)))
        rows[2].append(_key("▼", partial(self._use, lambda field: setattr(field, "focus", False))))
        rows[3].insert(0, _key("⇧", partial(self._show, layer, not capital), capital))
        rows[3].append(_key(_("space"), partial(self._type, " "), size_hint=(3, None)))
        rows[3].append(
            _key(("?!#", "äé", "abc")[layer], partial(self._show, (layer + 1) % len(_LAYERS), False))
        )
        self.hold(*(Row(*row, spacing=dp(2)) for row in rows))

    def _use(self, act: Callable[[Field], object]) -> None:
        if self.field:
            act(self.field)

    def _type(self, letter: str) -> None:
        if self.field:
            self.field.delete_selection()
            self.field.insert_text(letter)
        if self.capital:
            self._show(self.layer, False)

    def on_touch_down(self, touch: Any) -> bool:
        if not self.collide_point(*touch.pos):
            return False
        FocusBehavior.ignored_touch.append(touch)  # so that the field keeps the focus
        super().on_touch_down(touch)
        return True


def _key(text: str, action: Action, on: bool = False, **options: Any) -> Button:
    key = Button(text, action, "primary" if on else "plain", size=theme.LARGE, **options)
    key.repeats = True
    return key
