"""Text and the boxes that hold it. Each is as tall as its content."""

from collections.abc import Callable
from typing import Any, TypeAlias

from kivy.graphics import Color, Rectangle, RoundedRectangle
from kivy.metrics import dp
from kivy.uix.boxlayout import BoxLayout
from kivy.uix.label import Label
from kivy.uix.scrollview import ScrollView
from kivy.uix.widget import Widget

from mobile_app import theme
from mobile_app.theme import GAP, PAD, Colour, Tone
from mobile_app.widgets.lettering import lettering

Child: TypeAlias = Widget | None
LIFTED = "skinread.lifted"


def paint(widget: Widget, fill: Colour, radius: float = theme.RADIUS, border: Colour | None = None) -> Color:
    """Give a widget a ground, whose colour can be changed through what is returned."""
    shapes = []
    with widget.canvas.before:
        for colour, inset in [(border, 0), (fill, dp(1))] if border else [(fill, 0)]:
            ground = Color(*colour)
            shapes.append(
                (RoundedRectangle(radius=[radius - inset], segments=6) if radius else Rectangle(), inset)
            )

    def follow(*args: object) -> None:
        for shape, inset in shapes:
            shape.pos = round(widget.x + inset), round(widget.y + inset)
            shape.size = round(widget.width - 2 * inset), round(widget.height - 2 * inset)

    widget.fbind("pos", follow)
    widget.fbind("size", follow)
    follow()
    return ground


class Text(Label):
    """Never markup, so a name is shown as it was typed. It wraps, or with `fit` is as wide as it needs."""

    def __init__(
        self,
        text: str,
        size: float = theme.BODY,
        colour: Colour = theme.INK,
        bold: bool = False,
        fit: bool = False,
        least: tuple[float, float] = (0, 0),
        **options: Any,
    ) -> None:
        options = {"size_hint": (None if fit else 1, None), "pos_hint": {"center_y": 0.5}} | options
        super().__init__(font_size=size, color=colour, **lettering(text, bold), **options)
        self.fit, self.least, self.size = fit, least, (least[0] if fit else self.width, least[1])
        self.fbind("texture_size", self._take_size)
        if not fit:
            self.fbind("width", self._wrap)

    def _wrap(self, *args: object) -> None:
        self.text_size = int(self.width), None

    def _take_size(self, *args: object) -> None:
        self.height = max(self.texture_size[1], self.least[1])
        if self.fit:
            self.width = max(self.texture_size[0], self.least[0])


def heading(text: str) -> Text:
    return Text(text, theme.LARGE, bold=True)


def small(text: str, **options: Any) -> Text | None:
    return Text(text, theme.SMALL, theme.MUTED, **options) if text else None


class Badge(Text):
    def __init__(self, text: str, tone: Tone, size: float = theme.SMALL) -> None:
        super().__init__(text, size, theme.TONES[tone][0], True, True, padding=(dp(9), dp(4)))
        self.ground = paint(self, theme.TONES[tone][1], dp(11))

    def tell(self, text: str, tone: Tone) -> None:
        self.text, (self.color, self.ground.rgba) = text, theme.TONES[tone]


class Box(BoxLayout):
    """`None` among the children is left out. With `fill` it takes its parent's height, not its content's."""

    def __init__(self, *children: Child, fill: bool = False, **options: Any) -> None:
        super().__init__(**{"spacing": GAP, "size_hint_y": 1 if fill else None} | options)
        if not fill:
            self.height = 0
            self.bind(minimum_height=self.setter("height"))
        self.hold(*children)

    def hold(self, *children: Child) -> None:
        wanted = [child for child in children if child is not None]
        self.clear_widgets([child for child in self.children if child not in wanted])
        for position, child in enumerate(wanted):
            if position >= len(self.children) or self.children[-1 - position] is not child:
                if child.parent:
                    child.parent.remove_widget(child)
                self.add_widget(child, len(self.children) - position)


class Row(Box):
    pass


class Column(Box):
    def __init__(self, *children: Child, **options: Any) -> None:
        super().__init__(*children, orientation="vertical", **options)


class Card(Column):
    def __init__(self, *children: Child) -> None:
        super().__init__(*children, padding=PAD)
        paint(self, theme.CARD)


class Note(Row):
    """A warning or a verdict, with a sign that doesn't depend on its colour."""

    def __init__(self, text: str, tone: Tone = "warn", bold: bool = False) -> None:
        ink, ground = theme.TONES[tone]
        sign = Text({"good": "✓", "warn": "⚠", "bad": "✕"}.get(tone, "ℹ"), theme.LARGE, ink, fit=True)
        super().__init__(sign, Text(text, theme.BODY if bold else theme.SMALL, ink, bold), padding=(PAD, GAP))
        paint(self, ground)


def rows_of(count: int, children: list[Widget], spacing: float = GAP) -> Column:
    """In rows of `count` equal places."""
    places = children + [Widget(size_hint_y=None, height=0) for _ in range(-len(children) % count)]
    return Column(
        *(Row(*places[at : at + count], spacing=spacing) for at in range(0, len(places), count)),
        spacing=spacing,
    )


def keep_centred(box: Box, most_width: Callable[[], float], margin: float = PAD) -> None:
    def pad(*args: object) -> None:
        box.padding = [max(PAD, (box.width - most_width()) // 2), margin]

    box.fbind("width", pad)


class Scroll(ScrollView):
    def __init__(self) -> None:
        super().__init__(
            do_scroll_x=False,
            always_overscroll=False,
            effect_cls="ScrollEffect",
            bar_width=dp(4),
            bar_inactive_color=[*theme.MUTED[:3], 0.45],
            scroll_wheel_distance=theme.TOUCH,
            scroll_timeout=250,
        )
        self.most_width = theme.PAGE_WIDTH
        self.column = Column()
        keep_centred(self.column, lambda: self.most_width)
        self.add_widget(self.column)

    def on_scroll_stop(self, touch: Any, check_children: bool = True) -> Any:
        # Kivy passes a tap on only now, and its end 0.2 s later still. This lets a button act at once.
        touch.ud[LIFTED] = True
        return super().on_scroll_stop(touch, check_children)
