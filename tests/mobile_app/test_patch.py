from edge.practice.patch import PHOTOS, first_corners_px, practice_panel
from edge.records import grading
from mobile_app.tools import visit


def strips_on(nurse):
    nurse.app.clinic.change_settings(patch_panels=(practice_panel(),))
    nurse.tap("New patch test", "Example Patient", "practice strip")
    assert not nurse.target("Strips are on")
    nurse.tap("Medicines", "None of these", "Chamber 1 is potassium dichromate", "Strips are on")


def test_two_visits_with_a_restart_between_them(nurse, tmp_path):
    strips_on(nurse)
    nurse.tap("Strips are off", "They are off", "They are still on")
    nurse.wait(hours=47.7)
    nurse.tap("Strips are off", "They are off", "10  paraben mix", "It lifted")
    nurse.wait(minutes=18)
    nurse.photograph(PHOTOS[48])
    assert nurse.sees("The tag is seen, and sharp")
    nurse.tap("Mark the chambers")
    for corner_px in first_corners_px():
        assert not nurse.target("Apply")
        nurse.stroke(corner_px)
    nurse.tap("Apply")
    assert nurse.sees("9 sites read")
    nurse.tap("Review", "7  nickel", "+")
    assert nurse.sees("A positive reaction is raised")
    nurse.tap("OK", "Yes", "+")

    nurse.killed(tmp_path / "later")
    nurse.wait(hours=48)
    nurse.unlock()
    assert nurse.sees("Day 4: due today")
    nurse.tap("Example Patient")
    nurse.photograph(PHOTOS[48])
    assert nurse.sees("already in this patient's record")
    nurse.tap("OK", "←")
    nurse.photograph(PHOTOS[96])
    assert "Frame it like this" in nurse.live
    nurse.tap("Review", "7  nickel")
    assert nurse.sees("Day 2 · +") and nurse.sees("growing") and nurse.sees("redness")
    assert nurse.sees("not a probability") and nurse.sees("Lifted: not valid")
    assert {(6, 2), (6, 4)} <= nurse.app.screen.crops.keys()
    assert grading.final_grade(nurse.test, 6) is None

    nurse.tap("Yes", "++")
    assert nurse.sees("Give its relevance")
    nurse.tap("Current", "2  p-phenyl", "Yes", "+", "Past", "5  cobalt", "No", "IR")
    while nurse.target("Next"):
        nurse.tap("Next", "No", "−")
    nurse.tap("Confirm", "All are negative")
    visit.sign(nurse)
    test = nurse.test
    assert [grading.final_grade(test, i) for i in range(10)] == [*"-+--", "IR", "-", "++", *"--", None]
    assert (test.relevance[1], test.relevance[6]) == ("past", "current")
    assert [day.day for day in test.days] == [2, 4] and not nurse.app.clinic.store.active()


def test_a_reading_by_eye_is_signed_early_and_followed_up(nurse):
    strips_on(nurse)
    nurse.wait(hours=48)
    nurse.tap("Strips are off", "They are off", "Read by eye", "Confirm 10 negatives", "All are negative")
    visit.sign(nurse)
    assert nurse.sees("Negative so far") and "Negative" not in nurse.texts()
    nurse.tap("Done")
    nurse.wait(days=3)
    assert nurse.sees("Day 4: overdue")
    nurse.tap("Example Patient", "Add a later reading", "Read by eye", "Confirm 10", "All are negative")
    visit.sign(nurse)
    assert nurse.test.version == 2 and "Negative" in nurse.texts()
