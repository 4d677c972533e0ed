import shutil

import pytest

from train.clinic.folder import check_folder

HEADER = "photo,patient,label,mm_per_px,longest_mm,x_px,y_px"


@pytest.fixture
def labelled(clinic):
    for name in "ab":
        clinic.photo(f"{name}.png")
        clinic.labelme(f"{name}.json", [(100, 100, 15)])
    shutil.copy(clinic.folder / "a.png", clinic.folder / "copy.png")
    return clinic


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (["gone.png,1,a.json,0.2"], "gone.png"),
        (["a.png,1,gone.json,0.2"], "gone.json is missing"),
        (["a.png,,a.json,0.2"], "no patient"),
        (["a.png,1,,0.2"], "no label and no ruler size"),
        (["a.png,1,a.json,"], "no scale"),
        (["a.png,1,a.json,5"], "outside 0.005 to 1"),
        (["a.png,1,a.json,0.2", "a.png,2,a.json,0.2"], "differs from line 2"),
        (["a.png,1,a.json,0.2", "copy.png,2,b.json,0.2"], "same photo as a.png"),
        (["a.png,1,a.json,0.2", "b.png,2,a.json,0.2"], "has the label of a.png"),
        (["a.png,1,a.json,0.2,5", "a.png,1,,,6"], "ruler sizes for 2"),
        (["a.png,1,,0.2,5,900,10"], "900,10 is outside"),
        (["a.png,1,,0.2,5,90,"], "only one of x_px and y_px"),
        (["a.png,1,,0.2,5,90,10", "a.png,1,,0.2,6,90,10"], "two ruler sizes"),
        (["a.png,1,,0.2,big"], "not a number"),
    ],
)
def test_a_fault_is_named(labelled, rows, words):
    assert words in labelled.faults(HEADER, *rows)


def test_an_index_as_a_spreadsheet_saves_it(labelled):
    a, b = labelled.cases(
        "\ufeffImage;Patient ID;Mask;Scale;Longest (mm);Perpendicular (mm)",
        "a.png;007;a.json;0,2;4,5;6",
        "b.png;7;b.json;0,2;;",
    )
    assert a.entry.patient == b.entry.patient
    assert a.setup.mm_per_px == 0.2
    assert [(r.longest_mm, r.perpendicular_mm) for r in (*a.rulers, *b.rulers)] == [(6, 4.5)]


def test_what_is_not_used_is_said(labelled):
    labelled.photo("forgotten.jpg")
    folder = check_folder(
        labelled.index("photo,patient,label,scale,Longest (cm)", "a.png,1,a.json,0.2,0.5"), True
    )
    said = {notice.code: notice.message for notice in folder.notices}
    assert "Longest (cm)" in said["unused-columns"]
    assert "forgotten.jpg" in said["not-in-index"]


def test_every_fault_is_named_before_training_starts(labelled, skinread, tmp_path):
    folder = labelled.index(HEADER, "a.png,1,gone.json,0.2", "b.png,2,b.json,0.2", "copy.png,3,,0.2,4")
    ran = skinread("train", "wheal", folder, "--out", tmp_path / "run")
    assert ran.refused("2 of 3 photos") and "gone.json" in ran.err and "copy.png: it has no label" in ran.err
    assert not (tmp_path / "run").exists()
    checked = skinread("train", "wheal", folder, "--check", "--json")
    assert checked.status == 2
    assert [fault["photo"] for fault in checked.objects[0]["faults"]] == ["a.png", "copy.png"]
    assert skinread("train", "wheal", folder, "--skip-bad", "--out", tmp_path / "run").refused(
        "Only 1 patient"
    )
    assert skinread("evaluate", tmp_path).refused("no index.csv")
