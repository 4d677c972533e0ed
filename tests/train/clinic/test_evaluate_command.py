import json
from pathlib import Path

import pytest

from edge.panels import load_panel


def test_outlines_give_a_report_and_overwrite_nothing(clinic, tagged, skinread, tmp_path):
    for name, taken in zip(("a", "b&amp;"), tagged, strict=True):
        clinic.add(name, taken)
    folder = clinic.index(
        "photo,patient,label,simulated,ita,<script>",
        "a.jpg,A,a.json,yes,-40",
        "b&amp;.jpg,B,b&amp;.json,yes,",
        "gone.jpg,C,a.json",
    )
    (out := tmp_path / "out").mkdir()
    (out / "evaluation.html").write_text("earlier")
    assert skinread("evaluate", folder, "--out", out).refused("gone.jpg")
    (result,) = skinread("evaluate", folder, "--out", out, "--skip-bad", "--json").objects
    report = Path(result.pop("report"))
    assert (out / "evaluation.html").read_text() == "earlier"
    assert json.loads(report.with_suffix(".json").read_text()) == result

    against = result["against"]["outlines"]
    assert against["wheals"] == 8 and against["found"] >= 7 and result["segmentation"]["dice"]["value"] > 0.7
    assert against["by_skin_tone"]["dark"]["sensitivity"]["total"] == 4
    for photo, agrees in (("a.jpg", True), ("b&amp;.jpg", False)):
        sizes = [row["outline"] for row in result["rows"] if row["photo"] == photo and row["outline"]]
        ratios = [size["paper_area_mm2"] / size["area_mm2"] for size in sizes]
        assert (ratios == pytest.approx([1] * 4, abs=0.02)) == agrees

    html = report.read_text(encoding="utf-8")
    assert "not clinical figures" in html and "Left out gone.jpg" in html
    assert "&lt;script&gt;" in html and "<script" not in html
    assert html.count("<img") == html.count('src="data:image/png') >= 7


def test_ruler_sizes_by_allergen_are_enough(clinic, on_strip, reader, skinread, tmp_path):
    clinic.add("a", on_strip)
    sites = sorted(
        (s for s in load_panel("europe-inhalant").sites if s.strip == 1), key=lambda s: (s.column, s.row)
    )
    lines = [
        f"a.jpg,A,europe-inhalant,{site.allergen},{prick.longest_mm},{prick.longest_mm}"
        for site, prick in zip(sites, on_strip.scene.pricks, strict=True)
    ]
    header = "photo,patient,panel,allergen,longest_mm,perpendicular_mm"
    ran = skinread("evaluate", clinic.index(header, *lines[::-1]), "--out", tmp_path / "out")
    assert ran.status == 0 and "Against the ruler" in ran.out
    result = json.loads((tmp_path / "out" / "evaluation.json").read_text())
    assert list(result["against"]) == ["ruler"] and result["segmentation"] is None
    read = reader.read(on_strip.path, load_panel("europe-inhalant")).sites
    shown_mm = {site.allergen: site.longest_mm for site in read if site.state == "measured"}
    rows = [row for row in result["rows"] if row["ruler"] and row["model"]]
    assert shown_mm and {row["ruler"]["allergen"]: row["model"]["longest_mm"] for row in rows} == shown_mm
    assert result["against"]["ruler"]["wheals"] == 3
    assert result["against"]["ruler"]["at_3_mm"]["specificity"]["total"] >= 7
    assert "names 0 of the sites" in clinic.faults(header, "a.jpg,A,europe-inhalant,brich,4,4")


def test_a_photo_with_nothing_in_it_gives_no_figures(clinic, skinread, tmp_path):
    clinic.photo("a.png")
    clinic.labelme("a.json")
    folder = clinic.index("photo,patient,label,scale", "a.png,1,a.json,0.2")
    (result,) = skinread("evaluate", folder, "--out", tmp_path / "out", "--json").objects
    assert (result["against"], result["area_mm2"], result["segmentation"]) == ({}, [], None)
    assert "label-empty" in [warning["code"] for warning in result["warnings"]]


def test_pen_rings_are_evaluated_in_place_of_the_network(clinic, shoot_strip, skinread, tmp_path):
    clinic.add("a", shoot_strip({1: 7, 3: 9, 8: 6}, ink="blue"))
    folder = clinic.index("photo,patient,label", "a.jpg,A,a.json")
    (result,) = skinread("evaluate", folder, "--pen", "--out", tmp_path / "out", "--json").objects
    against = result["against"]["outlines"]
    assert (result["method"], against["wheals"], against["found"]) == ("pen", 3, 3)
    assert against["longest_error_mm"]["value"] < 0.3
