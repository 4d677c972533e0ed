"""Planted outlines at 0.2 mm a pixel, so that each figure can be worked out by hand."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

from edge.prick.reading import Wheal
from train.clinic.geometry import circle
from train.evaluate.agreement import Paired, agreement
from train.evaluate.analysis import cautions
from train.evaluate.compare import compare
from train.evaluate.methods import AREAS, LONGEST, distributions, paired
from train.evaluate.outcomes import Sample, outcomes
from train.evaluate.performance import performance, segmentation, share
from train.evaluate.rows import rows_of
from train.evaluate.shapes import drawn_deviations, drawn_outline_mm, is_regular, ma1_mm2, ma2_mm2

HEADER = "photo,patient,label,mm_per_px,longest_mm,perpendicular_mm,x_px,y_px"


def wheals(*discs):
    return [
        Wheal(
            number,
            0,
            mm := 0.4 * r,
            mm,
            mm,
            np.pi * mm**2 / 4,
            (mm, mm),
            False,
            None,
            (),
            (),
            (),
            circle(np.array([x, y]), r).tolist(),
        )
        for number, (x, y, r) in enumerate(discs, 1)
    ]


def score(rows, reference):
    return performance(list(outcomes(rows, reference)))


def counts(share):
    return share.count, share.total


@pytest.fixture
def case(clinic):
    """Wheals of 8, 6, 4 and 2 mm, two flat sites, and skin to ignore."""
    clinic.photo("a.png")
    sites = [{"label": "site", "shape_type": "point", "points": [[x, 250]]} for x in (100, 250)]
    ignored = {"label": "ignore", "shape_type": "circle", "points": [[700, 500], [750, 500]]}
    tag = {"label": "tag", "shape_type": "rectangle", "points": [[50, 400], [170, 520]]}
    clinic.labelme(
        "a.json", [(100, 100, 20), (250, 100, 15), (400, 100, 10), (550, 100, 5)], [*sites, ignored, tag]
    )
    return clinic.cases(HEADER, "a.png,1,a.json,0.2,9,7,105,95", "a.png,1,,,5,5,400,100")[0]


@pytest.fixture
def rows(case):
    """The 8 is exact, the 6 reads 4.8, the 4 is missed and the 2 reads 3.2. Three more are false."""
    false = [(100, 250, 10), (400, 400, 10), (550, 400, 3)]
    return list(rows_of(case, wheals((100, 100, 20), (250, 100, 12), (550, 100, 8), *false, (700, 500, 15))))


def test_detection_is_the_papers_equation_and_a_miss_is_an_error(rows):
    result = score(rows, "outlines")
    assert (result.wheals, result.found, result.missed, result.false) == (4, 3, 1, 3)
    assert counts(result.detection) == (3, 7)
    assert counts(result.detection_ignoring_small_false) == (3, 6)
    assert counts(result.at_3_mm.sensitivity) == (2, 3)
    assert counts(result.at_3_mm.specificity) == (1, 4)
    assert counts(result.by_size["3 to 4.9 mm"].sensitivity) == (0, 1)
    assert counts(result.by_size["under 3 mm"].specificity) == (0, 1)
    assert result.longest_error_mm.value == pytest.approx((0 + 1.2 + 4 + 1.2) / 4, abs=0.01)


def test_dice_and_segmentation_accuracy(rows):
    result = segmentation(list(outcomes(rows, "outlines")))
    dice = 1 + 2 * 12**2 / (12**2 + 15**2) + 2 * 5**2 / (5**2 + 8**2)
    accuracy = 3 - np.pi / 4 * ((1 - (12 / 15) ** 2) + (1 - (5 / 8) ** 2))
    assert [result.dice.value, result.dice_found.value] == pytest.approx([dice / 4, dice / 3], abs=0.005)
    assert [result.accuracy.value, result.accuracy_found.value] == pytest.approx(
        [accuracy / 4, accuracy / 3], abs=0.005
    )


def test_a_miss_is_a_size_of_0_and_the_ruler_pairs_by_position(rows):
    sizes = paired(rows, LONGEST, "ML", "ruler")
    assert (sizes.first.tolist(), sizes.second.tolist()) == ([8, 0], [9, 5])
    assert sizes.found.second.tolist() == [9]
    assert paired(rows, AREAS, "MA1", "MA2").first == pytest.approx([np.pi * 16, np.pi * 6.25])
    assert {name: len(areas) for name, areas in distributions(rows).items()} == dict.fromkeys(AREAS, 2)


def test_the_papers_scaling_goes_by_the_tags_pixels(rows):
    expected_mm2 = np.pi * 20**2 / 120**2 * 900
    assert [rows[0].outline.paper_area_mm2, rows[0].model.paper_area_mm2] == pytest.approx(
        [expected_mm2] * 2, rel=0.005
    )
    assert rows[0].outline.area_mm2 == pytest.approx(np.pi * 16, rel=0.005)


def test_an_unreadable_site_is_wrong_either_way(case):
    sites = [
        SimpleNamespace(at_px=at, state="unreadable", wheal=None, review=True)
        for at in ((100, 100), (100, 250))
    ]
    calls = score(
        list(rows_of(case, wheals((100, 100, 20), (250, 100, 15), (400, 100, 10)), sites)), "outlines"
    ).at_3_mm
    assert (counts(calls.sensitivity), counts(calls.specificity)) == ((2, 3), (2, 3))
    assert (calls.unreadable, calls.wrong_unflagged) == (2, 0)


def test_ruler_sizes_alone_pair_by_position_and_never_by_size(clinic):
    clinic.photo("a.png")
    (case,) = clinic.cases(
        HEADER, "a.png,1,,0.2,8,8,100,100", "a.png,1,,,4,4,250,100", "a.png,1,,,0,,400,100"
    )
    rows = list(rows_of(case, wheals((250, 105, 20), (600, 400, 10))))
    assert paired(rows, LONGEST, "ML", "ruler").first.tolist() == [0, 8]
    result = score(rows, "ruler")
    assert (counts(result.detection), counts(result.at_3_mm.specificity)) == ((1, 3), (1, 2))
    assert not list(outcomes(rows, "outlines"))
    assert "paired-by-size" not in [notice.code for notice in cautions([case], rows, [])]


def test_ruler_sizes_with_no_position_pair_by_size_and_say_so(clinic):
    clinic.photo("a.png")
    (case,) = clinic.cases(HEADER, "a.png,1,,0.2,4", "a.png,1,,,12", "a.png,1,,,7")
    rows = list(rows_of(case, wheals((100, 100, 20), (300, 100, 10))))
    sizes = paired(rows, LONGEST, "ML", "ruler")
    assert sorted(zip(sizes.second, sizes.first, strict=True)) == [(4, 4), (7, 8), (12, 0)]
    assert np.isnan(score(rows, "ruler").at_3_mm.specificity.value)
    codes = {notice.code for notice in cautions([case], rows, [case.photo_id])}
    assert codes >= {"paired-by-size", "no-flat-sites", "trained-on", "few-patients"}


def test_agreement_matches_scipy():
    rng = np.random.default_rng(0)
    second = rng.uniform(5, 80, 60)
    first, patients = 1.1 * second + rng.normal(0, 4, 60), np.arange(60) // 5
    result = agreement(Paired(("a", "b"), first, second, patients, np.zeros(60, bool)))
    gaps, line = first - second, stats.linregress(second, first)
    assert [result.lower_limit.value, result.bias.value, result.upper_limit.value] == pytest.approx(
        gaps.mean() + np.array([-1.96, 0, 1.96]) * gaps.std(ddof=1)
    )
    assert [result.slope, result.intercept, result.pearson.value] == pytest.approx(line[:3])
    assert result.trend.value == pytest.approx(stats.linregress((first + second) / 2, gaps).slope)
    assert result.wilcoxon_p == pytest.approx(stats.wilcoxon(first, second).pvalue)
    assert result.wilcoxon_by_patient_p == pytest.approx(
        stats.wilcoxon(gaps.reshape(12, 5).mean(axis=1)).pvalue
    )


def test_sizes_that_never_vary_have_no_correlation_or_test():
    same = np.full(5, 0.1 + 0.2)
    result = agreement(Paired(("a", "b"), same, np.full(5, 0.3), np.arange(5), np.zeros(5, bool)))
    assert result.bias.value == 0 and np.isnan([result.pearson.value, result.wilcoxon_p]).all()


def test_intervals_go_by_patient_and_are_never_empty():
    patients = np.arange(100) // 10
    together, spread = (
        share(Sample(right * 1.0, patients)) for right in (patients >= 2, np.arange(100) % 10 >= 2)
    )
    assert together.value == spread.value == 0.8 and together.low < spread.low - 0.1
    assert share(Sample(np.ones(100), patients)).low == pytest.approx(0.025**0.01)
    assert np.isnan(share(Sample(np.ones(10), np.zeros(10))).low)


def test_a_comparison_tells_better_from_worse(case, rows):
    exact = list(rows_of(case, wheals((100, 100, 20), (250, 100, 15), (400, 100, 10), (550, 100, 5))))
    names = list("abcdef")
    poor, good = ([replace(row, patient=name) for name in names for row in own] for own in (rows, exact))
    result = compare(poor, good, names)
    assert result.figures["detection"].change.value == pytest.approx(1 - 3 / 7)
    assert [result.verdict, compare(good, poor, names).verdict, compare(good, good, names).verdict] == [
        "better",
        "worse",
        "unclear",
    ]


def test_two_diameters_fail_on_irregular_shapes_and_outlines_do_not():
    assert (ma1_mm2(8, 4), ma2_mm2(8, 4)) == pytest.approx((9 * np.pi, 8 * np.pi))
    regular, irregular = drawn_deviations(True, 20), drawn_deviations(False, 20)
    assert regular["MA2"].mean < 2 and irregular["MA2"].mean > 20
    assert (
        max(
            group[name].largest
            for group in (regular, irregular)
            for name in ("pixel count", "traced outline")
        )
        < 3
    )
    rng = np.random.default_rng(0)
    assert all(is_regular(drawn_outline_mm(rng, kind)) == kind for kind in (True, False) * 10)


def test_no_gain_makes_up_for_a_lost_positive(case):
    exact = list(rows_of(case, wheals((100, 100, 20), (250, 100, 15), (400, 100, 10), (550, 100, 5))))
    old = list(rows_of(case, wheals((100, 100, 24), (250, 100, 18), (400, 100, 13), (550, 100, 7))))
    lossy = list(rows_of(case, wheals((100, 100, 20), (250, 100, 15), (400, 100, 7), (550, 100, 5))))
    names = list("abcdef")
    new = [replace(row, patient=name) for name in names for row in (lossy if name == "a" else exact)]
    result = compare([replace(row, patient=name) for name in names for row in old], new, names)
    assert result.figures["dice"].change.low > 0 and result.figures["sensitivity"].change.high == 0
    assert result.verdict == "mixed"
