import shutil
from datetime import timedelta

from edge.inference.bundle import SHIPPED
from edge.practice import PHOTO
from edge.records.store import Store
from mobile_app import faults
from mobile_app.platform.desktop import Desktop
from mobile_app.tools import visit


def test_first_start(nurse, tmp_path):
    nurse.close()
    nurse.__init__(Desktop(tmp_path / "new"))
    nurse.tap("Set up this clinic")
    nurse.type("Passphrase", visit.PASSPHRASE)
    nurse.type("Passphrase again", "another thing entirely")
    nurse.tap("Continue")
    assert nurse.sees("differ")
    nurse.tap("OK")
    nurse.type("Passphrase again", visit.PASSPHRASE)
    nurse.tap("Continue")
    code = next(text for text in nurse.texts() if text.count(" - ") == 4)
    assert not nurse.target("Continue")
    nurse.app.device.places = lambda: [tmp_path]
    nurse.tap("It is written down", "Continue", "Save as PDF", "Use this folder", "OK")
    assert (tmp_path / "tag-sheet.pdf").read_bytes().startswith(b"%PDF")
    for down, refusal in (("15", "near 150 mm"), ("150", "aren't square"), ("141", None)):
        nurse.type("Line across, mm", "141,0")
        nurse.type("Line down, mm", down)
        nurse.tap("Save")
        if refusal:
            assert nurse.sees(refusal)
            nurse.tap("OK")
    nurse.tap("Mean diameter", "Done", "Lock")
    nurse.unlock(code.replace("\n", " "))
    settings = nurse.app.clinic.store.settings()
    assert (settings.tag_mm, settings.tag_checked, settings.rule) == (28.2, True, "mean-diameter")


def test_it_locks_when_idle_and_comes_back_to_the_test(nurse):
    nurse.prick(minutes=1)
    nurse.tap("Medicines")
    nurse.at += timedelta(minutes=5)
    nurse.settle()
    assert nurse.sees("Locked") and not nurse.sees("Example") and nurse.app.clinic is None
    nurse.unlock("not the passphrase")
    assert nurse.sees("not the passphrase. Try again")
    nurse.tap("OK")
    assert not nurse.target("Restore a backup")
    nurse.unlock()
    assert nurse.sees("Example Patient") and nurse.sees("Left arm: ")


def test_practice_never_touches_the_records(nurse):
    nurse.tap("Lock", "Practise")
    for _ in range(2):
        nurse.prick(minutes=0)
        nurse.tap("Skip the wait", "Take photo")
        assert nurse.sees("PRACTICE") and not nurse.target("Choose a photo")
        visit.shoot(nurse)
        assert nurse.sees("10 sites read") and nurse.test.simulated
        nurse.tap("←", "←")
    nurse.prick(minutes=0)
    nurse.tap("←", "Leave")
    assert not nurse.app.alarms.all and not (nurse.app.device.folder / "practice").exists()
    nurse.unlock()
    assert nurse.app.clinic.store.test_counts() == {} and not nurse.sees("PRACTICE")


def test_search_history_and_a_name_that_looks_like_markup(nurse):
    name = "[b]Example[/b] {0} &bl; Sibling"
    nurse.tap("Find a patient")
    visit.add_patient(nurse, name, "0012345")
    assert nurse.sees("Another patient has that number")
    nurse.tap("OK")
    nurse.type("Patient number", "77")
    nurse.tap("Save", "New prick test", "common-foods")
    assert name in nurse.texts() and not any(getattr(widget, "markup", False) for widget in nurse.widgets())
    nurse.press(27)
    assert nurse.sees("Not signed")
    nurse.press(27)
    nurse.type("Name, number or date of birth", "0012")
    nurse.until(lambda: nurse.sees("Example Patient") and name not in nurse.texts())
    nurse.tap("Example Patient")
    assert nurse.sees("no test yet")
    nurse.tap("Edit", "Erase this patient", "Erase")
    assert [one.name for one in nurse.app.clinic.store.search()] == [name]


def test_one_tap_backs_up_and_the_backup_restores(nurse, tmp_path):
    (drive := tmp_path / "usb").mkdir()
    nurse.app.device.drives = lambda: [drive]
    assert nurse.sees("No backup yet")
    nurse.tap("Back up now", "OK")
    nurse.wait(days=3)
    assert nurse.sees("Last backup: 3 days ago")
    nurse.app.clinic.store.add_patient("Added Since", number="2")
    nurse.tap("Settings")
    nurse.choose_file("Restore a backup", *drive.iterdir())
    nurse.type("The backup's passphrase or recovery code", visit.PASSPHRASE)
    nurse.tap("Restore")
    assert [one.name for one in nurse.app.clinic.store.search()] == ["Example Patient"]
    with Store(nurse.app.device.records / "replaced-1", visit.PASSPHRASE) as set_aside:
        assert len(set_aside.search()) == 2


def test_a_clinics_panel_is_imported_and_numbered_as_the_printed_strip_is(nurse, tmp_path):
    table = tmp_path / "Ours.csv"
    table.write_text("allergen,row,column\nhistamine,1,1\nsaline,1,2\ncat,2,1\n")
    nurse.tap("Settings", "Panels")
    nurse.choose_file("Import a table", table)
    nurse.tap("Save", "Add a site")
    nurse.type("Allergen", "kiwi")
    nurse.tap("Save")
    assert {"1  histamine", "6  saline", "2  cat", "3  kiwi"} <= set(nurse.texts())
    nurse.tap("Done", "←", "←", "New prick test", "Example Patient", "Ours")
    assert [site.allergen for site in nurse.test.panel.sites] == ["histamine", "saline", "cat", "kiwi"]
    nurse.tap("Start left arm", "Discard this test", "Discard")
    assert nurse.sees("No test is under way") and not nurse.app.alarms.all


def test_a_model_is_imported_only_if_it_is_whole_and_of_the_right_kind(nurse, tmp_path):
    def zipped(name):
        return tmp_path / shutil.make_archive(tmp_path / name, "zip", tmp_path, name)

    for name in ("compact", "patch-forest"):
        shutil.copytree(SHIPPED / name, tmp_path / name)
    good = zipped("compact").rename(tmp_path / "good.zip")
    (tmp_path / "compact" / "int8.onnx").write_bytes(b"changed")
    nurse.tap("Settings", "Models")
    for bad, refusal in ((zipped("compact"), "damaged"), (zipped("patch-forest"), "is a patch model")):
        nurse.choose_file("Import a bundle", bad)
        assert nurse.sees(refusal) and nurse.app.clinic.store.settings().prick_model is None
        nurse.tap("OK")
    nurse.choose_file("Import a bundle", good)
    assert nurse.sees("compact, imported")

    shutil.rmtree(nurse.app.clinic.store.settings().prick_model)
    nurse.tap("←", "←")
    nurse.prick()
    nurse.photograph(PHOTO)
    assert nurse.sees("isn't on this device") and nurse.test.stale


def test_a_clock_that_went_back_stops_saving_until_it_is_confirmed(nurse):
    nurse.wait(days=2)
    nurse.prick(minutes=0)
    nurse.tap("←")
    nurse.wait(days=-2)
    assert nurse.sees("Check the date and time")
    nurse.tap("The clock is right now")
    assert not nurse.sees("Check the date and time")


def test_a_fault_is_logged_without_its_text(caplog):
    error = KeyError("Example Patient")
    assert "Example" not in faults.explain(error) + caplog.text
    assert type(error).__name__ in caplog.text
