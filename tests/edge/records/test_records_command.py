import csv
import io
import json

import pytest

from edge import PatchReader, PrickReader
from edge.practice import PHOTO
from edge.prick.corrections import Correction, redraw, ruler
from edge.records import panels, signing
from edge.records.record import edit
from edge.records.training import export_training
from tests.edge.records.clinic import BORN, NAME, NUMBER, PASSPHRASE, SIGNER
from tests.edge.records.test_corrections import FOODS, oval


@pytest.fixture
def records(skinread, monkeypatch, tmp_path):
    monkeypatch.setenv("SKINREAD_STORE", str(tmp_path / "store"))

    def records(*args, typed=PASSPHRASE + "\n"):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        return skinread("records", *args)

    return records


def test_set_up_and_recovery(records):
    assert records("list").refused("holds no records")
    assert records("init", typed="short\n").refused("too short")
    code = records("init", "--json").objects[0]["recovery_code"]
    assert records("init").refused("already holds")
    assert records("list", typed="").refused("No passphrase")
    assert records("passphrase", typed=f"{code}\nanother long passphrase\n").status == 0
    assert records("list").refused("not the passphrase")
    assert records("list", typed="another long passphrase\r\n").out == "No patients were found.\n"


def test_search_show_export_back_up_and_erase(clinic, records, tmp_path):
    first = clinic.signed(clinic.typed())
    clinic.store.save(clinic.correct(signing.amend(first, "misread"), ruler(1, 4, 3)))
    clinic.strips_off()
    id = clinic.patient.id[:8]
    assert records("search", "example", "2014").out.splitlines()[1].split() == [
        id,
        *NAME.split(),
        str(BORN),
        NUMBER,
        "2",
    ]
    assert records("search", "nobody", "--json").objects == [{"schema": 1, "patients": []}]
    shown = records("show", id).out
    assert all(
        text in shown for text in (NAME, "NOT SIGNED", "amended: misread", "positive", "the chamber lifted")
    )
    assert records("show", first.id, "--json").objects[0]["tests"][0]["version"] == 2
    assert records("show", "%").refused("no such id")

    for _ in range(2):
        assert records("export", id, "--out", tmp_path / "out").status == 0
    exported = [path for path in (tmp_path / "out-2").rglob("*") if path.is_file()]
    assert [path.name for path in exported].count("report.pdf") == 3
    assert [path.parent.name for path in exported if path.name == "patient.pdf"] == [
        f"prick-{first.id[:8]}-v1"
    ]
    assert {path.stat().st_mode & 0o777 for path in exported} == {0o600}
    assert not any(clinic.patient.training_key[:16].encode() in path.read_bytes() for path in exported)
    assert records("training", "--out", tmp_path / "set").refused("nothing to train on")

    backup = records("backup", tmp_path, "--json").objects[0]["backup"]
    assert records("erase", id).refused("--yes") and records("erase", first.id, "--yes").refused(
        "whole patient"
    )
    assert records("erase", id, "--yes").status == 0 and clinic.store.search() == []
    assert records("restore", backup).refused("already holds") and records("restore", PHOTO).refused(
        "not a skinread"
    )
    assert records("restore", backup, "--replace").status == 0
    assert records("check", "--json").objects[0]["tests"] == 2


def test_a_correction_goes_round_to_a_new_model(clinic, records, shoot_strip, reader, skinread, tmp_path):
    panel, tests = panels.put_site(FOODS, f"{NAME}'s soup", 2, 1), []
    for seed, patient in enumerate((clinic.patient, clinic.store.add_patient("Other Example", BORN))):
        arm = shoot_strip({1: 7, 3: 6, 4: 9, 7: 5}, seed=seed)
        test = clinic.photographed(
            edit(clinic.pricked(panel, patient), note="a private note"), arm.path, reader
        )
        corrections = redraw(3, 0, oval(arm, 3, 10, 8)), ruler(2, 6, 5), Correction("contaminated", (6,))
        tests.append(clinic.signed(clinic.correct(test, *corrections)))
    clinic.store.save(clinic.correct(signing.amend(tests[0], "not signed yet"), ruler(3, 1, 1)))
    clinic.photographed(clinic.pricked(), PHOTO, reader)
    for name in ("set", "again"):
        assert records("training", "--out", tmp_path / name, "--json").objects[0]["wheal_photos"] == 2

    folder = tmp_path / "set" / "wheal"
    assert (folder / "index.csv").read_bytes() == (tmp_path / "again" / "wheal" / "index.csv").read_bytes()
    private = (
        NAME,
        NUMBER,
        SIGNER,
        "private note",
        "2026-",
        "2014-",
        clinic.patient.id[:12],
        tests[0].id[:12],
    )
    assert not [
        text
        for path in folder.iterdir()
        for text in private
        if text.encode() in path.name.encode() + path.read_bytes()
    ]
    for path in folder.glob("*.json"):
        label = json.loads(path.read_text())
        assert label["signed"] and label["sites"][3]["longest_mm"] == pytest.approx(10, abs=0.4)
        assert all(label["sites"][index]["at_px"] in label["unlabelled_px"] for index in (2, 6))

    tiny = ["--steps", 2, "--batch", 4, "--crops", 4, "--files", "float16.tflite", "--check-images", 8]
    ran = skinread("train", "wheal", folder, "--out", tmp_path / "model", "--json", *tiny)
    assert ran.status == 0, ran.err
    assert ran.objects[0]["training"]["own_data"]["wheals"] == 2
    tuned = PrickReader(tmp_path / "model", precision="float16")
    new = clinic.photographed(clinic.pricked(), shoot_strip({1: 7, 4: 9}, seed=2).path, tuned)
    assert new.machine.model.sha256 == ran.objects[0]["files"]["float16.tflite"]
    assert new.reading.sites[3].longest_mm == pytest.approx(9, abs=1.5)


def test_patch_grades_become_a_table_that_train_patch_takes(clinic, skinread, tmp_path):
    test = clinic.signed(clinic.patch_test())
    for number in range(11):  # the same reading for other patients, with no second photo to render
        patient = clinic.store.add_patient(NAME, number=str(number))
        clinic.store.save(
            edit(
                signing.amend(test, "copy"),
                id=f"copy{number}",
                patient=patient.id,
                version=1,
                revision=0,
                captures=(),
                signature=test.signature,
            )
        )
    assert export_training(clinic.store, tmp_path / "set").patch_rows == 12 * 9 * 2
    table = tmp_path / "set" / "patch.csv"
    text = table.read_text("utf-8-sig")
    assert NAME not in text
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["grade"] for row in rows[:18] if row["allergen"] == "colophonium"] == ["'+", "'++"]
    columns = ["--label", "grade", "--patient", "patient", "--site", "site", "--hours", "hours"]
    (trained,) = skinread("train", "patch", table, *columns, "--out", tmp_path / "forest", "--json").objects
    change = trained["forests"]["change"]
    assert (
        change["train_patients"] + change["test_patients"],
        change["train_rows"] + change["test_rows"],
    ) == (12, 84)
    assert PatchReader(tmp_path / "forest").model.source == test.reading.model.source


def test_a_passphrase_from_a_windows_file_is_the_one_that_is_typed(records):
    utf_16 = f"{PASSPHRASE}\r\n".encode("utf-16").decode(errors="surrogateescape")
    assert records("init", typed=utf_16).refused("UTF-8")
    assert records("init", typed=f"\ufeff{PASSPHRASE}\r\n").status == 0
    assert records("list").status == 0


def test_a_drive_that_is_not_plugged_in_gives_no_backup(clinic, records, tmp_path):
    assert records("backup", tmp_path / "usb").refused("Plug the drive in")
    assert not (tmp_path / "usb").exists() and clinic.store.backup_age() is None
    assert records("backup", tmp_path / "usb.skinread").status == 0
    assert clinic.store.backup_age() is not None
