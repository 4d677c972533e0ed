import re

import pytest
from scipy.stats import fisher_exact

from edge.errors import SkinreadError
from edge.patch.series import Keys
from train.patch.dataset import Request, load_dataset
from train.patch.study import report
from train.patch.study.associations import find_associations
from train.patch.study.context import QUICK, Study


def test_the_whole_study_finds_what_was_planted(command, antera, tmp_path):
    columns = (
        "--label grade --patient patient --site allergen --hours hours --allergen allergen --location where"
    )
    result = command("study", antera, *columns.split(), "--quick", "--out", tmp_path)
    page = (tmp_path / "study.html").read_text("utf-8")
    assert result["skipped"] == {}
    assert re.findall("<h2>(.*?)</h2>", page) == list(report.SECTIONS)
    assert "adding the change helps" in page
    assert "Fold 5</th></tr>\n<tr><td>R_Aver</td>" in page
    assert "Benjamini-Hochberg</th></tr>\n<tr><td>HEMA</td><td>work</td>" in page
    assert "<td>sex: f</td>" in page
    assert "&lt;b&gt;own cream" in page
    assert "<b>" not in page
    assert not re.search('(src|href)="(?!data:)', page)


def test_associations_count_each_patient_once(antera):
    study = Study(load_dataset(Request(antera, Keys("grade", "patient"))), QUICK, "allergen", ["where"])
    found = find_associations(study)
    assert {sum(one.counts) for one in found} == {50}
    best = min(found, key=lambda one: one.p)
    assert best.p == pytest.approx(fisher_exact([best.counts[:2], best.counts[2:]]).pvalue)
    assert best.bonferroni == pytest.approx(best.p * 6 * 3)
    assert {one.allergen for one in found if one.bonferroni < 0.05} == {"HEMA"}
    with pytest.raises(SkinreadError, match='no column "wher"'):
        Study(study.dataset, QUICK, "allergen", ["wher"])


def test_a_location_may_be_a_column_of_ticks(table_of, rows):
    for row in rows:
        row["work"] = "x" if "work" in row["where"] else ""
    dataset = load_dataset(Request(table_of(rows), Keys("grade", "patient")))
    ticked, named = (find_associations(Study(dataset, QUICK, "allergen", [c])) for c in ("work", "where"))
    assert [one.counts for one in ticked] == [one.counts for one in named if one.location == "work"]


def test_a_section_that_the_table_cannot_support_says_why(table_of, rows, monkeypatch):
    binary = [{"patient": r["patient"], "grade": int("+" in r["grade"]), "R_Aver": r["R_Aver"]} for r in rows]
    monkeypatch.delitem(report.SECTIONS, "Models")
    made = report.make_report(Study(load_dataset(Request(table_of(binary), Keys("grade", "patient"))), QUICK))
    assert list(made.skipped) == [
        "Cohort",
        "Time configurations",
        "Change features, paired",
        "Severity",
        "Allergen and location",
    ]
    assert "Skipped. It needs readings of the same sites at two times" in made.html
