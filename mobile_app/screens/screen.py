"""What every screen has, and the few ways in which one is laid out."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Generic

from kivy.metrics import dp
from kivy.uix.widget import Widget

from edge.records.record import AnyTest
from mobile_app import theme, words
from mobile_app.clinic import Case, Clinic
from mobile_app.i18n import _
from mobile_app.platform import Action
from mobile_app.theme import GAP, PAD
from mobile_app.widgets.basic import Child, Column, Row, Scroll, keep_centred, paint

if TYPE_CHECKING:
    from mobile_app.app import SkinreadApp


class Screen:
    """`body` builds the screen afresh from the record, so it can't show anything that wasn't saved."""

    stays_behind_tests = False

    def __init__(self, app: "SkinreadApp") -> None:
        self.app = app
        self._scrolls: dict[object, Scroll] = {}
        self._kept: dict[object, tuple[object, Widget]] = {}

    @property
    def clinic(self) -> Clinic:
        assert self.app.clinic
        return self.app.clinic

    def title(self) -> str:
        return "skinread"

    def subtitle(self) -> str:
        return ""

    def step(self) -> str:
        return ""

    def bar_buttons(self) -> Sequence[Child]:
        return ()

    def body(self) -> Widget:
        raise NotImplementedError

    def enter(self) -> None:
        """The screen has come to the front."""

    def leave(self) -> None:
        """It is no longer in front. This may be called twice."""

    def tick(self) -> None:
        """Twice a second."""

    def back(self) -> None:
        self.app.pop()

    def scroll(self, *children: Child, key: object = None, width: float = theme.FORM_WIDTH) -> Scroll:
        """It keeps its place when the screen is built again."""
        if key not in self._scrolls:
            self._scrolls[key] = Scroll()
        scroll = self._scrolls[key]
        scroll.most_width = width
        scroll.column.hold(*children)
        return scroll

    def kept(self, place: object, build: Callable[..., Widget], *shown: object) -> Widget:
        """`build(*shown)`, made again only when those change, since a long list is slow to make."""
        if place not in self._kept or self._kept[place][0] != shown:
            self._kept[place] = shown, build(*shown)
        return self._kept[place][1]

    def page(self, *children: Child, footer: Sequence[Child] = (), width: float = theme.FORM_WIDTH) -> Widget:
        return footed(self.scroll(*children, width=width), footer)

    def two_columns(
        self, left: Sequence[Child], right: Sequence[Child], footer: Sequence[Child] = ()
    ) -> Widget:
        """Side by side where there is room."""
        if not self.app.wide:
            return self.page(*left, *right, footer=footer)
        columns = (Column(*side, pos_hint={"top": 1}) for side in (left, right))
        return self.page(Row(*columns, spacing=PAD), footer=footer, width=theme.PAGE_WIDTH)

    def beside(self, picture: Widget, panel: Widget, footer: Sequence[Child], share: float = 0.4) -> Widget:
        """A picture with a panel to its right, or on a phone, in the top `share` of the screen."""
        panel = footed(panel, footer)
        if not self.app.wide:
            picture.size_hint, panel.size_hint_y = (1, share), 1 - share
            return Column(picture, panel, fill=True, spacing=0)
        picture.size_hint, panel.size_hint_x, panel.width = (1, 1), None, dp(372)
        return Row(picture, panel, fill=True, spacing=0)


def footed(content: Widget, buttons: Sequence[Child]) -> Column:
    footer = Row(*buttons)
    keep_centred(footer, lambda: theme.FORM_WIDTH, GAP)
    paint(footer, theme.CARD, 0)
    return Column(content, footer if footer.children else None, fill=True, spacing=0)


class CaseScreen(Screen, Generic[AnyTest]):
    """A screen of one test. Its title bar always has the patient's identifiers."""

    def __init__(self, app: "SkinreadApp", case: Case[AnyTest]) -> None:
        super().__init__(app)
        self.case = case

    @property
    def test(self) -> AnyTest:
        return self.case.test

    def title(self) -> str:
        return self.case.patient.name

    def subtitle(self) -> str:
        return words.identifiers(self.case.patient)

    def save(self, test: AnyTest, then: Action | None = None) -> None:
        self.case.save(test)
        self.clinic.set_alarms(self.test)
        (then or self.app.refresh)()

    def saving(self, step: Callable[[AnyTest], AnyTest]) -> Action:
        return lambda: self.save(step(self.test))

    def save_read(self, test: AnyTest, then: Action | None = None) -> None:
        """Read the photos again first, if the change calls for it. If that is refused, nothing changes."""
        if test.stale:
            self.app.work(
                _("Reading…"), lambda: self.case.with_reading(test), lambda new: self.save(new, then)
            )
        else:
            self.save(test, then)

    def decode_photos(self) -> None:
        if not self.case.is_decoded:
            self.app.work(_("Opening…"), self.case.decode, lambda nothing: self.app.refresh())
