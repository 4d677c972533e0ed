"""Viewing and saving a file that the app has made."""

import csv
import io
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from kivy.uix.widget import Widget

from edge.imaging.photo import Photo
from mobile_app import theme
from mobile_app.clinic import Case
from mobile_app.i18n import _
from mobile_app.platform import Place
from mobile_app.screens.screen import CaseScreen, footed
from mobile_app.widgets.basic import Card, Text
from mobile_app.widgets.controls import Button
from mobile_app.widgets.photo_view import PhotoView
from mobile_app.widgets.sheet import tell

if TYPE_CHECKING:
    from mobile_app.app import SkinreadApp

_PAGE_PX, _PAGE_LINES, _LINE_LETTERS = 1600, 40, 300


def save_file(app: "SkinreadApp", name: str, content: Callable[[], bytes]) -> None:
    def write(place: Place) -> None:
        said = _("The file is in {place}. It is not encrypted.").format(place=place.name)
        app.work(_("Saving…"), lambda: place.put(name, content()), lambda nothing: tell(_("Saved"), said))

    app.device.choose_place(_("Save in which folder?"), app.while_unlocked(write))


def pages_of(app: "SkinreadApp", name: str, content: bytes) -> list[Photo | list[str]]:
    """Slow."""
    if name.endswith(".pdf"):
        return [Photo(rgb, (rgb.shape[1], rgb.shape[0])) for rgb in app.device.pdf_pages(content, _PAGE_PX)]
    text = content.decode("utf-8-sig")
    if name.endswith(".csv"):  # a row is far wider than a screen, so each has a page
        rows = csv.DictReader(io.StringIO(text, newline=""))
        return [[f"{column}:  {value}" for column, value in row.items() if value] for row in rows]
    text = json.dumps(json.loads(text), indent=1, ensure_ascii=False)
    lines = [line[:_LINE_LETTERS] + "…" * (len(line) > _LINE_LETTERS) for line in text.splitlines()]
    return [lines[at : at + _PAGE_LINES] for at in range(0, len(lines), _PAGE_LINES)]


class Viewer(CaseScreen[Any]):
    def __init__(
        self, app: "SkinreadApp", case: Case[Any], name: str, pages: list[Photo | list[str]]
    ) -> None:
        super().__init__(app, case)
        self.name, self.pages, self.at = name, pages, 0

    def step(self) -> str:
        return _("{name}, page {n} of {pages}").format(name=self.name, n=self.at + 1, pages=len(self.pages))

    def body(self) -> Widget:
        page = self.pages[self.at]
        turns = [
            Button(_("Previous"), (lambda: self.turn(-1)) if self.at else None),
            Button(_("Next"), (lambda: self.turn(1)) if self.at + 1 < len(self.pages) else None),
        ]
        if isinstance(page, Photo):
            content = PhotoView()
            content.show(page)
            width_px = page.size_px[0]
            width, height = self.app.shell.stage.size  # as wide as the screen, from the top
            height_px = min(page.size_px[1], width_px * height / (width - theme.TOUCH - theme.GAP))
            content.look_at((width_px / 2, height_px / 2), (width_px, height_px))
        else:
            lines = Card(*(Text(line, theme.SMALL) for line in page))
            content = self.scroll(lines, key=self.at, width=theme.PAGE_WIDTH)
        return footed(content, turns if len(self.pages) > 1 else ())

    def turn(self, by: int) -> None:
        self.at += by
        self.app.refresh()
