import base64
import csv
import io
import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pypdfium2
import pytest
from fhir.resources.R4B.bundle import Bundle

from edge import PatchReader, load_panel, load_patch_panel
from edge.practice import PHOTO
from edge.practice.patch import read_practice_patch
from edge.prick.corrections import Correction, ruler
from edge.records import panels, patch, signing, timers
from edge.records.export import report_of
from edge.records.record import edit
from edge.reports.crops import SIDE_MM, prick_crop, wheal_of
from edge.reports.fhir import fhir_bundle
from edge.reports.files import report_files, report_pdf
from edge.reports.handout import handout_pdf
from edge.reports.report import patch_report, prick_report
from edge.reports.results import results_csv
from edge.reports.spreadsheet import csv_bytes
from tests.edge.records.clinic import BORN, LIFTED, NAME, NUMBER, PATCH_PANEL, SIGNER, back

FIVE = {"reading.json", "overlay.jpg", "report.pdf", "results.csv", "fhir.json"}


def pages(pdf):
    return [" ".join(page.get_textpage().get_text_range().split()) for page in pypdfium2.PdfDocument(pdf)]


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def resources(bundle, kind):
    """Of a bundle that validates, and whose references all lead somewhere."""
    Bundle.model_validate(bundle)
    urls = [entry["fullUrl"] for entry in bundle["entry"]]
    assert len(set(urls)) == len(urls)
    assert set(re.findall(r'"reference": "(.*?)"', json.dumps(bundle))) <= set(urls)
    return [entry["resource"] for entry in bundle["entry"] if entry["resource"]["resourceType"] == kind]


def outcome(observation):
    """The value, the call and the reason for there being none."""

    def code(concept):
        return concept and concept["coding"][0]["code"]

    value = (
        observation["valueQuantity"]["value"]
        if "valueQuantity" in observation
        else code(observation.get("valueCodeableConcept"))
    )
    return (
        value,
        code(observation.get("interpretation", [None])[0]),
        code(observation.get("dataAbsentReason")),
    )


@pytest.fixture
def mixed(clinic):
    """Milk is negative, egg contaminated, peanut positive and sesame not tested."""
    return clinic.correct(clinic.typed(), Correction("contaminated", (2,)), Correction("not-tested", (4,)))


def test_twenty_sites_fit_one_page_with_their_pictures(clinic, shoot_strip, reader):
    test = timers.start_timer(clinic.pricked("europe-inhalant"), "right", [2], clinic.at)
    test = clinic.photographed(
        clinic.photographed(test, PHOTO), shoot_strip({2: 8}, number=2).path, reader, 9
    )
    machine_mm = test.reading.sites[3].longest_mm
    test = edit(
        clinic.correct(test, ruler(3, 12, 7)), medicines=("ketotifen", "beta-blocker"), note="A note. " * 20
    )
    (draft,) = pages(report_pdf(report_of(clinic.store, test)))
    assert draft.count("NOT SIGNED") == 2
    pdf = report_pdf(report_of(clinic.store, clinic.signed(test)))
    (page,) = pages(pdf)
    model = test.reading.model
    facts = [
        NAME,
        str(BORN),
        NUMBER,
        "pricked 2026-03-02 09:00, read at 25 min",
        "too late",
        "european",
        "Controls valid",
    ]
    facts += [
        "ketotifen",
        "12.0 × 7.0 mm",
        f"ruler (machine: {machine_mm} mm)",
        SIGNER,
        model.sha256[:16],
        model.limits,
    ]
    assert [
        text for text in (*facts, *(site.allergen for site in test.panel.sites)) if text not in page
    ] == []
    assert "NOT SIGNED" not in page and "REVIEW" not in page
    assert (
        sum(
            one.type == pypdfium2.raw.FPDF_PAGEOBJ_IMAGE
            for one in pypdfium2.PdfDocument(pdf)[0].get_objects()
        )
        == 20
    )


def test_a_crop_shows_its_own_wheal_to_scale(reader):
    reading = reader.read(PHOTO, load_panel("common-foods"))
    (image,), site = prick_report(reading).images.values(), reading.sites[3]
    crop = np.asarray(prick_crop(image, reading, 0, site.at_px, wheal_of(reading, 3), 360))
    drawn = np.argwhere((crop == (0, 255, 200)).all(axis=-1))[::5] * SIDE_MM / 360
    assert np.linalg.norm(drawn[:, None] - drawn, axis=-1).max() == pytest.approx(site.longest_mm, abs=0.4)


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("Žółć Παράδειγμα Пример", "Žółć Παράδειγμα Пример"),
        ("<b>A</b> &amp; <img src='x'/>", "<b>A</b> &amp; <img src='x'/>"),
        ("Example 例 אב 😀", "Example [U+4F8B] [U+05D0][U+05D1] [U+1F600]"),
    ],
)
def test_names_print_as_typed_and_no_character_is_dropped(clinic, name, printed):
    panel = panels.put_site(load_panel("common-foods"), name, 4, 1)
    test = clinic.signed(edit(clinic.typed(None, panel, clinic.store.add_patient(name, BORN)), note=name))
    files = report_files(report_of(clinic.store, test))
    for file, times in (("report.pdf", 4), ("patient.pdf", 3)):
        (page,) = pages(files[file])
        assert page.count(printed) == times
        assert ("Unicode number" in page) == ("[U+" in printed)
    assert rows(files["results.csv"])[3]["allergen"] == name


def test_a_long_test_runs_on_and_names_the_patient_on_each_page(clinic):
    panel = load_panel("common-foods")
    for number in range(70):
        panel = panels.put_site(panel, f"allergen {number}. " + "long name " * 12, number + 1, 3)
    every = pages(
        report_pdf(report_of(clinic.store, edit(clinic.typed(None, panel), note="A note. " * 2000)))
    )
    assert len(every) > 2 and all(NUMBER in page and "NOT SIGNED" in page for page in every)
    assert all(f"allergen {number}." in " ".join(every) for number in range(70))


def test_an_unread_site_is_never_zero_or_negative(clinic, mixed):
    files = report_files(report_of(clinic.store, clinic.signed(mixed)))
    table = [(row["state"], row["longest_mm"], row["result"]) for row in rows(files["results.csv"])[1:5]]
    assert table == [
        ("flat", "0", "negative"),
        ("unreadable", "", ""),
        ("measured", "9", "positive"),
        ("not-tested", "", ""),
    ]
    bundle = json.loads(files["fhir.json"])
    outcomes = list(map(outcome, resources(bundle, "Observation")[1:5]))
    assert outcomes == [
        (0, "NEG", None),
        (None, None, "error"),
        (9, "POS", None),
        (None, None, "not-performed"),
    ]
    assert (
        base64.b64decode(resources(bundle, "DiagnosticReport")[0]["presentedForm"][0]["data"])
        == files["report.pdf"]
    )
    assert re.search("egg white 1/1/3 marked contaminated[^0-9]* NOT READ", pages(files["report.pdf"])[0])
    (page,) = pages(files["patient.pdf"])
    assert (
        "reacted to • peanut No clear result for egg white No reaction was found to cow's milk, hazelnut"
        in page
    )
    assert not re.search("allergic|safe|severe|histamine", page)


def test_failed_controls_keep_the_millimetres_and_give_no_call(clinic):
    report = report_of(clinic.store, clinic.signed(clinic.typed({3: 2})))
    assert outcome(resources(fhir_bundle(report), "Observation")[3]) == (2, None, None)
    assert "NOT VALID" in pages(report_pdf(report))[0]
    (page,) = pages(handout_pdf(report))
    assert "No reaction was found" not in page and "did not work" in page


def test_an_allergen_with_one_unread_site_is_not_cleared_by_its_other(clinic):
    test = clinic.typed(None, panels.put_site(load_panel("common-foods"), "cod", 2, 1))
    test = clinic.signed(clinic.correct(test, Correction("contaminated", (1,))))
    (page,) = pages(handout_pdf(report_of(clinic.store, test)))
    assert "No clear result for cod" in page and page.count("cod") == 1


def test_a_doubtful_chamber_asks_for_review_until_it_is_graded(clinic):
    reading = read_practice_patch(PatchReader())
    (page,) = pages(report_pdf(patch_report(reading)))
    assert page.count("REVIEW") == sum(site.review for site in reading.sites) > 0
    assert "REVIEW" not in pages(report_pdf(report_of(clinic.store, clinic.patch_test())))[0]


def test_the_patient_gets_no_page_before_signing(clinic, mixed, refused):
    with refused("not-signed"):
        handout_pdf(report_of(clinic.store, mixed))


def test_fhir_ids_stay_from_draft_to_amendment(clinic, mixed):
    signed = clinic.signed(mixed)
    amended = clinic.signed(clinic.correct(signing.amend(signed, "misread"), ruler(1, 4, 4)))
    bundles = [
        fhir_bundle(report_of(clinic.store, test)) for test in (mixed, signed, amended, clinic.typed())
    ]
    assert [resources(one, "DiagnosticReport")[0]["status"] for one in bundles[:3]] == [
        "preliminary",
        "final",
        "amended",
    ]
    *same, other = ({one["id"] for one in resources(bundle, "Observation")} for bundle in bundles)
    assert same[0] == same[1] == same[2] and not same[0] & other
    assert set(re.findall(r'sct", "code": "(\d+)', json.dumps(bundles))) == {"37968009", "66480008"}


def test_patch_grades_stay_distinct_in_every_form(clinic):
    files = report_files(report_of(clinic.store, clinic.signed(clinic.patch_test())))
    table = rows(files["results.csv"])
    assert [row["final_grade"] for row in table[::2]] == [
        "'-",
        "'+",
        "'-",
        "'-",
        "IR",
        "'-",
        "?+",
        "NT",
        "'++",
        "",
    ]
    assert (table[2 * LIFTED]["state"], table[2 * LIFTED]["score"], table[0]["patient_number"]) == (
        "lifted",
        "",
        f"'{NUMBER}",
    )
    observations = resources(json.loads(files["fhir.json"]), "Observation")
    assert [outcome(observations[3 * index]) for index in (0, 1, 4, 6, 7, LIFTED)] == [
        ("negative", "NEG", None),
        ("weak-positive", "POS", None),
        ("irritant", None, None),
        ("doubtful", None, None),
        (None, None, "not-performed"),
        (None, None, "error"),
    ]
    assert outcome(observations[1]) == ("negative", None, None)  # at 48 h
    (page,) = pages(files["report.pdf"])
    assert re.search(
        r"colophonium 1/2/4 strong positive \(\+\+\) Relevance: current .*?\[\+\] .*?\[\+\+\] ", page
    )
    assert "the chamber lifted" in page
    assert pages(files["patient.pdf"])[0].count("•") == 2
    lifted = json.loads(files["reading.json"])["sites"][LIFTED]
    assert (lifted["state"], lifted["reasons"]) == ("unreadable", ["lifted"])
    assert {(visit["score"], visit["band"]) for visit in lifted["visits"]} == {(None, None)}


def test_a_draft_says_when_its_reading_is_out_of_date(clinic, mixed):
    assert "have changed" not in pages(report_pdf(report_of(clinic.store, mixed)))[0]
    assert "have changed" in pages(report_pdf(report_of(clinic.store, replace(mixed, stale=True))))[0]


def test_an_unfinished_patch_test_clears_nothing(clinic):
    test = patch.add_day(clinic.strips_off(load_patch_panel("true-test")), at=clinic.wait(minutes=30))
    report = report_of(clinic.store, clinic.signed(clinic.graded(test, {})))
    assert "NEG" not in {outcome(one)[1] for one in resources(fhir_bundle(report), "Observation")}
    assert "negative (-) so far" in pages(report_pdf(report))[0]
    assert "No reaction was found" not in pages(handout_pdf(report))[0]
    assert {row["warnings"] for row in rows(results_csv(report))} == {"incomplete"}


def test_a_simulated_test_says_so_in_every_form(clinic, mixed):
    files = report_files(report_of(clinic.store, replace(clinic.signed(mixed), simulated=True)))
    assert all("SIMULATED" in pages(files[name])[0] for name in ("report.pdf", "patient.pdf"))
    assert rows(files["results.csv"])[0]["simulated"] == "True"
    assert all("HTEST" in str(entry["resource"]["meta"]) for entry in json.loads(files["fhir.json"])["entry"])


def test_text_that_a_spreadsheet_would_change_is_marked_as_text():
    changed = [
        "=1+1",
        " =A1",
        "+",
        "-",
        "@x",
        "\tx",
        "007",
        "1-2",
        "1E5",
        "3/4",
        "Mar 1",
        "12 pm",
        "true",
        "#N/A",
        "5%",
    ]
    kept = ["?+", "IR", "egg", "May", "Ara h 2", "2-hydroxyethyl methacrylate", 'a, "b"\nc', "Пример"]
    content = csv_bytes(["text"], [[text] for text in (*changed, *kept, -1.5)])
    assert content.startswith(b"\xef\xbb\xbf")
    assert [row["text"] for row in rows(content)] == [*(f"'{text}" for text in changed), *kept, "-1.5"]


def test_out_writes_five_files_and_a_batch_one_combined_table(skinread, tmp_path):
    (bad := tmp_path / "bad.jpg").write_text("no photo")
    photos = [PHOTO, bad, shutil.copy(PHOTO, tmp_path / "copy.jpg")]
    for options in (["--panel", "common-foods", "--age-months", 12], []):
        assert skinread("prick", *photos, *options, "--out", tmp_path / "out").status == 2
    for name in ("copy", "copy-2"):
        assert {path.name for path in (tmp_path / "out" / name).iterdir()} == FIVE
        assert "NOT SIGNED" in pages(tmp_path / "out" / name / "report.pdf")[0]
        assert resources(json.loads((tmp_path / "out" / name / "fhir.json").read_text()), "Observation")
    one, other = (tmp_path / "out" / name / "fhir.json" for name in (PHOTO.stem, "copy"))
    assert json.loads(one.read_text())["id"] == json.loads(other.read_text())["id"]
    combined = rows((tmp_path / "out" / "results.csv").read_bytes())
    assert [
        row["photo"] for row in combined if row["allergen"] == "peanut" or row["state"] == "refused"
    ] == list(map(str, photos))
    assert {row["result"] for row in rows((tmp_path / "out" / "results-2.csv").read_bytes())} == {""}


def test_out_for_a_patch_test_gives_scores_and_no_grades(skinread, tmp_path):
    photos = [tmp_path / f"{hours}.jpg" for hours in back()]
    for path, (content, _) in zip(photos, back().values(), strict=True):
        path.write_bytes(content)
    panel = tmp_path / "panel.csv"
    panel.write_bytes(
        csv_bytes(("allergen", "row", "column"), [(s.allergen, s.row, s.column) for s in PATCH_PANEL.sites])
    )
    corners = [f"{x},{y}" for x, y in back()[48][1]]
    out = tmp_path / "out"
    assert (
        skinread(
            "patch", *photos, "--hours", "48,72", "--panel", panel, "--corners", *corners, "--out", out
        ).status
        == 0
    )
    assert {path.name for path in out.iterdir()} == FIVE | {"features.csv", "overlay-48h.jpg"}
    assert all(row["score"] and not row["grade"] for row in rows((out / "results.csv").read_bytes()))
    assert set(map(outcome, resources(json.loads((out / "fhir.json").read_text()), "Observation"))) == {
        (None, None, "unknown")
    }
    assert pages(out / "report.pdf")[0].count("not graded") == 10
    table, reading = rows((out / "results.csv").read_bytes()), json.loads((out / "reading.json").read_text())
    assert [row["review"] for row in table[1::2]] == [str(site["review"]) for site in reading["sites"]]
    assert all("simulated training" in row["model_limits"] for row in table)
    observations = resources(json.loads((out / "fhir.json").read_text()), "Observation")
    assert ["simulated training" in str(one.get("note")) for one in observations] == [False, True, True] * 10
