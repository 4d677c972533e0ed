from dataclasses import replace

import numpy as np
import pytest

from edge import load_panel
from edge.imaging.photo import load_photo
from edge.prick.corrections import Correction, apply, blank_reading, redraw, remove_stray, ruler, strays
from edge.prick.tap import outline_tapped
from edge.records import panels, prick, review, signing, timers
from edge.records.photos import set_corners, set_scale, take_photo
from edge.records.record import edit
from tests.edge.records.clinic import SIGNER

FOODS = load_panel("common-foods")
HISTAMINE, MILK, EGG, PEANUT, SALINE = 0, 1, 2, 3, 9


@pytest.fixture(scope="module")
def arm(shoot_strip):
    return shoot_strip({1: 7, 4: 9})


@pytest.fixture(scope="module")
def reading(arm, reader):
    return reader.read(arm.path, FOODS)


def oval(arm, site, longest_mm, across_mm, shift_mm=(0, 0)):
    """In the photo, by the camera that took it and not by the one that the reader found."""
    turn = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    ring_mm = np.column_stack([across_mm * np.cos(turn), longest_mm * np.sin(turn)]) / 2
    return arm.px(*(ring_mm + arm.scene.pricks[site].at_mm + shift_mm))


def codes(found):
    return [one.code for one in found]


def test_a_drawn_outline_is_measured_round_the_arm(arm, reading):
    corrected = apply(reading, redraw(MILK, 0, oval(arm, MILK, 8, 5)))
    site = corrected.sites[MILK]
    assert (site.longest_mm, site.perpendicular_mm) == pytest.approx((8, 5), abs=0.3)
    assert site.result == "positive"
    assert [w.longest_mm for w in corrected.wheals if w.number == site.wheal] == [site.longest_mm]
    assert [s.longest_mm for s in corrected.sites[2:]] == [s.longest_mm for s in reading.sites[2:]]


def test_the_machines_own_outline_measures_the_same(reading):
    (wheal,) = (w for w in reading.wheals if w.number == reading.sites[PEANUT].wheal)
    again = apply(reading, redraw(PEANUT, 0, wheal.outline_px))
    assert len(again.wheals) == len(reading.wheals)
    assert again.sites[PEANUT].longest_mm == pytest.approx(wheal.longest_mm, abs=0.1)
    assert again.sites[PEANUT].area_mm2 == pytest.approx(wheal.area_mm2, abs=0.2)


def test_an_outline_drawn_for_the_wrong_site_flags_both(arm, reading):
    sites = apply(reading, redraw(EGG, 0, oval(arm, PEANUT, 9, 8))).sites
    assert "off-site" in sites[EGG].reasons and "merged" in sites[PEANUT].reasons


def test_removing_histamine_takes_back_every_negative(reading):
    removed = apply(reading, Correction("remove", (HISTAMINE,)))
    assert (reading.sites[MILK].result, removed.sites[MILK].result) == ("negative", "invalid")
    assert len(removed.wheals) == len(reading.wheals) - 1
    assert "histamine-failed" in codes(removed.warnings)
    assert "histamine-failed" not in codes(apply(removed, ruler(HISTAMINE, 5, 4)).warnings)


@pytest.mark.parametrize(("action", "state"), [("not-tested", "not-tested"), ("contaminated", "unreadable")])
def test_a_spoilt_site_has_no_size_and_no_result(reading, action, state):
    site = apply(reading, Correction(action, (PEANUT,))).sites[PEANUT]
    assert (site.state, site.longest_mm, site.result, site.wheal) == (state, None, None, None)


def test_a_stray_wheal_is_removed_or_given_to_a_site(arm, reading, refused):
    seen = list(reading.observations)
    seen[PEANUT] = replace(seen[PEANUT], state="flat", size=None, wheal=None)
    missed = apply(replace(reading, observations=tuple(seen)), Correction("accept", (PEANUT,)))
    stray = max(strays(missed), key=lambda wheal: wheal.longest_mm)
    assert stray not in apply(missed, remove_stray(stray)).wheals
    given = apply(missed, redraw(PEANUT, 0, stray.outline_px))
    assert (len(given.wheals), given.sites[PEANUT].result) == (len(missed.wheals), "positive")
    with refused("bad-correction"):
        apply(reading, remove_stray(stray))


def test_a_tap_outlines_a_wheal_and_invents_none(arm, reading, reader, refused):
    image, missed = load_photo(arm.path), apply(reading, Correction("remove", (PEANUT,)))
    (at_px,) = arm.px(np.add(arm.scene.pricks[PEANUT].at_mm, 1))
    site = apply(missed, outline_tapped(reader, image, missed, 0, at_px)).sites[PEANUT]
    assert site.longest_mm == pytest.approx(reading.sites[PEANUT].longest_mm, abs=0.7)
    assert "low-confidence" in site.reasons
    with refused("no-edge"):
        outline_tapped(reader, image, missed, 0, *arm.px(np.add(arm.scene.pricks[MILK].at_mm, (10, 0))))


def test_what_is_no_size_is_refused(arm, reading, refused):
    ring = oval(arm, MILK, 6, 6)
    for outline in ([], ring[:2], [ring[0], ring[24], ring[0], ring[24]], ring * 2):
        with refused("bad-outline"):
            apply(reading, redraw(MILK, 0, outline))
    for outline in (np.add(ring, 5000), np.add(ring, np.nan)):
        with refused("off-the-skin"):
            apply(reading, redraw(MILK, 0, outline))
    wrong = [ruler(MILK, -1), ruler(MILK, np.nan), ruler(MILK, 4, 400), ruler(10, 4), ruler(-1, 4)]
    for correction in (*wrong, redraw(MILK, 1, ring), Correction("flat", ())):
        with refused("bad-correction"):
            apply(reading, correction)
    with refused("bad-correction"):
        apply(blank_reading(FOODS, "mean-diameter"), ruler(MILK, 4))


def test_undo_goes_back_step_by_step_to_the_machine(clinic, arm, reader):
    steps = [clinic.photographed(clinic.pricked(), arm.path, reader)]
    for correction in (
        redraw(MILK, 0, oval(arm, MILK, 5, 4)),
        ruler(MILK, 2, 2),
        Correction("remove", (PEANUT,)),
    ):
        steps.append(clinic.correct(steps[-1], correction))
    test = clinic.store.test(clinic.store.save(steps.pop()).id)
    for earlier in reversed(steps):
        test = prick.undo(test)
        assert test.reading == earlier.reading
    assert prick.undo(test).reading == test.machine


def test_signing_needs_flagged_sites_settled_and_flat_ones_confirmed(clinic, shoot_strip, reader, refused):
    covered = shoot_strip({1: 7, 4: 9}, hidden={3: "gauze"})
    test = clinic.photographed(clinic.pricked(), covered.path, reader)
    assert codes(signing.blockers(edit(test, medicines=None))) == [
        "unsettled",
        "flat-unconfirmed",
        "medicines-not-asked",
    ]
    test = review.confirm_flat(test, clinic.at)
    assert EGG in review.unsettled(test) and test.reading.sites[EGG].result is None
    assert set(review.review_order(test)[:2]) == {HISTAMINE, SALINE}
    with refused("unsettled"):
        signing.sign(test, SIGNER, clinic.at)
    signed = clinic.signed(test)
    assert (signed.reading.sites[EGG].state, signed.reading.sites[PEANUT].result) == (
        "unreadable",
        "positive",
    )
    with refused("signed"):
        prick.undo(signed)


def test_a_flat_site_with_a_sign_of_its_own_is_not_confirmed_with_the_rest(clinic, reading):
    seen = [
        replace(one, reasons=("food", "faint") if i == EGG else ("food",))
        for i, one in enumerate(reading.observations)
    ]
    doubtful = apply(replace(reading, observations=tuple(seen)), Correction("accept", (HISTAMINE, SALINE)))
    test = edit(clinic.pricked(), machine=doubtful, reading=doubtful)
    assert MILK in review.unconfirmed_flat(test)
    assert EGG in review.unsettled(review.confirm_flat(test))


def test_a_test_is_typed_with_no_camera(clinic, refused):
    panel = panels.put_site(panels.skip_site(FOODS, EGG), "kiwi", 1, 3)
    blank = clinic.pricked(panel)
    assert {site.result for site in blank.reading.sites} == {None}
    assert review.confirm_flat(blank) == blank and len(review.unsettled(blank)) == 10
    with refused("bad-correction"):
        clinic.correct(blank, ruler(EGG, 4))
    test = clinic.signed(clinic.typed({HISTAMINE: 6, 10: 2.95}, panel))
    results = [site.result for site in test.reading.sites]
    assert results == ["positive", "negative", None, *["negative"] * 7, "positive"]
    assert test.reading.sites[10].food and timers.minutes_to_reading(test, MILK) == 15


def test_a_second_arm_keeps_the_first_arms_corrections(clinic, arm, shoot_strip, reader):
    test = clinic.photographed(clinic.pricked("europe-inhalant"), arm.path, reader)
    test = clinic.correct(test, redraw(MILK, 0, oval(arm, MILK, 6, 5)), Correction("remove", (PEANUT,)))
    both = clinic.photographed(test, shoot_strip({2: 6}, number=2, seed=2).path, reader, minutes=1)
    assert (both.corrections, both.recheck) == (test.corrections, ())
    assert [s.longest_mm for s in both.reading.sites[:10]] == [s.longest_mm for s in test.reading.sites[:10]]
    assert len({wheal.number for wheal in both.reading.wheals}) == len(both.reading.wheals)

    second = clinic.correct(
        both,
        redraw(
            11, 1, next(w for w in both.reading.wheals if w.number == both.reading.sites[11].wheal).outline_px
        ),
    )
    alone = prick.remove_photo(second, "photo 1")
    assert codes(signing.blockers(alone))[0] == "stale"
    alone = prick.read(alone, reader, clinic.store.photos(alone))
    assert (alone.reading.sites[11].photo, alone.reading.sites[11].longest_mm) == (
        0,
        second.reading.sites[11].longest_mm,
    )
    assert alone.reading.sites[MILK].state == "unreadable"


def test_a_retake_replaces_a_photo_only_with_one_of_the_same_strip(clinic, arm, shoot_strip, shoot, reader):
    test = clinic.photographed(clinic.pricked("europe-inhalant"), arm.path, reader)

    def kept(taken):
        retaken = prick.retake(test, "photo 1", take_photo(taken.path, clinic.at))
        return [capture.name for capture in retaken.captures]

    assert kept(shoot_strip({1: 7}, seed=4)) == ["photo 2"]
    assert kept(shoot_strip({1: 7}, number=2)) == kept(shoot()) == ["photo 1", "photo 2"]


def test_a_strip_that_was_read_with_no_timer_is_told_to_the_signer(clinic, arm, reader):
    test = clinic.photographed(clinic.pricked(), arm.path, reader)
    assert "untimed" not in codes(signing.notices(test))
    assert "untimed" in codes(signing.notices(replace(test, timers=())))


def test_moved_corners_drop_outlines_keep_ruler_values_and_ask_again(clinic, arm, reader):
    test = clinic.photographed(clinic.pricked(), arm.path, reader)
    test = clinic.correct(
        test, redraw(MILK, 0, oval(arm, MILK, 6, 5)), ruler(EGG, 5, 4), Correction("remove", (PEANUT,))
    )
    corners = arm.px(*(np.add(arm.scene.pricks[index].at_mm, 0.7) for index in (0, 5, 9, 4)))
    moved = prick.read(set_corners(test, "photo 1", {1: corners}), reader, clinic.store.photos(test))
    assert [one.action for one in moved.corrections] == ["ruler"]
    assert (moved.reading.sites[EGG].longest_mm, moved.recheck) == (5, (MILK, PEANUT))
    assert {MILK, PEANUT} <= set(review.unsettled(review.confirm_flat(moved)))


def test_a_typed_size_never_follows_a_place_to_another_allergen(clinic):
    test = prick.set_panel(clinic.typed(), panels.put_site(FOODS, "kiwi", 4, 1))
    assert (test.reading.sites[HISTAMINE].longest_mm, test.reading.sites[PEANUT].longest_mm) == (6, None)


def test_two_points_on_a_ruler_give_the_scale(clinic, arm, refused):
    test = clinic.photographed(clinic.pricked(), arm.path)
    assert set_scale(test, "photo 1", (0, 0), (300, 400), 50).captures[0].mm_per_px == 0.1
    for apart_px, apart_mm in ((0, 50), (500, 2), (5, 50)):
        with refused("bad-scale"):
            set_scale(test, "photo 1", (0, 0), (0, apart_px), apart_mm)


@pytest.mark.parametrize(
    ("minutes", "phase"), [(5, "early"), (14.9, "early"), (15, "ready"), (20.9, "ready"), (40, "late")]
)
def test_a_timer_survives_a_restart_and_judges_the_photos_time(clinic, arm, reader, minutes, phase):
    test = clinic.photographed(clinic.pricked(), arm.path, reader, minutes)
    with clinic.open() as store:
        (test,) = store.active()
    assert [one.phase for one in timers.countdowns(test, clinic.at)] == [phase]
    test = review.confirm_flat(test, clinic.wait(hours=1))
    assert codes(timers.timing_notices(test)) == [f"too-{phase}"] * (phase != "ready")


def test_each_arm_has_its_own_timer(clinic):
    test = timers.start_timer(clinic.pricked("europe-inhalant"), "right", [2], clinic.wait(minutes=3))
    left, right = timers.countdowns(test, clinic.wait(minutes=13))
    assert (left.timer.strips, left.phase, right.remaining.seconds) == ((1,), "ready", 120)


def test_medicines_warn_without_blocking(clinic):
    test = clinic.signed(edit(clinic.typed(), medicines=("ketotifen", "beta-blocker", "vitamin D")))
    assert codes(signing.notices(test)) == ["medicines", "beta-blocker"]
