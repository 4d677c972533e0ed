import shutil
import subprocess
import sys

import pytest

from edge.errors import SkinreadError
from edge.patch.reader import PatchReader
from edge.patch.series import Keys, site_series
from edge.tables import parse_table


def test_rows_that_were_not_read_get_no_score(trained, table_of, rows):
    rows[1] |= dict.fromkeys(("R_Aver", "C_L*", "V_Volume", "V_Max height"), "")
    rows[3]["grade"], rows[5]["sex"], rows[7]["R_Aver"], rows[9]["hours"] = "NT", "other", "", 96
    reading = PatchReader(trained[0].folder).read_table(table_of(rows[:10], delimiter=";"))
    results = [site.result for site in reading.sites]
    assert [(results[n].state, results[n].score, results[n].band) for n in (1, 3)] == [
        ("unreadable", None, None),
        ("not-tested", None, None),
    ]
    assert "unknown-category" in reading.sites[5].reasons
    assert "imputed" in reading.sites[7].reasons
    assert any("not 48 to 96 h" in warning.message for warning in reading.warnings)


def test_a_site_named_otherwise_on_its_second_day_is_flagged(trained, table_of, rows):
    reader = PatchReader(trained[0].folder)
    rows[3][reader.model.keys.site] = "misspelt"
    reading = reader.read_table(table_of(rows[:10]))
    assert [n for n, site in enumerate(reading.sites) if "reading-missing" in site.reasons] == [3]
    assert "reading-missing" in {warning.code for warning in reading.warnings}


def test_a_patient_typed_in_several_ways_has_one_angry_back(trained, table_of, rows):
    reader = PatchReader(trained[0].folder)
    keys, scores = (
        reader.model.keys,
        [site.result.score for site in reader.read_table(table_of(rows[::2])).sites],
    )
    reacting = rows[2 * scores.index(max(scores))]
    names = ("P7", "p7", "P7.", "p7.", "P7")
    table = table_of([reacting | {keys.patient: name, keys.site: n} for n, name in enumerate(names)])
    (warning,) = [one for one in reader.read_table(table).warnings if one.code == "angry-back"]
    assert warning.message.startswith("Patient P7: 5 sites")


def test_a_forest_from_another_camera_refuses_photos(command, trained):
    refusal = command("patch", "any.jpg", "--hours", 72, "--at", "1,1", "--model", trained[0].folder)
    assert "antera-3d measurements" in refusal


def test_the_shipped_forest_refuses_another_cameras_table(command, antera):
    assert "give --model" in command("patch", "--table", antera)


def test_a_damaged_forest_is_refused(trained, antera, tmp_path):
    folder = shutil.copytree(trained[0].folder, tmp_path / "copy")
    shutil.copy(folder / "change-float32.npz", folder / "single-float32.npz")
    with pytest.raises(SkinreadError, match="damaged"):
        PatchReader(folder).read_table(antera)


def test_scoring_needs_no_runtime_and_no_training_package(trained, antera):
    blocked = ["ai_edge_litert", "onnxruntime", "sklearn", "scipy", "shap"]
    script = f"import sys; sys.modules.update(dict.fromkeys({blocked}))\n"
    script += "from edge.cli import main; sys.exit(main())"
    words = ["patch", "--table", antera, "--model", trained[0].folder]
    assert (
        b"HIGH"
        in subprocess.run([sys.executable, "-c", script, *words], capture_output=True, check=True).stdout
    )


def test_a_site_typed_another_way_is_the_same_site():
    text = "site,hours\nown cream,48\nOwn  cream.,72\nｏｗｎ cream,96\n"
    table = parse_table(text, "t", ["site"])
    assert site_series(table, Keys("grade", "patient", "site", "hours")) == [{48: 0, 72: 1, 96: 2}]


def test_a_state_of_residence_is_no_grade(trained, table_of, rows):
    table = table_of(
        [row | {"state": state} for row, state in zip(rows, ("NT", "ND", "not-tested"), strict=False)]
    )
    states = [site.result.state for site in PatchReader(trained[0].folder).read_table(table).sites]
    assert states == ["measured", "measured", "not-tested"]
