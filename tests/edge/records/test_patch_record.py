from dataclasses import replace
from datetime import timedelta

import pytest

from edge import PatchReader
from edge.imaging.photo import PhotoBytes
from edge.panels import Panel
from edge.records import grading, patch, signing
from edge.records.photos import set_corners, take_photo
from edge.records.settings import Settings
from tests.edge.records.clinic import ALLERGIC, LIFTED, PATCH_PANEL, SIGNER, back


def codes(found):
    return [one.code for one in found]


def by_hand(clinic, *days):
    """Each day is its hours and its grades."""
    test = clinic.strips_off()
    for hours, grades in days:
        clinic.at = test.applied + timedelta(hours=hours)
        test = clinic.graded(patch.add_day(test, at=clinic.at), grades)
    return test


def test_the_steps_come_in_order(clinic, refused):
    test = patch.start(clinic.patient, PATCH_PANEL, Settings(), clinic.at)
    with refused("first-chamber"):
        patch.apply_strips(test, False)
    with refused("out-of-order"):
        patch.remove_strips(test)
    with refused("out-of-order"):
        patch.add_day(patch.apply_strips(test, True, clinic.at))
    test = by_hand(clinic, (72, {}))
    with refused("clock-backwards"):
        patch.add_day(test, at=clinic.wait(hours=-20))
    with refused("panel-fixed"):
        patch.set_panel(test, PATCH_PANEL)


def test_strips_taken_off_early_are_told_and_a_slip_can_be_undone(clinic, refused):
    on = patch.apply_strips(patch.start(clinic.patient, PATCH_PANEL, Settings(), clinic.at), True, clinic.at)
    off = patch.remove_strips(on, [LIFTED], clinic.wait(hours=20))
    assert codes(signing.notices(off)) == ["short-occlusion"]
    assert patch.undo_removal(off) == on
    read = by_hand(clinic, (72, {}))
    assert not signing.notices(read)
    with refused("out-of-order"):
        patch.undo_removal(read)


def test_a_lifted_chamber_is_never_negative(clinic, refused):
    test = by_hand(clinic, (72, {}))
    assert grading.final_grade(test, LIFTED) is None
    with refused("bad-chamber"):
        grading.set_grade(test, 3, LIFTED, "-")
    assert grading.final_grade(patch.remove_strips(test, [0]), 0) is None
    assert signing.blockers(patch.remove_strips(test, [0]))[0].sites == (LIFTED,)


def test_a_positive_must_be_raised_and_have_a_relevance(clinic, refused):
    test = by_hand(clinic, (72, {}))
    with refused("not-raised"):
        grading.set_grade(test, 3, 0, "+")
    test = grading.set_grade(grading.set_raised(test, 3, 0, True), 3, 0, "+")
    assert codes(signing.blockers(test)) == ["no-relevance"]
    assert not signing.blockers(grading.set_relevance(test, 0, "past"))
    assert codes(signing.blockers(grading.set_raised(test, 3, 0, False))) == ["ungraded"]


@pytest.mark.parametrize(
    ("grades", "final"),
    [
        ("+ - -", "-"),
        ("- ++ -", "++"),
        ("- - +", "+"),
        ("+ + IR", "IR"),
        ("- ?+ -", "?+"),
        ("NT NT NT", "NT"),
    ],
)
def test_the_final_grade(clinic, grades, final):
    days = [(hours, {0: grade}) for hours, grade in zip((48, 96, 168), grades.split(), strict=True)]
    assert grading.final_grade(by_hand(clinic, *days), 0) == final


def test_day_two_alone_is_incomplete_and_stays_due(clinic):
    test = clinic.signed(by_hand(clinic, (48, {})))
    assert codes(signing.notices(test)) == ["incomplete"]
    assert [(due.day, due.overdue) for due in patch.due_readings(test, clinic.wait(days=2))] == [(4, False)]
    assert patch.due_readings(test, clinic.wait(days=1))[0].overdue
    assert clinic.store.active() == [test]
    clinic.store.dismiss(test)
    assert clinic.store.active() == []


def test_a_day_seven_reading_is_an_amendment(clinic):
    first = clinic.signed(by_hand(clinic, (48, {}), (96, {})))
    assert clinic.store.active() == []
    late = patch.add_day(signing.amend(first, "day 7 reading"), at=clinic.wait(days=3))
    second = clinic.store.save(signing.sign(clinic.graded(late, {3: "+"}), SIGNER, clinic.at))
    kept = clinic.store.versions(first.id)
    assert kept == [replace(first, revision=second.revision), second]
    assert [(signing.status(one), grading.final_grade(one, 3)) for one in kept] == [
        ("signed", "-"),
        ("amended", "+"),
    ]


def test_photos_are_scored_and_only_quiet_chambers_are_confirmed_together(clinic, refused):
    test = clinic.strips_off()
    with refused("no-corners"):
        clinic.patch_read(test, 48, corners=False)
    test = clinic.patch_read(clinic.store.test(test.id), 48)
    with refused("photo-reused"):
        again = take_photo(PhotoBytes("again", back()[48][0]), clinic.wait(hours=24))
        clinic.store.save(patch.add_day(test, again), again)
    test = clinic.patch_read(test, 72, corners=False)
    assert clinic.store.test(test.id) == test
    assert [seen.placement for photo in test.reading.photos for seen in photo.strips] == ["given", "matched"]
    assert grading.final_grade(test, 8) is None
    assert patch.machine_visit(test, 8, test.days[1]).band == "above-standard"
    left = grading.ungraded(test := grading.confirm_negative(test, 3), test.days[1])
    assert set(ALLERGIC) <= set(left) and len(left) < 8


def test_a_strip_marked_on_a_later_day_leaves_the_others_matched(clinic):
    def column(hours, number):
        first, second, third, fourth = back()[hours][1]
        return [first, first, fourth, fourth] if number == 1 else [second, second, third, third]

    test = clinic.strips_off(
        Panel("two", tuple(replace(s, strip=s.column, column=1) for s in PATCH_PANEL.sites))
    )
    for hours, strips in ((48, (1, 2)), (72, (1,))):
        clinic.at = test.applied + timedelta(hours=hours)
        photo = take_photo(PhotoBytes("back", back()[hours][0]), clinic.at)
        test = clinic.store.save(patch.add_day(test, photo), photo)
        test = set_corners(test, test.days[-1].capture, {number: column(hours, number) for number in strips})
    test = patch.read(test, PatchReader(), clinic.store.photos(test))
    for index, corner in ((0, 0), (5, 1)):
        assert patch.machine_visit(test, index, test.days[1]).at_px == pytest.approx(
            back()[72][1][corner], abs=6
        )
