import random
import re
from dataclasses import asdict

import pytest

from edge.errors import SkinreadError
from edge.panels import PanelSite
from edge.prick.ruler import ruler_size
from edge.prick.rules import RULES, check_options
from edge.prick.scoring import score_sites
from edge.prick.site import REASONS, Observation, shown
from edge.reports.sites_text import format_sites


def seen(allergen, size, *reasons):
    """`size` is a diameter, a pair of them, 0 for flat or None for unreadable."""
    site = PanelSite(allergen, 1, 1)
    if not size:
        return Observation(site, "unreadable" if size is None else "flat", reasons=reasons)
    return Observation(
        site, "measured", ruler_size(*(size if isinstance(size, tuple) else (size, size))), reasons
    )


def score(size, histamine=6, saline=0, rule="european", allergen="birch", age_months=None):
    return score_sites(
        [seen(allergen, size), seen("histamine", histamine), seen("saline", saline)], rule, age_months
    )


def codes(scored):
    return [warning.code for warning in scored.warnings]


@pytest.mark.parametrize(
    ("size", "histamine", "saline", "results"),
    [
        (7, 6, 0, "++++"),
        (0, 6, 0, "----"),
        ((3.6, 2), 6, 0, "+-+-"),
        (4, 9, 0, "+++-"),
        (4, 8, 0, "+++-"),
        (4.1, 8.1, 0, "++++"),
        (4, 6, 2, "++--"),
        (5.3, 6, 2.3, "++++"),
        (3.3, 3, 0.1 + 0.2, "++++"),
        (5, 6, 3, "??--"),
        (7, 6, 4, "??++"),
        (2, 6, 4, "----"),
        (0, 2.9, 0, "????"),
        (0, 3, 0, "----"),
        (7, 0, 0, "++++"),
        (7, None, 0, "+++?"),
        (0, None, 0, "????"),
        (7, 6, None, "????"),
        (0, 6, None, "--??"),
        (None, 6, 0, "    "),
    ],
)
def test_rules_and_controls(size, histamine, saline, results):
    signs = {"positive": "+", "negative": "-", "invalid": "?", None: " "}
    assert "".join(signs[score(size, histamine, saline, rule).sites[0].result] for rule in RULES) == results


@pytest.mark.parametrize(
    ("size", "printed", "result"),
    [(2.949, 2.9, "negative"), (2.95, 3, "positive"), (2.99, 3, "positive"), (3.0, 3, "positive")],
)
def test_rules_decide_on_the_value_shown(size, printed, result):
    site = score(size).sites[0]
    assert (site.longest_mm, site.result) == (printed, result)


def test_every_half_rounds_up_despite_float_error():
    for tenths in range(300):
        assert shown((tenths / 10 + (tenths + 1) / 10) / 2) == (tenths + 1) / 10


@pytest.mark.parametrize("rule", RULES)
def test_an_all_flat_panel_has_no_negative(rule):
    scored = score(0, 0, 0, rule)
    assert {(site.result, site.review) for site in scored.sites} == {("invalid", True)}
    assert not scored.controls.valid
    assert codes(scored) == ["histamine-failed"]


def test_missing_skipped_and_unread_controls_count_as_failed():
    skipped = Observation(PanelSite("histamine", 1, 1, tested=False), "not-tested")
    scored = score_sites([seen("cat", 0), seen("dog", 8), skipped])
    assert [site.result for site in scored.sites] == ["invalid", "invalid", None]
    assert codes(scored) == ["histamine-missing", "saline-missing"]
    assert codes(score(0, None, None)) == ["histamine-unread", "saline-unread"]


def test_an_unread_site_has_no_numbers_and_asks_for_review():
    site = score(None, allergen="peanut", age_months=12).sites[0]
    assert (site.longest_mm, site.area_mm2, site.histamine_index_area, site.cutoffs) == (None, None, None, ())
    assert site.review


@pytest.mark.parametrize(
    ("size", "histamine", "saline", "rule", "reasons"),
    [
        (7, 6, 0, "european", ()),
        (0, 6, 0, "european", ()),
        (2.4, 6, 0, "european", ()),
        (2.5, 6, 0, "european", ("near-threshold",)),
        (3.4, 6, 0, "european", ("near-threshold",)),
        (3.5, 6, 0, "european", ()),
        (5.2, 6, 2, "above-control", ("near-threshold", "control-doubtful")),
        (4, 9, 0, "european", ("rules-disagree",)),
        (0, 3.2, 0, "european", ("control-doubtful",)),
        (8, 3.2, 0, "european", ()),
        (8, 6, 2.8, "european", ("control-doubtful",)),
        (0, 6, 2.8, "european", ()),
    ],
)
def test_reasons_for_review(size, histamine, saline, rule, reasons):
    site = score(size, histamine, saline, rule).sites[0]
    assert (site.reasons, site.review) == (reasons, bool(reasons))


@pytest.mark.parametrize(
    ("controls", "results", "doubted"),
    [
        ([seen("histamine", 6, "merged"), seen("saline", 0)], ["negative", "positive"], ["cat"]),
        ([seen("histamine", 6), seen("saline", 0, "faint")], ["negative", "positive"], ["dog"]),
        ([seen("histamine", 6), seen("histamine", 7), seen("saline", 0)], ["negative", "positive"], []),
        (
            [seen("histamine", 6), seen("histamine", None), seen("saline", 0)],
            ["negative", "positive"],
            ["cat"],
        ),
        ([seen("histamine", 6), seen("histamine", 0), seen("saline", 0)], ["invalid", "positive"], ["cat"]),
        ([seen("histamine", 6), seen("saline", 0), seen("saline", 4)], ["negative", "invalid"], ["dog"]),
    ],
)
def test_flagged_and_repeated_controls(controls, results, doubted):
    scored = score_sites([seen("cat", 0), seen("dog", 9), *controls])
    assert [site.result for site in scored.sites[:2]] == results
    assert [site.allergen for site in scored.sites if "control-doubtful" in site.reasons] == doubted
    assert ("doubtful" in format_sites(scored.sites, scored.controls, scored.rule)) == bool(doubted)


def test_histamine_indices_need_a_valid_histamine():
    good, failed = score(3, 6).sites[0], score(3, 2).sites[0]
    assert (good.histamine_index_diameter, good.histamine_index_area) == (0.5, 0.25)
    assert (failed.histamine_index_diameter, failed.histamine_index_area) == (None, None)


@pytest.mark.parametrize(
    ("sizes", "saline", "warned"),
    [([0], 1, True), ([3, 4, 4, 3, 5], 0, True), ([3, 4, 4, 3, 9], 0, False), ([0] * 5, 0, False)],
)
def test_dermographism(sizes, saline, warned):
    sites = [seen(f"allergen {index}", size) for index, size in enumerate(sizes)]
    scored = score_sites([*sites, seen("histamine", 6), seen("saline", saline)])
    assert codes(scored) == ["dermographism"] * warned


def test_a_repeated_allergen_is_pointed_out():
    sites = [seen("cat", 0), seen("Cat", 8), seen("histamine", 6), seen("saline", 0)]
    assert codes(score_sites(sites)) == ["repeated-allergen"]


@pytest.mark.parametrize(
    ("allergen", "age_months", "cutoffs"),
    [
        ("Peanut", 12, [(4, True), (8, False), (8, True)]),
        ("peanut", 23.5, [(4, True), (8, True)]),
        ("peanut", 24, [(8, False), (8, True)]),
        ("Milk (cow’s)", 0, [(6, True)]),
        ("egg white", 60, [(7, True)]),
        ("sesame", 12, [(8, False)]),
        ("sesame", 60, []),
        ("peanut", None, []),
        ("peanut", 360, []),
        ("goat's milk", 12, []),
        ("egg yolk", 12, []),
    ],
)
def test_food_cutoffs_fit_the_food_and_the_age(allergen, age_months, cutoffs):
    site = score((8, 6), allergen=allergen, age_months=age_months).sites[0]
    assert [(cutoff.cutoff_mm, cutoff.reached) for cutoff in site.cutoffs] == cutoffs


@pytest.mark.parametrize(("size", "histamine", "saline"), [(2, 0, 0), (9, 6, 5)])
def test_a_cutoff_is_not_compared_against_a_failed_control(size, histamine, saline):
    site = score(size, histamine, saline, allergen="milk", age_months=60).sites[0]
    assert [cutoff.reached for cutoff in site.cutoffs] == [None]


@pytest.mark.parametrize(("rule", "age"), [("strict", None), ("european", -1), ("european", float("nan"))])
def test_bad_options_are_refused(rule, age):
    with pytest.raises(SkinreadError):
        check_options(rule, age)


def test_random_tests_keep_the_safety_rules_and_the_wording():
    rng = random.Random(1)
    for _ in range(400):
        size, histamine, saline = (rng.choice([None, 0, rng.uniform(0.5, 12), 3]) for _ in range(3))
        scored = score(size, histamine, saline, rng.choice(RULES), "peanut", rng.choice([12, 60]))
        site = scored.sites[0]
        assert (site.result is None) == (size is None)
        assert site.result != "negative" or shown(histamine) >= 3
        assert site.review or site.result in ("positive", "negative")
        text = f"{format_sites(scored.sites, scored.controls, scored.rule)} {asdict(scored)} {REASONS}"
        assert not re.search("sever[ei]|allergic|safe|mild|moderate|strong", text, re.IGNORECASE)
