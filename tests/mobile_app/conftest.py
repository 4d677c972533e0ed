"""The real app in a real window. If none can be opened, these tests fail: they never skip."""

import shutil
from datetime import date

import pytest

from mobile_app.tools.tour import open_hidden_window

open_hidden_window((800, 480))

from edge.records.store import Store, create_store  # noqa: E402
from mobile_app.platform.desktop import Desktop  # noqa: E402
from mobile_app.tools import visit  # noqa: E402
from mobile_app.tools.robot import Robot  # noqa: E402


class Nurse(Robot):
    """At a desktop whose camera is fed from files."""

    def __init__(self, device, **options):
        super().__init__(device, draws=False, **options)

    @property
    def test(self):
        """As it is on the disk."""
        return self.app.clinic.store.test(self.app.screen.case.test.id)

    def site(self, allergen):
        return next(site for site in self.test.reading.sites if site.allergen == allergen)

    def unlock(self, secret=visit.PASSPHRASE):
        self.type("Passphrase or recovery code", secret)
        self.tap("Unlock")

    def prick(self, panel="common-foods", minutes=15):
        self.tap("New prick test", "Example Patient", panel, "Medicines", "None of these", "Start left arm")
        self.wait(minutes=minutes)

    def photograph(self, path, button="Take photo"):
        visit.show_camera(self, path)
        self.tap(button)
        self.until(lambda: not self.sees("Starting the camera"))
        self.live = self.texts()
        visit.shoot(self)

    def keys(self, text):
        self.tap(*text)

    def choose_file(self, button, path):
        self.app.device.places = lambda: [path.parent]
        self.tap(button, path.name)

    def killed(self, copy, make=Desktop):
        """A new app on the files as they are now, so that nothing done on closing can help."""
        shutil.copytree(self.app.device.records, copy)
        self.close()
        self.__init__(make(copy), at=self.at)


@pytest.fixture
def start(caplog):
    """Starts the app on a device whose store has one patient, and unlocks it."""
    started = []

    def start(device):
        create_store(device.records, visit.PASSPHRASE, cost=4)
        with Store(device.records, visit.PASSPHRASE) as store:
            store.add_patient("Example Patient", date(2014, 2, 3), "0012345")
        started.append(nurse := Nurse(device))
        nurse.unlock()
        return nurse

    yield start
    for nurse in started:
        nurse.close()
    assert not [record.getMessage() for record in caplog.get_records("call") if record.name == "skinread"]


@pytest.fixture
def nurse(start, tmp_path):
    return start(Desktop(tmp_path / "records"))
