"""A panel laid out as it lies on the skin."""

from collections.abc import Callable, Collection
from functools import partial

from kivy.metrics import dp
from kivy.uix.widget import Widget

from edge.panels import Panel
from edge.records.panels import Kind
from mobile_app import theme, words
from mobile_app.i18n import _
from mobile_app.platform import Action
from mobile_app.widgets.basic import Card, Column, Text, paint, rows_of, small
from mobile_app.widgets.controls import Tappable

_MOST_ACROSS = 4


class Tile(Tappable, Text):
    def __init__(self, text: str, action: Action | None, off: bool) -> None:
        ink, ground = theme.TONES["warn" if off else "info"]
        super().__init__(
            text=text, size=theme.SMALL, colour=ink, least=(0, theme.TOUCH), halign="center", padding=dp(4)
        )
        self.action = action
        paint(self, ground)


def strip_cards(
    panel: Panel,
    kind: Kind,
    on_back: bool,
    tapped: Callable[[int], object] | None,
    lifted: Collection[int] = (),
) -> list[Widget]:
    """A card for each strip."""

    def tile(index: int | None) -> Widget:
        if index is None:
            return Widget(size_hint_y=None, height=theme.TOUCH)
        site = panel.sites[index]
        state = _("SKIPPED") if not site.tested else _("LIFTED") if index in lifted else ""
        return Tile(
            f"{words.numbered(panel, index, kind)}\n{state}".strip(),
            tapped and partial(tapped, index),
            bool(state),
        )

    cards = []
    for strip in panel.strips:
        own = {(s.row, s.column): index for index, s in enumerate(panel.sites) if s.strip == strip}
        rows, columns = (range(1, max(at) + 1) for at in zip(*own, strict=True))
        if len(columns) <= _MOST_ACROSS:
            grid = rows_of(len(columns), [tile(own.get((r, c))) for r in rows for c in columns], dp(4))
        else:
            grid = Column(*(_row(row, [tile(own.get((row, c))) for c in columns]) for row in rows))
        top, bottom = (_("Head, as seen on the back"), _("Waist")) if on_back else (_("Elbow"), _("Wrist"))
        title = Text(_("Strip {n}").format(n=strip), bold=True)
        cards.append(Card(title, small(top, halign="center"), grid, small(bottom, halign="center")))
    return cards


def _row(row: int, tiles: list[Widget]) -> Column:
    return Column(small(_("Row {n}, from the left").format(n=row)), rows_of(_MOST_ACROSS, tiles, dp(4)))
