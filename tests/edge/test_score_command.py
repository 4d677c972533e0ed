import json

import pytest

from edge.cli import main

HEAD = "allergen,longest_mm,perpendicular_mm\n"
CONTROLS = "histamine,6,5\nsaline,0,0\n"


@pytest.fixture
def run(tmp_path, capsys):
    def score(text, *options):
        (tmp_path / "t.csv").write_text(text, "utf-8")
        status = main(["score", str(tmp_path / "t.csv"), *options])
        return status, *capsys.readouterr()

    return score


def test_json(run):
    status, out, err = run(f"{HEAD}peanut,8,6.5\n{CONTROLS}", "--json", "--age-months", "60")
    assert (status, err, out.count("\n")) == (0, "", 1)
    reading = json.loads(out)
    peanut = reading.pop("sites")[0]
    assert reading.pop("controls")["valid"]
    assert reading == {"schema": 1, "wheals": [], "rule": "european", "warnings": []}
    assert (peanut["mean_mm"], peanut["area_mm2"], peanut["longest_interval_mm"]) == (7.3, 40.8, [7.5, 8.5])
    assert [cutoff["study"] for cutoff in peanut["cutoffs"]] == ["Sporik 2000", "Roberts 2005"]


@pytest.mark.parametrize(
    ("sizes", "rule", "expected"),
    [
        ("0,0", "european", ["flat", 0, 0, "negative", []]),
        ("0,", "european", ["flat", 0, 0, "negative", []]),
        (",", "european", ["unreadable", None, None, None, ["not-read"]]),
        ("-,-", "european", ["unreadable", None, None, None, ["not-read"]]),
        (",5", "european", ["unreadable", None, None, None, ["one-diameter"]]),
        ("N/T,", "european", ["not-tested", None, None, None, []]),
        ("7,", "european", ["measured", 7, None, "positive", ["one-diameter"]]),
        ("7,", "mean-diameter", ["measured", 7, None, None, ["one-diameter"]]),
        ("5,7", "european", ["measured", 7, 6, "positive", ["diameters-swapped"]]),
    ],
)
def test_ruler_entries(run, sizes, rule, expected):
    site = json.loads(run(f"{HEAD}cat,{sizes}\n{CONTROLS}", "--json", "--rule", rule)[1])["sites"][0]
    assert [site[key] for key in ("state", "longest_mm", "mean_mm", "result", "reasons")] == expected


def test_a_clinic_that_records_only_the_longest_diameter(run):
    sites = json.loads(run(f"{HEAD}histamine,6,\nsaline,0,\ncat,2,\n", "--json")[1])["sites"]
    assert [site["result"] for site in sites] == ["positive", "negative", "negative"]
    assert not any(site["review"] for site in sites)


def test_text_shows_failed_controls_reasons_and_cutoffs(run):
    status, out, _ = run(f"{HEAD}histamine,0,0\nsaline,0,0\npeanut,9,8\negg,,\n", "--age-months", "12")
    assert status == 0
    for words in (
        "Controls: NOT VALID",
        "NOT READ  REVIEW: no size given",
        "HealthNuts",
        "Warning: Histamine",
    ):
        assert words in out


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (f"{HEAD}cat,-4,3\n", [], 'line 2: longest_mm "-4"'),
        (f"{HEAD}cat,450,3\n", [], "0 to 100 mm"),
        (f"{HEAD}cat,4,5,3,5\n", [], "under no heading"),
        (f"skip,{HEAD}yes,cat,4,3\n", [], "not tested but has a size"),
        (f"Patient ID,{HEAD}1,histamine,6,5\n2,cat,0,0\n", [], "several patients"),
        (f"MRN,{HEAD}1,histamine,6,5\n2,cat,0,0\n", [], 'column "MRN"'),
        (f"Name,{HEAD}A,histamine,6,5\nA,saline,0,0\nB,cat,0,0\n", [], "several patients"),
        (HEAD + CONTROLS, ["--rule", "strict"], "half-histamine"),
        (HEAD + CONTROLS, ["--age-months", "-3"], "-3 months"),
    ],
)
def test_refusals(run, text, options, cause):
    status, out, err = run(text, *options)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_a_column_that_labels_each_row_names_no_patient(run):
    assert run(f"ID,Patient,{HEAD}1,A,histamine,6,5\n2,a,saline,0,0\n3,,cat,0,0\n")[0] == 0
