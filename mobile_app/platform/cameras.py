"""A USB or built-in camera, and a stand-in that shows files."""

import time
from collections.abc import Callable
from pathlib import Path

import cv2

from edge.arrays import Array
from edge.errors import SkinreadError
from edge.imaging.photo import load_photo
from edge.records.photos import sharpest_jpeg
from mobile_app.i18n import _
from mobile_app.platform import PHOTO_SUFFIXES

PREVIEW_PX = 960
_BURST = 6


def no_camera() -> SkinreadError:
    return SkinreadError(
        "no-camera", _("The camera doesn't answer. Check its cable and permission, or choose a photo.")
    )


class Webcam:
    """It runs at its largest size throughout, since changing size makes it focus again."""

    def __init__(self, source: int | str) -> None:
        self.capture = cv2.VideoCapture(source)
        if not self.capture.isOpened():
            raise no_camera()
        self.capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))  # USB 2 is too slow for raw
        self.capture.set(cv2.CAP_PROP_FRAME_WIDTH, 4096)  # the driver takes the nearest size that it has
        self.capture.set(cv2.CAP_PROP_FRAME_HEIGHT, 3072)
        self.capture.set(cv2.CAP_PROP_BUFFERSIZE, 1)

    def _read(self) -> Array:
        read, bgr = self.capture.read()
        if not read:
            raise no_camera()
        return cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)

    def frame(self) -> Array:
        rgb = self._read()
        shrink = 1 / max(1, max(rgb.shape) // PREVIEW_PX)
        return cv2.resize(rgb, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)

    def still(self) -> bytes:
        return sharpest_jpeg(self._read() for _ in range(_BURST))

    def close(self) -> None:
        self.capture.release()


class FileCamera:
    """Shows whichever file `current` names."""

    def __init__(self, current: Callable[[], Path]) -> None:
        self.current = current
        self.shown: tuple[Path, Array] | None = None

    def frame(self) -> Array:
        if self.shown and self.shown[0] == self.current():
            time.sleep(0.1)
        else:
            self.shown = (path := self.current()), load_photo(path, PREVIEW_PX).rgb
        return self.shown[1]

    def still(self) -> bytes:
        return self.current().read_bytes()

    def close(self) -> None:
        self.shown = None


def last_photo(folder: Path) -> Path:
    """By name."""
    photos = [path for path in folder.glob("*") if path.suffix.lower() in PHOTO_SUFFIXES]
    if not photos:
        raise no_camera()
    return max(photos)
