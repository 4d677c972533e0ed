"""Android, through the few static methods of android/java/org/skinread/Bridge.java."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from android import activity, permissions
from jnius import JavaException, autoclass
from PIL import Image

from edge.arrays import Array
from edge.errors import SkinreadError
from edge.records.private import write_private
from mobile_app.i18n import _
from mobile_app.platform import PHOTO_SUFFIXES, Action, Device, Picked, Place
from mobile_app.widgets.taps import soon

_RESULT_OK = -1
_NOTIFICATIONS = "android.permission.POST_NOTIFICATIONS"
_ASKS_FOR_NOTIFICATIONS = 33  # the first API level that does


@contextmanager
def _refusing(code: str, message: str) -> Iterator[None]:
    try:
        yield
    except JavaException as error:
        raise SkinreadError(code, message) from error


class Android(Device):
    def __init__(self) -> None:
        # Only the main thread can find the app's own classes.
        self.bridge, self.alarm = autoclass("org.skinread.Bridge"), autoclass("org.skinread.Alarm")
        self.level: int = autoclass("android.os.Build$VERSION").SDK_INT
        kept, cache = Path(self.bridge.keptFolder()), Path(self.bridge.cacheFolder())
        self.records, self.folder = kept / "records", kept / "app"
        self.inbox, self.outbox, self.scratch = cache / "inbox", cache / "outbox", cache / "scratch"
        self.shoot, self.share = self._shoot, self._share
        self.requests = count(1)
        self.waiting: dict[int, Callable[[str | None], object]] = {}
        self.bridge.hideFromScreenshots()
        activity.bind(on_activity_result=self._on_result)

    def language(self) -> str:
        return str(self.bridge.language())

    def _request(self, done: Callable[[str | None], object]) -> int:
        self.waiting[request := next(self.requests)] = done
        return request

    def _on_result(self, request: int, result: int, intent: Any) -> None:
        if done := self.waiting.pop(request, None):
            soon(partial(done, intent.getDataString() if intent and result == _RESULT_OK else None))

    def _shoot(self, target: Path, done: Action) -> None:
        """Whatever the result's code, the file says whether a photo was taken."""
        with _refusing("no-camera", _("No camera app opened. Check its permission, or choose a photo.")):
            self.bridge.takePhoto(str(target), self._request(lambda address: done()))

    def pick(self, title: str, suffixes: Sequence[str], done: Callable[[Picked], object]) -> None:
        is_photo = suffixes == PHOTO_SUFFIXES
        request = self._request(lambda address: address and done(partial(self._copied, address, is_photo)))
        with _refusing("no-picker", _("This device has no file picker.")):
            self.bridge.pickFile("image/*" if is_photo else "*/*", request)

    @contextmanager
    def _copied(self, address: str, is_photo: bool) -> Iterator[Path]:
        with TemporaryDirectory(dir=self.scratch) as folder:
            with _refusing("not-opened", _("That file can't be opened. Copy it to this device first.")):
                name = "photo" if is_photo else Path(self.bridge.nameOf(address)).name
                self.bridge.copyIn(address, str(path := Path(folder, name)))
            if is_photo:
                self.prepare_photo(path)
            yield path

    def prepare_photo(self, path: Path) -> None:
        with _refusing("not-a-photo", _("That file is no photo that this device can open.")):
            self.bridge.makePlainJpeg(str(path))

    def choose_place(self, title: str, done: Callable[[Place], object]) -> None:
        self._pick_folder(lambda address: done(self._place(address)))

    def backup_place(self, title: str, done: Callable[[Place], object]) -> None:
        def keep(address: str) -> None:
            with _refusing("not-saved", _("That folder can't be written. Choose another.")):
                self.bridge.keepFolder(address)
            done(self._place(address))

        if address := self.bridge.keptPlace():
            done(self._place(address))
        else:
            self._pick_folder(keep)

    def _pick_folder(self, done: Callable[[str], object]) -> None:
        with _refusing("no-picker", _("This device has no file picker.")):
            self.bridge.pickFolder(self._request(lambda address: address and done(address)))

    def _place(self, address: str) -> Place:
        def deliver(path: Path) -> None:
            try:
                with _refusing("not-saved", _("The file wasn't saved. Check the drive and its free space.")):
                    self.bridge.copyOut(str(path), address)
            finally:
                path.unlink()

        return Place(self.bridge.folderName(address), self.scratch, deliver)

    def _share(self, name: str, content: bytes) -> None:
        shutil.rmtree(self.outbox, ignore_errors=True)
        write_private(self.outbox, {name: content})
        with _refusing("not-shared", _("No app can take this file. Save it instead.")):
            self.bridge.share(str(self.outbox / name))

    def pdf_pages(self, pdf: bytes, width_px: int) -> list[Array]:
        with TemporaryDirectory(dir=self.scratch) as folder:
            write_private(Path(folder), {"report.pdf": pdf})
            pages = self.bridge.renderPdf(str(Path(folder, "report.pdf")), width_px, folder)
            return [np.array(Image.open(Path(folder, f"{n}.png")).convert("RGB")) for n in range(pages)]

    def set_alarms(self, times: Sequence[datetime]) -> None:
        moments = ",".join(str(int(1000 * at.timestamp())) for at in times)
        self.alarm.replaceAll(moments, _("Time to read a prick test"), _("Timers"))

    def allow_alarms(self, refused: Action) -> None:
        def check(*args: object) -> None:
            if not self.alarm.willSound():
                soon(refused)

        if self.level >= _ASKS_FOR_NOTIFICATIONS and not permissions.check_permission(_NOTIFICATIONS):
            permissions.request_permissions([_NOTIFICATIONS], check)
        else:
            check()

    def silence(self) -> None:
        self.alarm.silence()

    def tidy(self) -> None:
        for folder in (self.outbox, self.scratch):
            shutil.rmtree(folder, ignore_errors=True)
        self.scratch.mkdir(0o700, parents=True, exist_ok=True)

    def leave(self) -> None:
        self.bridge.leave()
