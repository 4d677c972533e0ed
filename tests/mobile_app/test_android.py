import inspect
import os
import re
import runpy
import subprocess
import sys
from datetime import timedelta
from importlib.metadata import distribution
from pathlib import Path
from xml.etree import ElementTree

import pytest
from openpyxl import Workbook

from edge.practice import PHOTO
from mobile_app.tools import stage, visit
from tests.mobile_app import stand_in

# What python-for-android itself provides, and what pip calls a package that it names otherwise.
PROVIDED, ON_PYPI = {"python3", "sqlite3", "pyjnius", "android"}, {"opencv": "opencv-python-headless"}


@pytest.fixture
def phone(start, tmp_path):
    bridge, alarm = stand_in.install(tmp_path / "phone")
    from mobile_app.platform.android import Android

    nurse = start(Android())
    nurse.bridge, nurse.alarm, nurse.again = bridge, alarm, Android
    yield nurse
    del sys.modules["jnius"], sys.modules["android"]


def files_in(folder):
    return [path for path in Path(folder).rglob("*") if path.is_file()]


def test_the_app_runs_from_the_staged_files_with_only_the_listed_packages(tmp_path):
    stage.stage(staged := tmp_path / "apk")
    (packages := tmp_path / "packages").mkdir()
    for name in set(stage.spec_list("requirements")) - PROVIDED:
        installed = distribution(ON_PYPI.get(name, name))
        for top in {file.parts[0] for file in installed.files} - {"..", "__pycache__"}:
            (packages / top).symlink_to(installed.locate_file(top))
    (tmp_path / "panel.csv").write_text("allergen;row;column\nœuf de poule, blanc séché;1;1\n", "utf-16")
    book = Workbook()
    book.active.append(["allergen", "row", "column"])
    book.active.append(["cat", 1, 1])
    book.save(tmp_path / "panel.xlsx")
    models = {path.name for path in files_in(staged / "edge" / "models")}
    assert models == {"manifest.json", "float16.tflite", "single-float32.npz", "change-float32.npz"}

    script = Path(__file__).with_name("run_staged.py")
    command = [sys.executable, "-I", "-S", "-Xutf8", script, staged, packages, tmp_path]
    ran = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert ran.returncode == 0 and " at " not in ran.stderr, ran.stderr
    assert ran.stdout.splitlines() == ["opencv positive numpy", "œuf de poule, blanc séché", "cat"]
    assert not files_in(tmp_path / "cache")


def test_a_photo_taken_while_android_ended_the_app_is_kept(phone):
    phone.prick(minutes=0)
    phone.bridge.photo, phone.bridge.returns = PHOTO.read_bytes(), False
    phone.tap("Take photo", "Take photo")
    (left,) = files_in(phone.bridge.cacheFolder())
    os.utime(left, (phone.at.timestamp(),) * 2)
    phone.close()
    phone.__init__(phone.again(), at=phone.at + timedelta(minutes=16))
    phone.unlock()
    assert phone.sees("10 sites read") and phone.sees("Example Patient") and phone.sees("too early")
    assert not files_in(phone.bridge.cacheFolder())


def test_a_photo_left_for_another_test_is_not_taken_for_the_new_one(phone):
    phone.prick(minutes=0)
    phone.bridge.photo, phone.bridge.returns = PHOTO.read_bytes(), False
    phone.tap("Take photo", "Take photo", "←", "←")
    phone.bridge.photo, phone.bridge.returns = b"", True
    phone.prick(minutes=0)
    second = phone.test.id
    phone.tap("Take photo", "Take photo")
    assert phone.test.id == second and not phone.test.captures


def test_a_backup_picked_after_the_lock_is_not_offered_for_restoring(phone, tmp_path):
    phone.bridge.returns = False
    phone.tap("Settings", "Restore a backup")
    phone.at += timedelta(minutes=6)
    phone.settle()
    phone.bridge.returns = True
    phone.bridge._reply(*phone.app.device.waiting, tmp_path / "backup")
    phone.settle()
    assert phone.sees("Locked")


def test_a_cancelled_refused_or_damaged_photo_changes_nothing(phone):
    phone.prick()
    phone.tap("Take photo", "Take photo")
    assert phone.sees("No camera app opened")
    phone.bridge.photo = b""
    phone.tap("OK", "Take photo", "Choose a photo")
    assert phone.sees("Blot the drops")
    phone.bridge.photo = b"no photo"
    phone.tap("Take photo")
    assert phone.sees("no photo that this device can open")
    assert not phone.test.captures and not files_in(phone.bridge.cacheFolder())


def test_the_system_gets_each_alarm_and_a_refused_permission_is_told(phone):
    phone.alarm.allowed = False
    phone.prick(minutes=0)
    assert phone.sees("can sound only while this app is on the screen")
    assert int(phone.alarm.moments) == 1000 * (phone.test.timers[0].started.timestamp() + 15 * 60)
    phone.tap("OK", "Type sizes", "Type 10", "6", "Save", "Cancel", "The rest are flat", "All are flat")
    assert phone.alarm.moments == ""

    visit.sign(phone)
    phone.tap("Share")
    assert phone.bridge.shared.read_bytes().startswith(b"%PDF")
    phone.tap("Done", "Lock")
    assert not files_in(phone.bridge.cacheFolder())


def test_a_backup_counts_only_once_it_is_on_the_drive(phone, tmp_path):
    phone.bridge.answer = drive = tmp_path / "usb"
    phone.tap("Back up now")
    assert phone.sees("wasn't saved") and phone.app.clinic.store.backup_age() is None
    drive.mkdir()
    phone.bridge.answer = None
    phone.tap("OK", "Back up now", "OK")
    assert phone.sees("under a day ago") and len(files_in(drive)) == 1
    assert not files_in(phone.bridge.cacheFolder())


@pytest.mark.parametrize("stood_in", [stand_in.Bridge, stand_in.Alarm])
def test_the_stand_in_has_the_methods_of_the_java_class(stood_in):
    java = (stage.APP / "android/java/org/skinread" / f"{stood_in.__name__}.java").read_text()
    declared = {
        name: [part.split()[-1] for part in parameters.split(",") if part]
        for name, parameters in re.findall(r"public static \w+ (\w+)\((.*?)\)", java)
    }
    methods = {name: one for name, one in vars(stood_in).items() if callable(one) and name[0] != "_"}
    assert {name: list(inspect.signature(one).parameters)[1:] for name, one in methods.items()} == declared


def test_the_manifest_has_no_network_or_backup_and_exports_nothing_new(tmp_path, monkeypatch):
    assert not any("INTERNET" in name for name in stage.spec_list("android.permissions"))
    assert stage.spec_list("android.allow_backup") == ["False"]
    assert stage.spec_list("version") == [distribution("skinread").version]
    monkeypatch.chdir(tmp_path)
    (manifest := Path("src/main/AndroidManifest.xml")).parent.mkdir(parents=True)
    manifest.write_text('<manifest xmlns:android="a"><application></application></manifest>')
    runpy.run_path(stage.APP / stage.spec_list("p4a.hook")[0])["before_apk_assemble"](None)
    added = {part.tag: part.get("{a}exported") for part in ElementTree.parse(manifest).find("application")}
    assert added == {"provider": "false", "receiver": "false"}
