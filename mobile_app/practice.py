"""Practice mode: a store of its own that is thrown away, and a camera that shows simulated photos."""

import shutil
from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np

from edge import practice
from edge.imaging.photo import load_photo
from edge.practice import patch
from edge.records.photos import sharpest_jpeg
from edge.records.record import PatchTest, SkinTest
from edge.records.settings import Settings
from edge.records.store import Store, open_practice
from mobile_app.i18n import _
from mobile_app.platform.cameras import FileCamera


def fresh_store(folder: Path, today: date) -> Store:
    erase(folder)
    store = open_practice(folder / "practice")
    store.save_settings(
        Settings(
            _("Practice"), (_("Example Signer"),), tag_checked=True, patch_panels=(patch.practice_panel(),)
        )
    )
    store.add_patient(_("Example Patient"), date(today.year - practice.AGE_MONTHS // 12, 1, 1), "0000001")
    return store


def erase(folder: Path) -> None:
    shutil.rmtree(folder / "practice", ignore_errors=True)


class PracticeCamera(FileCamera):
    def __init__(self, test: SkinTest, now: datetime) -> None:
        path = practice.PHOTO
        if isinstance(test, PatchTest):
            hours = (now - (test.applied or now)) / timedelta(hours=1)
            path = patch.PHOTOS[min(patch.PHOTOS, key=lambda taken: abs(taken - hours))]
        super().__init__(lambda: path)

    def still(self) -> bytes:
        """With one corner a little different each time, since the store refuses a photo that it has seen."""
        rgb = load_photo(self.current(), 1e9).rgb.copy()
        rgb[:32, :32] = np.random.default_rng().integers(0, 256, (4, 4, 3)).repeat(8, 0).repeat(8, 1)
        return sharpest_jpeg([rgb])
