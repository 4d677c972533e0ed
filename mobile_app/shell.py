"""The window's frame: the title bar, a screen under it, and any sheets over that."""

from collections.abc import Sequence
from typing import Any

from kivy.clock import Clock
from kivy.core.window import Window
from kivy.metrics import dp
from kivy.uix.anchorlayout import AnchorLayout
from kivy.uix.relativelayout import RelativeLayout
from kivy.uix.widget import Widget

from mobile_app import theme
from mobile_app.i18n import _
from mobile_app.platform import Action
from mobile_app.theme import GAP, PAD
from mobile_app.widgets.basic import Box, Child, Column, Row, Scroll, Text, paint
from mobile_app.widgets.controls import Button, Field
from mobile_app.widgets.keyboard import Keyboard
from mobile_app.widgets.taps import Taps

_TITLE_LETTER = dp(8)  # of the window's width for each letter, which comes to about two lines


class Veil(AnchorLayout):
    """Says what is being worked on, and takes every touch meanwhile."""

    def __init__(self, text: str) -> None:
        super().__init__()
        label = Text(text, colour=theme.WHITE, bold=True, fit=True, padding=(dp(20), dp(14)))
        paint(label, theme.DEEP, dp(12))
        self.add_widget(label)


class Shell(Column):
    def __init__(self, screen_keyboard: bool) -> None:
        self.keyboard = Keyboard() if screen_keyboard else None
        self.bar, self.strip, self.alarm = Row(spacing=dp(2)), Row(), Row(padding=0)
        self.body, self.stage = Box(fill=True), RelativeLayout()
        self.sheets: list[Any] = []
        self.veil: Veil | None = None
        self.taps = Taps()
        super().__init__(self.bar, self.strip, self.alarm, self.stage, self.keyboard, fill=True, spacing=0)
        self.stage.add_widget(self.body)
        paint(self.bar, theme.DEEP, 0)
        self._strip_ground = paint(self.strip, theme.TINT, 0)
        paint(self.alarm, theme.TONES["warn"][1], 0)

    def set_bar(self, title: str, subtitle: str, back: Action | None, buttons: Sequence[Child]) -> None:
        words = Column(
            Text(_shortened(title, int(Window.width / _TITLE_LETTER)), theme.LARGE, theme.WHITE, True),
            Text(subtitle, theme.SMALL, theme.TINT) if subtitle else None,
            spacing=0,
            pos_hint={"center_y": 0.5},
        )
        self.bar.padding = dp(4) if back else PAD, dp(4), dp(4), dp(4)
        strut = Widget(size_hint=(None, None), size=(0, theme.TOUCH))
        self.bar.hold(back and Button("←", back, "bar", True, size=theme.LARGE), words, *buttons, strut)

    def set_strip(self, text: str, practice: bool) -> None:
        ink, self._strip_ground.rgba = theme.TONES["warn" if practice else "info"]
        mark = Text(_("PRACTICE: simulated"), theme.SMALL, ink, True, True) if practice else None
        shown = bool(text or practice)
        self.strip.padding = (PAD, dp(3)) if shown else 0
        self.strip.hold(Text(text, theme.SMALL, ink, True) if shown else None, mark)

    def set_alarm(self, text: str, silence: Action) -> None:
        self.alarm.padding = (PAD, dp(4), GAP, dp(4)) if text else 0
        parts = [
            Text(text, colour=theme.TONES["warn"][0], bold=True),
            Button(_("Silence"), silence, fit=True),
        ]
        self.alarm.hold(*(parts if text else ()))

    def open_sheet(self, sheet: Widget) -> None:
        _release_keyboard(self.stage)
        self.sheets.append(sheet)
        self.stage.add_widget(sheet)

    def close_sheet(self, sheet: Widget) -> None:
        _release_keyboard(sheet)
        self.sheets.remove(sheet)
        self.stage.remove_widget(sheet)

    def clear(self) -> None:
        self.taps.drop()
        for sheet in self.sheets[:]:
            self.close_sheet(sheet)
        Window.release_all_keyboards()
        _release_keyboard(self.body)

    def follow_focus(self, field: Field) -> None:
        """Keep the field that is being typed in above the keyboard."""

        def reveal(dt: float) -> None:
            for scroll in self.stage.walk(restrict=True):
                if field.focus and isinstance(scroll, Scroll) and field in scroll.walk(restrict=True):
                    scroll.scroll_to(field.frame.parent, padding=dp(4), animate=False)

        if self.keyboard and (field.focus or self.keyboard.field is field):
            self.keyboard.serve(field if field.focus else None)
        Clock.schedule_once(reveal, 0.05)

    def set_busy(self, text: str | None) -> None:
        if self.veil:
            self.stage.remove_widget(self.veil)
        self.veil = Veil(text) if text else None
        if self.veil:
            self.stage.add_widget(self.veil)

    def on_touch_down(self, touch: Any) -> bool:
        self.taps.begin(touch)
        if self.alarm.collide_point(*touch.pos):
            return bool(self.alarm.dispatch("on_touch_down", touch))
        if self.veil or (self.sheets and touch.y > self.stage.top):
            return True
        if self.keyboard and self.keyboard.dispatch("on_touch_down", touch):
            return True
        return bool(super().on_touch_down(touch))


def _shortened(name: str, most: int) -> str:
    """In the middle, so that the given name and the family name both stay."""
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def _release_keyboard(root: Widget) -> None:
    for widget in root.walk(restrict=True):
        if isinstance(widget, Field):
            widget.focus = False
