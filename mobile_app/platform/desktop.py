"""Linux, macOS and Windows: a webcam, and the app's own file chooser."""

import ctypes
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from functools import partial
from pathlib import Path
from string import ascii_uppercase

import numpy as np

from edge.arrays import Array
from mobile_app.platform import Camera, Device, Picked, Place
from mobile_app.platform.cameras import FileCamera, Webcam, last_photo
from mobile_app.widgets.chooser import Chooser

_REMOVABLE = 2  # of GetDriveTypeW


class Desktop(Device):
    def __init__(self, records: Path, camera: str | None = None, screen_keyboard: bool = False) -> None:
        self.screen_keyboard = screen_keyboard
        self.records, self.folder, self.inbox = records, records / "app", records / "app" / "inbox"
        self.camera, self.open_camera = camera, self._open_camera

    def _open_camera(self) -> Camera:
        if self.camera and not self.camera.isdecimal():
            return FileCamera(partial(last_photo, Path(self.camera)))
        return Webcam(int(self.camera or 0))

    def drives(self) -> list[Path]:
        """USB drives and cards that are mounted, and can be written."""
        if sys.platform == "win32":
            roots = [f"{letter}:\\" for letter in ascii_uppercase]
            found = [Path(r) for r in roots if ctypes.windll.kernel32.GetDriveTypeW(r) == _REMOVABLE]
        else:
            patterns = ("media/*", "media/*/*", "run/media/*/*", "Volumes/*")
            found = [path for one in patterns for path in Path("/").glob(one) if os.path.ismount(path)]
        return sorted(path for path in found if os.access(path, os.W_OK))

    def places(self) -> list[Path]:
        return [Path.home(), *self.drives()]

    def pick(self, title: str, suffixes: Sequence[str], done: Callable[[Picked], object]) -> None:
        Chooser(title, self.places(), suffixes, lambda path: done(lambda: nullcontext(path)))

    def choose_place(self, title: str, done: Callable[[Place], object]) -> None:
        Chooser(title, self.places(), (), lambda folder: done(Place(str(folder), folder)))

    def backup_place(self, title: str, done: Callable[[Place], object]) -> None:
        if len(drives := self.drives()) == 1:
            done(Place(str(drives[0]), drives[0]))
        else:
            self.choose_place(title, done)

    def pdf_pages(self, pdf: bytes, width_px: int) -> list[Array]:
        import pypdfium2

        with closing(pypdfium2.PdfDocument(pdf)) as document:
            pages = (page.render(width_px / page.get_width()).to_pil() for page in document)
            return [np.array(page.convert("RGB")) for page in pages]
