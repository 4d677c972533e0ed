"""What a nurse in a hurry does by mistake."""

import threading
from datetime import timedelta

import pytest
from kivy.core.window import Window

from edge.practice import PHOTO
from mobile_app.platform.desktop import Desktop
from mobile_app.tools import visit
from mobile_app.tools.robot import Finger
from mobile_app.widgets.lettering import lettering
from tests.mobile_app.test_patch import strips_on


def middle(nurse, text):
    widget = nurse.target(text)
    return widget.to_window(*widget.center)


def double_tap(nurse, text):
    x, y = middle(nurse, text)
    for at in ((x, y), (x + 14, y + 8)):
        Finger(at, after=0.3 if at[0] != x else 1).lift()
        nurse.settle()


def sizes(nurse):
    return [site.longest_mm for site in nurse.test.reading.sites]


def test_a_double_tap_settles_one_site_and_presses_no_key_under_it(nurse):
    nurse.prick()
    nurse.tap("Type sizes", "Type 10")
    double_tap(nurse, "Flat")
    assert sizes(nurse)[:2] == [0, None]
    nurse.tap("Cancel", "peanut")
    double_tap(nurse, "Type size")
    double_tap(nurse, "1")
    nurse.tap("Save")
    assert nurse.site("peanut").longest_mm == 11


def test_two_fingers_or_two_keys_at_once_act_once(nurse):
    nurse.tap("New prick test", "Example Patient")
    for finger in [Finger(middle(nurse, panel)) for panel in ("common-foods", "europe-inhalant")]:
        finger.lift()
    nurse.settle()
    assert len(nurse.app.clinic.store.active()) == 1

    nurse.tap("Type sizes", "Type ", "6")
    Window.dispatch("on_key_down", 13, 0, None, [])
    nurse.press(13)
    assert len(nurse.test.corrections) == len(nurse.app.shell.sheets) == 1

    nurse.tap("Cancel", "←")
    for finger in [Finger(middle(nurse, "←")) for _ in range(2)]:
        finger.lift()
    nurse.settle()
    nurse.tap("Settings")
    Window.dispatch("on_key_down", 27, 0, None, [])
    nurse.press(27)
    assert nurse.target("New prick test")


@pytest.mark.parametrize(
    ("keys", "size"),
    [
        ("4x3", (4, 3)),
        ("4,5 x 3 mm", (4.5, 3)),
        ("4 mm", (4, None)),
        ("4mm", (4, None)),
        ("3-4", (None, None)),
        ("4 3 2", (None, None)),
        ("1 cm", (None, None)),
    ],
)
def test_a_size_from_a_real_keyboard_is_understood_or_refused(nurse, keys, size):
    nurse.prick()
    nurse.tap("Type sizes", "Type 10")
    for key in keys:
        nurse.press(ord(key), key)
    nurse.press(13)
    site = nurse.site("histamine")
    assert (site.longest_mm, site.perpendicular_mm) == size


def test_flat_cant_throw_away_a_typed_size_and_the_next_keypad_shows_it(nurse):
    nurse.prick()
    nurse.tap("Type sizes", "Type 10", "6")
    assert not nurse.target("Flat")
    nurse.tap("Save")
    assert nurse.sees("Strip 1, site 2 · Saved for histamine: 6.0 mm") and nurse.target("Flat")


def test_undo_shows_the_site_that_it_changes_and_signing_names_the_unread(nurse):
    nurse.prick()
    nurse.photograph(PHOTO)
    nurse.tap("Review", "soy", "Type size", "7", "Save", "List", "cod", "Undo")
    assert "soy" in nurse.texts() and "cod" not in nurse.texts() and nurse.sees("Flat, 0 mm")
    nurse.tap("Contaminated")
    visit.settle_sites(nurse)
    nurse.tap("Sign")
    assert nurse.sees("Not read, so no result: soy")


def test_the_verdict_tells_of_a_wrong_strip_or_another_arm(nurse, shoot_strip):
    nurse.prick()
    nurse.photograph(shoot_strip({5: 8}, number=2, seed=2).path)
    assert nurse.sees("Strip 2 is in the photo")
    nurse.photograph(PHOTO, "Retake")
    assert nurse.sees("Good photo")
    nurse.tap("←")
    nurse.photograph(shoot_strip({1: 6, 7: 9}, seed=5).path)
    assert nurse.sees("Two photos of one strip disagree at") and not nurse.sees("Good photo")


def test_a_forgotten_timer_is_told_and_its_time_can_be_typed(nurse, shoot_strip):
    nurse.prick("europe-inhalant", minutes=17)
    nurse.photograph(shoot_strip({5: 8}, number=2, seed=2).path)
    assert nurse.sees("No timer was started for some sites")
    nurse.tap("←", "Start right arm")
    nurse.tap_widget([one for one in nurse.widgets() if getattr(one, "text", "") == "Change"][1])
    nurse.tap("Type the time")
    pricked = (nurse.now() - timedelta(minutes=16)).replace(second=0)
    nurse.type("Time", f"{pricked:%H%M}")
    nurse.type("Date", f"{pricked:%Y-%m-%d}")
    nurse.tap("Save", "Review")
    assert (nurse.test.timers[1].side, nurse.test.timers[1].started) == ("right", pricked)
    assert not nurse.sees("too early")


def test_medicines_are_neither_unticked_by_typing_nor_none_by_default(nurse):
    nurse.tap(
        "New prick test", "Example Patient", "common-foods", "Medicines", "ketotifen", "Another medicine"
    )
    nurse.type("Medicine", "ketotifen")
    nurse.tap("Save")
    assert nurse.test.medicines == ("ketotifen",)
    nurse.tap("ketotifen", "Cancel")
    assert nurse.test.medicines is None


def test_a_patient_or_a_test_is_not_begun_twice_unawares(nurse):
    nurse.prick(minutes=1)
    first = nurse.test.id
    nurse.tap("←", "New prick test")
    visit.add_patient(nurse, "patient example", "")
    assert nurse.sees("already here")
    nurse.tap("Example Patient")
    assert nurse.sees("No. 0012345")
    nurse.tap("Go on with the test")
    assert nurse.test.id == first and len(nurse.app.clinic.store.search()) == 1

    nurse.tap("←", "New prick test")
    visit.add_patient(nurse, "Example Patient", "2")
    nurse.tap("No, add another")
    assert nurse.sees("No. 2") and not nurse.target("Go on")


def test_long_and_non_latin_names(nurse):
    nurse.tap("New prick test")
    visit.add_patient(nurse, "示例 患者", "1")
    assert nurse.sees("Latin letters too")
    nurse.tap("OK", "Save")
    assert nurse.sees("Choose the panel")
    nurse.tap("Cancel")
    visit.add_patient(nurse, f"Example {'Middlename ' * 15}Last", "2")
    nurse.tap("common-foods")
    assert nurse.app.shell.bar.height < 80 and nurse.sees("Example Middle") and nurse.sees("name Last")
    assert lettering("مثال")["font_direction"] == "rtl" and "font_direction" not in lettering("مثال 12")


def test_grading_says_so_when_the_last_reading_is_not_todays(nurse):
    strips_on(nurse)
    nurse.wait(hours=48)
    nurse.tap("Strips are off")
    assert nurse.sees("on for 48 h")
    nurse.tap("They are off", "Read by eye")
    assert not nurse.sees("today's skin")
    nurse.tap("←")
    nurse.wait(hours=48)
    nurse.tap("Grade", "7  nickel")
    assert nurse.sees("To grade today's skin")


def test_a_set_up_that_the_lock_broke_off_goes_on(nurse, tmp_path):
    def idle():
        nurse.at += timedelta(minutes=6)
        nurse.settle()

    nurse.close()
    nurse.__init__(Desktop(tmp_path / "new"))
    nurse.tap("Set up this clinic")
    nurse.type("Passphrase", visit.PASSPHRASE)
    nurse.type("Passphrase again", visit.PASSPHRASE)
    nurse.tap("Continue")
    idle()
    nurse.unlock()
    code = next(text for text in nurse.texts() if text.count(" - ") == 4).replace("\n", " ")
    nurse.tap("It is written down", "Continue")
    idle()
    nurse.unlock(code)
    nurse.type("Line across, mm", "150 mm")
    nurse.type("Line down, mm", "150MM")
    nurse.tap("Save", "Done", "Lock")
    nurse.unlock(code)
    assert nurse.target("New prick test") and nurse.app.clinic.settings.tag_checked


def test_the_lock_and_the_back_key_wait_for_a_reading(nurse):
    nurse.prick()
    visit.show_camera(nurse, PHOTO)
    nurse.tap("Take photo")
    nurse.app.worker.submit((held := threading.Event()).wait, 60)
    Finger(middle(nurse, "Take photo")).lift()
    nurse.until(lambda: nurse.app.jobs)
    Window.dispatch("on_key_down", 27, 0, None, [])
    nurse.at += timedelta(minutes=6)
    nurse.app.tick()
    nurse.frame()
    held.set()
    assert nurse.sees("Blot the drops")
    nurse.settle()
    assert nurse.sees("Locked") and not nurse.sees("Example")
    nurse.unlock()
    assert nurse.site("peanut").result == "positive"
