from dataclasses import replace

import numpy as np
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import KNNImputer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, GroupShuffleSplit, KFold, cross_val_predict

from edge.errors import SkinreadError
from edge.patch.grades import parse_grade
from edge.patch.series import Keys
from train.patch.dataset import Request, load_dataset
from train.patch.fit import fit_forests
from train.patch.labels import LabelRule
from train.patch.metrics import screening_threshold
from train.patch.pipeline import Recipe
from train.patch.validation import assert_apart
from train.statistics import auc, bootstrap

PLAIN, TIMED = Keys("grade", "patient"), Keys("grade", "patient", "allergen", "hours")
SMALL = Recipe(trees=20)


def test_the_command_equals_a_plain_imbalanced_learn_run(command, table_of, tmp_path):
    rng = np.random.default_rng(1)
    values, patients = rng.normal(size=(120, 4)).round(3), np.repeat([f"p{n}" for n in range(20)], 6)
    labels = (values[:, 0] + rng.normal(0, 0.4, 120) > 0.6).astype(int)
    values[rng.random(120) < 0.1, 1] = np.nan
    table = table_of(
        [
            {"who": p, "y": y, **dict(zip("abcd", v, strict=True))}
            for p, y, v in zip(patients, labels, values, strict=True)
        ]
    )
    result = command("train", "patch", table, "--label", "y", "--patient", "who", "--out", tmp_path / "model")

    train, _ = next(GroupShuffleSplit(1, test_size=0.2, random_state=42).split(values, labels, patients))
    plain = make_pipeline(
        KNNImputer(n_neighbors=5, weights="distance"),
        SMOTE(random_state=42),
        RandomForestClassifier(200, max_depth=10, class_weight="balanced", random_state=42),
    )
    scores = cross_val_predict(
        plain, values[train], labels[train], groups=patients[train], cv=GroupKFold(5), method="predict_proba"
    )
    assert result["cv_auc"] == pytest.approx(roc_auc_score(labels[train], scores[:, 1]), abs=1e-9)
    assert result["cv_auc"] > 0.8
    assert result["features"] == list("abcd")


def test_labels_that_only_follow_the_patient_score_near_chance(table_of):
    rng = np.random.default_rng(2)
    values = np.repeat(rng.normal(size=(150, 5)), 4, axis=0) + rng.normal(0, 0.05, (600, 5))
    labels = np.repeat(rng.integers(2, size=150), 4)
    table = table_of(
        [
            {"patient": n // 4, "grade": labels[n], **dict(zip("abcde", values[n], strict=True))}
            for n in range(600)
        ]
    )
    by_row = cross_val_predict(
        RandomForestClassifier(20, random_state=0), values, labels, cv=KFold(3, shuffle=True, random_state=0)
    )
    assert roc_auc_score(labels, by_row) > 0.85
    assert 0.38 < fit_forests(load_dataset(Request(table, PLAIN)), SMALL)["single"].validated.cv_auc < 0.62


def test_a_planted_change_is_recovered(trained):
    bundle, forests = trained
    assert bundle.accuracy["change"]["test_auc"] > 0.97 > 0.93 > bundle.accuracy["single"]["cv_auc"]
    change = forests["change"]
    assert (
        change.spec.features[change.validated.model["model"].feature_importances_.argmax()] == "R_Aver_change"
    )
    assert "age_change" not in change.spec.features
    assert_apart(change.validated.split.test, forests["single"].validated.split.train)
    with pytest.raises(AssertionError, match="both sides"):
        assert_apart(change.validated.split.train, forests["single"].validated.split.train)


def test_the_test_patients_have_no_part_in_threshold_calibration_or_medians(antera):
    dataset = load_dataset(Request(antera, PLAIN))
    first = fit_forests(dataset, SMALL)["single"]
    rows = dataset.single
    held = np.isin(rows.patients, first.validated.split.test.patients)
    spoilt = replace(rows, positive=rows.positive ^ held, values=rows.values + 9 * held[:, None])
    assert fit_forests(replace(dataset, single=spoilt), SMALL)["single"].spec == first.spec


def test_the_screening_threshold_catches_95_percent():
    scores = np.arange(100) / 100 + 0.004
    assert screening_threshold(np.ones(100, bool), scores) == 0.05
    assert screening_threshold(np.ones(100, bool), scores + 0.6) == 0.5


@pytest.mark.parametrize(
    ("text", "grade"),
    [
        *[("–", "-"), ("0.0", "-"), ("'+", "+"), ("1", "+"), ("2+", "++"), ("+ + +", "+++"), ("?", "?+")],
        *[("+/-", "?+"), ("Irritant", "IR"), ("ＩＲ.", "IR"), ("not tested", "NT"), ("10", None), ("", None)],
    ],
)
def test_grades_as_typed(text, grade):
    assert parse_grade(text) == grade


@pytest.mark.parametrize(
    ("rule", "uses"),
    [
        (LabelRule(), "exclude negative exclude exclude positive positive"),
        (
            LabelRule(doubtful="positive", irritant="exclude"),
            "positive exclude exclude exclude positive positive",
        ),
        (LabelRule(positive=["++"]), "exclude negative exclude exclude negative positive"),
    ],
)
def test_every_grade_has_a_stated_use(table_of, rows, rule, uses):
    rows[0]["grade"], rows[1]["grade"], rows[2]["grade"] = "?+", "NT", ""
    dataset = load_dataset(Request(table_of(rows), PLAIN, rule))
    counted = {count.value: count.use for count in dataset.labels.counts}
    assert [counted[value] for value in ("?+", "IR", "NT", "(empty)", "+", "++")] == uses.split()
    assert len(dataset.single) == sum(c.rows for c in dataset.labels.counts if c.use != "exclude")
    assert "1 × NT" in dataset.notices[0].message


def test_columns_made_from_the_label_stay_out(table_of, rows):
    for number, row in enumerate(rows):
        allergic = "+" in row["grade"]
        row |= {"flag": int(allergic), "ICDRG day 3": number % 4, "notes": "avoid" if allergic else ""}
        row |= {
            "second reader": ["+", "-", "++"][number % 3],
            "sampleID": number,
            "advice": number * allergic or "",
        }
    selection = load_dataset(Request(table_of(rows), TIMED, drop=["AGE"])).selection
    assert [column.name for column in selection.columns] == [
        "sex",
        "where",
        "R_Aver",
        "C_L*",
        "V_Volume",
        "V_Max height",
    ]
    assert selection.source == "antera-3d"
    assert "flag" not in load_dataset(Request(table_of(rows), TIMED, keep=["flag"])).selection.left_out


def test_zero_volume_means_zero_height(table_of, rows):
    rows[0] |= {"V_Volume": 0, "V_Max height": ""}
    single = load_dataset(Request(table_of(rows), TIMED)).single
    volume, height = (single.values[:, single.features.index(name)] for name in ("V_Volume", "V_Max height"))
    assert (height[volume == 0] == 0).all()
    assert height[volume > 0].mean() > 0.4


def test_a_patients_height_and_a_skin_index_stay_as_they_are(table_of, rows):
    for number, row in enumerate(rows):
        row |= {"Height": 150 + row["age"], "Erythema index": number % 17, "index": number}
    single = load_dataset(Request(table_of(rows), TIMED)).single
    assert single.values[:, single.features.index("Height")].min() > 150
    assert "Erythema index" in single.features
    assert "index" not in single.features


def test_a_patients_own_numbers_do_not_make_an_unmeasured_row_count(table_of, rows):
    for row in rows:
        row |= {"weight": 40 + row["age"], "years in job": row["age"] - 18}
    rows[1] |= dict.fromkeys(("R_Aver", "C_L*", "V_Volume", "V_Max height"), "")
    dataset = load_dataset(Request(table_of(rows), PLAIN))
    assert 1 not in dataset.single.index
    assert [notice.code for notice in dataset.notices] == ["rows-unread"]


def test_a_strong_grade_that_counts_as_negative_is_pointed_out(antera):
    def codes(*positive):
        return [notice.code for notice in load_dataset(Request(antera, PLAIN, LabelRule(positive))).notices]

    assert "stronger-grade-negative" in codes("+")
    assert "stronger-grade-negative" not in codes("++", "+++")


def test_a_change_row_takes_the_later_label_and_needs_both_readings(table_of, rows):
    rows[0] |= {"grade": "-", "R_Aver": 1.0, "hours": "47.5 h"}
    rows[1] |= {"grade": "++", "R_Aver": 3.5}
    del rows[2]
    dataset = load_dataset(Request(table_of(rows), TIMED))
    change = dataset.change.rows
    assert (change.positive[0], change.values[0, change.features.index("R_Aver_change")]) == (True, 2.5)
    assert (len(change), dataset.change.sites_left_out) == (299, 1)
    assert [notice.code for notice in dataset.notices] == ["readings-missing"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"grade": "maybe"}, 'line 2: grade "maybe" is no grade'),
        ({"R_Aver": "<3"}, 'line 2: R_Aver "<3" is not a number'),
        ({"patient": ""}, "line 2: patient is empty"),
        ({"hours": 72}, "line 3: line 2 is already"),
    ],
)
def test_a_doubtful_cell_is_refused_by_its_line(table_of, rows, edit, message):
    rows[0] |= edit
    with pytest.raises(SkinreadError, match=message):
        load_dataset(Request(table_of(rows), TIMED))


def test_too_little_data_is_refused(table_of, rows):
    with pytest.raises(SkinreadError, match="Only 5 patients"):
        fit_forests(load_dataset(Request(table_of(rows[:60]), PLAIN)), SMALL)
    with pytest.raises(SkinreadError, match="0 rows are positive"):
        fit_forests(load_dataset(Request(table_of([row | {"grade": 0} for row in rows]), PLAIN)), SMALL)


def test_auc_equals_scikit_learns_with_ties():
    rng = np.random.default_rng(0)
    positive, scores = rng.random(200) < 0.3, rng.integers(5, size=200)
    assert auc(positive, scores) == pytest.approx(roc_auc_score(positive, scores))


def test_repeating_a_patients_rows_does_not_narrow_the_interval():
    values = np.random.default_rng(0).normal(size=40)
    (once,) = bootstrap(lambda rows: values[rows].mean(), np.arange(40))
    (tenfold,) = bootstrap(lambda rows: values.repeat(10)[rows].mean(), np.arange(40).repeat(10))
    assert (tenfold.low, tenfold.high) == pytest.approx((once.low, once.high))
    assert once.high - once.low == pytest.approx(2 * 1.96 * values.std() / 40**0.5, rel=0.1)


def test_percentages_are_measurements(rows, table_of):
    table = table_of([row | {"Area (%)": f"{index % 90}.5%"} for index, row in enumerate(rows)])
    single = load_dataset(Request(table, PLAIN)).single
    assert single.values[:3, single.features.index("Area (%)")].tolist() == [0.5, 1.5, 2.5]


@pytest.mark.parametrize("form", ["({}.5)", "{}.5-", "{}.5 mm", "{}.5%"])
def test_a_measurement_in_a_doubtful_form_is_refused_and_not_dropped(rows, table_of, form):
    table = table_of([row | {"R_Max": form.format(index)} for index, row in enumerate(rows)])
    with pytest.raises(SkinreadError, match=r"line 2: R_Max .* is not a number"):
        load_dataset(Request(table, PLAIN))
