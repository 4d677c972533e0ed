"""What can be touched. Nothing here is under 48 dp."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal, TypeVar

from kivy.app import App
from kivy.graphics import Color
from kivy.metrics import dp
from kivy.uix.textinput import TextInput
from kivy.uix.widget import Widget

from edge.reports import fonts
from mobile_app import theme
from mobile_app.platform import Action
from mobile_app.theme import GAP, PAD, TOUCH, Colour
from mobile_app.widgets.basic import LIFTED, Child, Column, Row, Text, paint, rows_of, small
from mobile_app.widgets.taps import act, soon

Look = Literal["primary", "plain", "danger", "bar"]
Key = TypeVar("Key")
_LOOKS: dict[Look, tuple[Colour, Colour, Colour | None]] = {  # text, ground and border
    "primary": (theme.WHITE, theme.BRAND, None),
    "plain": (theme.BRAND, theme.CARD, theme.LINE),
    "danger": (theme.TONES["bad"][0], theme.CARD, theme.LINE),
    "bar": (theme.WHITE, theme.DEEP, None),
}


class Tappable(Widget):
    action: Action | None = None
    ground: Color
    repeats = False

    def on_touch_down(self, touch: Any) -> Any:
        if super().on_touch_down(touch):
            return True
        if not self.action or not self.collide_point(*touch.pos) or touch.is_mouse_scrolling:
            return False
        if touch.ud.get(LIFTED):
            act(touch, self.action, self.repeats)
        else:
            touch.grab(self)
            self.opacity = 0.6
        return True

    def on_touch_up(self, touch: Any) -> Any:
        if touch.grab_current is not self:
            return super().on_touch_up(touch)
        touch.ungrab(self)
        self.opacity = 1
        if self.action and self.collide_point(*touch.pos):
            act(touch, self.action, self.repeats)
        return True


class FlatButton(Tappable, Text):
    """With no action, it is greyed out."""

    def __init__(
        self, text: str, action: Action | None, look: Look = "plain", fit: bool = False, **options: Any
    ) -> None:
        ink, ground, border = _LOOKS[look] if action else (theme.MUTED, theme.TONES["plain"][1], None)
        options = {"halign": "center", "padding": (PAD if fit else dp(4), dp(4))} | options
        super().__init__(text=text, colour=ink, bold=True, fit=fit, least=(TOUCH, TOUCH), **options)
        self.action, self.height = action, TOUCH
        paint(self, ground, border=border)


Button = FlatButton  # a class of that name would take on Kivy's own style


class Item(Tappable, Row):
    """A line of a list."""

    def __init__(
        self,
        title: str,
        detail: str = "",
        action: Action | None = None,
        *,
        lead: Child = None,
        end: Child = None,
        below: Child = None,
        chosen: bool = False,
    ) -> None:
        words = Column(
            Text(title, bold=True), small(detail), below, spacing=dp(2), pos_hint={"center_y": 0.5}
        )
        super().__init__(padding=(PAD, dp(6)))
        strut = Widget(size_hint=(None, None), size=(0, TOUCH - dp(12)))
        arrow = Text("›", theme.HUGE, theme.MUTED, fit=True) if action and not (lead or end) else None
        self.hold(lead, words, end or arrow, strut)
        self.action, self.padding = action, (PAD, dp(6), PAD - GAP, dp(6))
        paint(self, theme.TINT if chosen else theme.CARD, border=theme.BRAND if chosen else theme.LINE)


def tick_box(title: str, ticked: bool, action: Action, detail: str = "", signs: str = "☐☑") -> Item:
    sign = Text(signs[ticked], dp(22), theme.BRAND if ticked else theme.MUTED, fit=True)
    return Item(title, detail, action, lead=sign, chosen=ticked)


def one_of(title: str, chosen: bool, action: Action, detail: str = "") -> Item:
    return tick_box(title, chosen, action, detail, "○◉")


def choice(
    options: Mapping[Key, str], chosen: Key | None, choose: Callable[[Key], object], across: int = 0
) -> Column:
    buttons = [
        Button(text, partial(choose, key), "primary" if key == chosen else "plain")
        for key, text in options.items()
    ]
    return rows_of(across or len(buttons), buttons, dp(6))


class Field(TextInput):
    """One line of text. A phone's keyboard is asked not to suggest, so that it learns no names."""

    def __init__(self, name: str, text: str = "", hint: str = "", secret: bool = False) -> None:
        super().__init__(
            text=text,
            hint_text=hint,
            password=secret,
            password_mask="•",
            multiline=False,
            write_tab=False,
            input_type="text",
            keyboard_suggestions=False,
            font_name=str(fonts.REGULAR),
            font_size=theme.BODY,
            size_hint_y=None,
            height=TOUCH,
            padding=(PAD, (TOUCH - 1.2 * theme.BODY) / 2, PAD, 0),
            background_color=theme.CLEAR,
            hint_text_color=theme.MUTED,
            cursor_color=theme.BRAND,
        )
        self.name = name
        self.frame = Column(self)
        self.ground = paint(self.frame, theme.CARD, border=theme.MUTED)
        self.entered: Action | None = None

    def labelled(self) -> Column:
        return Column(small(self.name), self.frame, spacing=dp(2))

    def on_focus(self, field: "Field", focus: bool) -> None:
        self.ground.rgba = theme.TINT if focus else theme.CARD
        App.get_running_app().shell.follow_focus(self)

    def on_text_validate(self) -> None:
        soon(self.enter)

    def enter(self) -> None:
        """The form's last field sends it, and any other passes the focus on."""
        self.focus = False
        if self.entered:
            self.entered()
        elif following := self.get_focus_next():
            following.focus = True
