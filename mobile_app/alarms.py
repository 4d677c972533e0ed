"""When each arm is due. It has no names, so it can lie outside the store and sound while that is locked."""

import json
import wave
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from mobile_app.platform import Device

_FORGOTTEN = timedelta(hours=1)
_RATE = 22050


@dataclass(frozen=True)
class Alarm:
    due: datetime
    test: str
    side: str
    practice: bool = False


class Alarms:
    def __init__(self, device: Device, now: datetime) -> None:
        self.device, self.file = device, device.folder / "alarms.json"
        self.all: list[Alarm] = []
        with suppress(
            OSError, ValueError, TypeError
        ):  # the store has the timers, and unlocking sets these again
            kept = [
                Alarm(datetime.fromisoformat(due), *rest) for due, *rest in json.loads(self.file.read_bytes())
            ]
            self.all = [alarm for alarm in kept if now - alarm.due < _FORGOTTEN]
        self.device.set_alarms([alarm.due for alarm in self.all if alarm.due > now])

    def set(self, test: str, wanted: Iterable[Alarm], now: datetime) -> None:
        """One that has been silenced stays so."""
        own = [alarm for alarm in wanted if alarm.due > now or alarm in self.all]
        self._keep([*own, *(alarm for alarm in self.all if alarm.test != test)], now)

    def ringing(self, now: datetime) -> list[Alarm]:
        return [alarm for alarm in self.all if alarm.due <= now]

    def silence(self, now: datetime) -> None:
        self._keep([alarm for alarm in self.all if alarm.due > now], now)

    def drop_practice(self, now: datetime) -> None:
        self._keep([alarm for alarm in self.all if not alarm.practice], now)

    def _keep(self, alarms: list[Alarm], now: datetime) -> None:
        if set(alarms) == set(self.all):
            return
        self.all = sorted(alarms, key=lambda alarm: alarm.due)
        self.device.set_alarms([alarm.due for alarm in self.all if alarm.due > now])
        if not self.ringing(now):
            self.device.silence()
        with suppress(OSError):
            self.file.write_text(
                json.dumps([[a.due.isoformat(), a.test, a.side] for a in self.all if not a.practice])
            )


class Chime:
    def __init__(self, folder: Path) -> None:
        self.file = folder / "chime.wav"
        self.sound: Any = None

    def play(self) -> None:
        if self.sound is None:
            from kivy.core.audio import SoundLoader

            self._write()
            self.sound = SoundLoader.load(str(self.file))
        if self.sound is not None and self.sound.state != "play":
            self.sound.play()

    def _write(self) -> None:
        """Three rising notes, and a pause."""
        seconds = np.arange(_RATE // 3) / _RATE
        notes = [
            np.sin(2 * np.pi * hertz * seconds) * np.exp(-9 * seconds) for hertz in (784, 988, 1319, *[0] * 6)
        ]
        with wave.open(str(self.file), "wb") as file:
            file.setparams((1, 2, _RATE, 0, "NONE", ""))
            file.writeframes((np.concatenate(notes) * 28000).astype("<i2").tobytes())
