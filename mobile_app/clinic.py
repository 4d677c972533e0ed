"""An unlocked store, with its readers and the test that is open."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, Generic

from edge.errors import SkinreadError
from edge.imaging.photo import Photo, load_photo
from edge.patch import model as patch_model
from edge.patch.reader import PatchReader
from edge.prick import reader as prick_reader
from edge.records import patch, prick, timers
from edge.records.panels import Kind
from edge.records.patient import Patient, one_line
from edge.records.photos import NewPhoto
from edge.records.record import AnyTest, PrickTest, SkinTest
from edge.records.settings import Settings
from edge.records.store import Store
from mobile_app.alarms import Alarm, Alarms

_prick_reader, _patch_reader = lru_cache(1)(prick_reader.PrickReader), lru_cache(1)(PatchReader)


class Clinic:
    """The readers are for the worker's thread alone."""

    def __init__(self, store: Store, alarms: Alarms, real_now: Callable[[], datetime]) -> None:
        self.store, self.alarms, self.real_now = store, alarms, real_now
        self.skipped = timedelta()  # practice can jump ahead
        self.settings = store.settings()
        store.now = self.now

    def now(self) -> datetime:
        return self.real_now() + self.skipped

    def skip_to(self, moment: datetime) -> None:
        assert self.store.practice
        self.skipped += max(timedelta(), moment - self.now())
        self.set_all_alarms()

    def save_settings(self, settings: Settings) -> None:
        self.store.save_settings(settings)
        self.settings = settings

    def change_settings(self, **changes: Any) -> None:
        self.save_settings(replace(self.settings, **changes))

    def add_signer(self, name: str) -> str:
        name = one_line(name, "the name of the person who signs")
        self.change_settings(staff=tuple(dict.fromkeys((*self.settings.staff, name))))
        return name

    def prick_reader(self) -> prick_reader.PrickReader:
        return _prick_reader(self.settings.prick_model or prick_reader.DEFAULT_MODEL)

    def patch_reader(self) -> PatchReader:
        return _patch_reader(self.settings.patch_model or patch_model.DEFAULT_MODEL)

    def countdowns(self, test: SkinTest) -> list[timers.Countdown]:
        """Of the arms that have still to be read. A clock that is behind has none, and Today says so."""
        if not isinstance(test, PrickTest):
            return []
        try:
            return [one for one in timers.countdowns(test, self.now()) if timers.is_awaited(test, one.timer)]
        except SkinreadError:
            return []

    def set_alarms(self, test: SkinTest) -> None:
        wanted = [
            Alarm(one.due - self.skipped, test.id, one.timer.side, self.store.practice)
            for one in self.countdowns(test)
        ]
        self.alarms.set(test.id, wanted, self.real_now())

    def set_all_alarms(self) -> None:
        for test in self.store.active():
            self.set_alarms(test)

    def open(self, test: AnyTest) -> "Case[AnyTest]":
        return Case(self, self.store.patient(test.patient), test)


@dataclass
class Case(Generic[AnyTest]):
    """An open test. `test` is always what is on the disk."""

    clinic: Clinic
    patient: Patient
    test: AnyTest
    images: dict[str, Photo] = field(default_factory=dict)  # by capture id

    @property
    def kind(self) -> Kind:
        return "prick" if isinstance(self.test, PrickTest) else "patch"

    def save(self, test: AnyTest, *photos: NewPhoto) -> None:
        self.test = self.clinic.store.save(test, *photos)

    def with_reading(self, test: Any) -> Any:
        """Slow. The test once its photos are read, not yet saved."""
        photos = self.clinic.store.photos(test)
        if isinstance(test, PrickTest):
            return prick.read(test, self.clinic.prick_reader(), photos)
        return patch.read(test, self.clinic.patch_reader(), photos)

    @property
    def is_decoded(self) -> bool:
        return all(capture.id in self.images for capture in self.test.captures)

    def decode(self) -> None:
        """Slow."""
        if not self.is_decoded:
            files = zip(self.test.captures, self.clinic.store.photos(self.test), strict=True)
            self.images = {one.id: self.images.get(one.id) or load_photo(file) for one, file in files}

    def image(self, name: str | None) -> Photo | None:
        return next((self.images.get(one.id) for one in self.test.captures if one.name == name), None)
