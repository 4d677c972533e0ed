"""What differs between a desktop, a Raspberry Pi and Android, behind `Device`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Protocol

from edge.arrays import Array
from edge.records.private import write_private

Action = Callable[[], object]
Picked = Callable[
    [], AbstractContextManager[Path]
]  # may copy the file, so open it off the interface's thread
PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".heic", ".heif", ".webp", ".tif", ".tiff")


class Camera(Protocol):
    """Used from one thread, which it may block."""

    def frame(self) -> Array:
        """The next RGB picture for the preview."""

    def still(self) -> bytes:
        """A photo file at full resolution."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Place:
    """A folder to write in. Where it only stands in for the real place, `deliver` moves a file on."""

    name: str
    folder: Path
    deliver: Callable[[Path], object] | None = None

    def put(self, name: str, content: bytes) -> None:
        names = (f"{Path(name).stem}-{n}{Path(name).suffix}" if n > 1 else name for n in count(1))
        free = next(one for one in names if not (self.folder / one).exists())
        write_private(self.folder, {free: content})
        if self.deliver:
            self.deliver(self.folder / free)


class Device(ABC):
    """A callback runs on the interface's thread, and not at all if the person cancels."""

    records: Path
    folder: Path  # the app's own files, none of which tells of a patient
    inbox: Path  # where another app's camera leaves a photo, until it is in the store
    screen_keyboard = False  # the app must draw its own
    open_camera: Callable[[], Camera] | None = None  # with a preview
    shoot: Callable[[Path, Action], None] | None = None  # through another app, into a file
    share: Callable[[str, bytes], None] | None = None

    @abstractmethod
    def pick(self, title: str, suffixes: Sequence[str], done: Callable[[Picked], object]) -> None: ...

    @abstractmethod
    def choose_place(self, title: str, done: Callable[[Place], object]) -> None: ...

    @abstractmethod
    def backup_place(self, title: str, done: Callable[[Place], object]) -> None:
        """Asks only if it can't tell which drive is meant."""

    @abstractmethod
    def pdf_pages(self, pdf: bytes, width_px: int) -> list[Array]: ...

    def prepare_photo(self, path: Path) -> None:  # noqa: B027
        """Rewrites the app's own copy of a photo, if it is of a kind that only the system can decode."""

    def set_alarms(self, times: Sequence[datetime]) -> None:  # noqa: B027
        """For a system that stops the app when the screen is locked. The times replace the earlier ones."""

    def allow_alarms(self, refused: Action) -> None:  # noqa: B027
        """Asks for any permission that `set_alarms` needs."""

    def silence(self) -> None:  # noqa: B027
        """Stops the system's alarm."""

    def tidy(self) -> None:  # noqa: B027
        """Deletes any copies made for other apps."""

    def leave(self) -> None:  # noqa: B027
        """The system's back key was pressed on the first screen."""
