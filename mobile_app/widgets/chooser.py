"""A file chooser for fingers, where the system has none."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from kivy.metrics import dp

from mobile_app.i18n import _, ngettext
from mobile_app.widgets.basic import rows_of, small
from mobile_app.widgets.controls import Button, Item
from mobile_app.widgets.sheet import Sheet

_PAGE = 40


class Chooser(Sheet):
    """Chooses a file with one of the `suffixes`, or without any, a folder."""

    def __init__(
        self, title: str, places: Sequence[Path], suffixes: Sequence[str], chosen: Callable[[Path], object]
    ) -> None:
        super().__init__(title, dp(640))
        self.places, self.suffixes, self.chosen = places, suffixes, chosen
        self.go(places[0])

    def go(self, folder: Path, most: int = _PAGE) -> None:
        paths = [path for path in folder.iterdir() if not path.name.startswith(".")]
        folders = sorted((path for path in paths if path.is_dir()), key=lambda path: path.name.casefold())
        files = [path for path in paths if path.suffix.lower() in self.suffixes and path.is_file()]
        files.sort(key=lambda path: -path.stat().st_mtime)
        entries = [(path, "", self.closing(partial(self.chosen, path))) for path in files]
        entries += [(path, _("Folder"), partial(self.go, path)) for path in folders]
        jumps = [Button(_("Up"), partial(self.go, folder.parent))]
        jumps += [Button(_shown(place.name or place.drive), partial(self.go, place)) for place in self.places]
        more = ngettext("Show {n} more", "Show {n} more", min(_PAGE, len(entries) - most))
        here = Button(_("Use this folder"), self.closing(partial(self.chosen, folder)), "primary")
        self.show(
            rows_of(min(3, len(jumps)), jumps),
            small(_shown(str(folder))),
            *(Item(_shown(path.name), detail, action) for path, detail, action in entries[:most]),
            Button(more, partial(self.go, folder, most + _PAGE)) if len(entries) > most else None,
            None if entries else small(_("Nothing to choose here.")),
            buttons=[self.cancel(), None if self.suffixes else here],
        )
        if most == _PAGE:
            self.scroll.scroll_y = 1


def _shown(name: str) -> str:
    return name.encode(errors="replace").decode()
