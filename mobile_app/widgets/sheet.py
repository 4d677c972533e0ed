"""Questions and messages that lie over a screen. They leave the patient's identifiers in view."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from kivy.app import App
from kivy.metrics import dp
from kivy.uix.anchorlayout import AnchorLayout

from mobile_app import theme, typed
from mobile_app.i18n import _
from mobile_app.platform import Action
from mobile_app.theme import GAP, PAD
from mobile_app.widgets.basic import Child, Column, Row, Scroll, Text, heading, paint, small
from mobile_app.widgets.controls import Button, Field, Item, Look


class Sheet(AnchorLayout):
    def __init__(self, title: str = "", width: float = dp(520)) -> None:
        super().__init__(anchor_y="center", padding=GAP)
        paint(self, theme.DIM, 0)
        self.most_width, self.scroll, self.title = width, Scroll(), heading(title)
        self.top_row, self.buttons = (
            Row(self.title, padding=(PAD, PAD, PAD, 0)),
            Row(padding=(PAD, GAP)),
        )
        self.card = Column(self.top_row, self.scroll, self.buttons, fill=True, spacing=0)
        self.card.size_hint = None, None
        paint(self.card, theme.PAGE, dp(12))
        paint(self.buttons, theme.CARD, dp(12))
        self.add_widget(self.card)
        for part in (self, self.top_row, self.buttons, self.scroll.column):
            part.fbind("size", self._fit)

    def _fit(self, *args: object) -> None:
        needed = self.top_row.height + self.scroll.column.height + self.buttons.height
        self.card.size = min(self.most_width, self.width - 2 * GAP), min(needed, self.height - 2 * GAP)

    def show(self, *children: Child, buttons: Sequence[Child] = ()) -> "Sheet":
        self.scroll.column.hold(*children)
        self.buttons.hold(*(buttons or [self.cancel()]))
        if not self.parent:
            App.get_running_app().shell.open_sheet(self)
        return self

    def close(self) -> None:
        if self.parent:
            App.get_running_app().shell.close_sheet(self)

    def cancel(self) -> Button:
        return Button(_("Cancel"), self.close)

    def closing(self, action: Action) -> Action:
        """The sheet stays if the action is refused, so nothing typed is lost."""

        def run() -> None:
            if self.parent:  # Enter may have been pressed twice
                action()
                self.close()

        return run

    def on_touch_down(self, touch: Any) -> bool:
        super().on_touch_down(touch)
        return True


def tell(title: str, text: str) -> None:
    sheet = Sheet(title)
    sheet.show(Text(text), buttons=[Button(_("OK"), sheet.close, "primary")])


def confirm(title: str, text: str, yes: str, action: Action, look: Look = "primary") -> None:
    sheet = Sheet(title)
    sheet.show(Text(text), buttons=[sheet.cancel(), Button(yes, sheet.closing(action), look)])


def menu(title: str, *entries: tuple[str, str, Action] | None, help: str = "") -> None:
    """Each entry has a title, a detail and an action."""
    sheet = Sheet(title)
    sheet.show(small(help), *(Item(one[0], one[1], sheet.closing(one[2])) for one in entries if one))


def ask(
    title: str, fields: Sequence[Field], answer: Callable[..., object], help: str = "", yes: str = ""
) -> None:
    """`answer` is given each field's text."""
    sheet = Sheet(title)
    send = sheet.closing(lambda: answer(*(field.text for field in fields)))
    fields[-1].entered = send
    buttons = [sheet.cancel(), Button(yes or _("Save"), send, "primary")]
    sheet.show(small(help), *(field.labelled() for field in fields), buttons=buttons)
    fields[0].focus = True


def ask_time(title: str, day: datetime, answer: Callable[[datetime], object], help: str = "") -> None:
    """The time is never filled in, so that it can't be accepted unread."""
    fields = [Field(_("Time"), hint=_("HH:MM")), Field(_("Date"), f"{day:%Y-%m-%d}", _("YYYY-MM-DD"))]
    ask(title, fields, lambda time, date: answer(typed.moment(date, time)), help)
