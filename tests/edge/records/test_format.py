"""Format 1 wrote the files in data/version-1. Never write them again: add a folder beside them."""

import json
import shutil
from dataclasses import fields
from pathlib import Path

import pytest

from edge.prick.site import REASONS
from edge.records import documents, grading, prick, signing
from edge.records.backup import restore
from edge.records.export import export_patient
from edge.records.store import Store
from tests.edge.records.clinic import BORN, NAME, NUMBER, PASSPHRASE, SIGNER

VERSION_1 = Path(__file__).parent / "data" / "version-1"
CODE = "JWCE-PXSK-EGYF-B4TD-TCFA-3FFP"


@pytest.mark.parametrize("kind", documents.KEYS)
def test_every_field_has_a_place_in_the_format(kind):
    """If this fails, a field would be lost on saving. See edge/records/documents.py for how to add one."""
    assert sorted(documents.KEYS[kind].split()) == sorted(field.name for field in fields(kind))


def test_the_format_grows_only_with_its_number():
    first = json.loads((VERSION_1 / "keys.json").read_text())
    assert set(first["reasons"].split()) <= REASONS.keys()
    today = {kind.__name__: set(keys.split()) for kind, keys in documents.KEYS.items()}
    for name, keys in first["keys"].items():
        assert set(keys.split()) == today[name] or (documents.FORMAT > 1 and set(keys.split()) < today[name])


def test_a_store_of_version_1_opens_reports_and_can_be_amended(tmp_path):
    shutil.copyfile(VERSION_1 / "records.db", tmp_path / "records.db")
    with Store(tmp_path, PASSPHRASE) as store:
        (patient,) = store.search("example")
        assert (patient.name, patient.born, patient.number, store.check()) == (NAME, BORN, NUMBER, 3)
        assert store.settings().staff == (SIGNER,)
        typed, photographed, patch = store.history(patient.id)
        assert [site.longest_mm for site in typed.reading.sites[:4]] == [6, 0, 0, 9]
        signed, draft = store.versions(photographed.id)
        assert [site.longest_mm for site in signed.reading.sites] == [5.8, 10.5, 0]
        assert (signed.signature.by, signed.machine.model.sha256[:8]) == (SIGNER, "133f7718")
        assert (signing.status(draft), draft.reading.sites[1].longest_mm) == ("draft", 11)
        assert prick.undo(draft).reading.sites[1].longest_mm == pytest.approx(10.5, abs=0.1)
        assert [grading.final_grade(patch, index) for index in range(3)] == ["-", "+", None]
        assert patch.reading.sites[1].result.score == pytest.approx(0.96314, abs=1e-5)
        export_patient(store, patient.id, tmp_path / "out")
        store.now = lambda: patch.signature.at
        assert signing.status(store.save(signing.sign(draft, SIGNER, store.now()))) == "amended"
    assert len(list(tmp_path.glob("out/*/report.pdf"))) == 4


def test_a_backup_of_version_1_restores(tmp_path):
    restore(VERSION_1 / "backup.skinread", tmp_path, CODE)
    with Store(tmp_path, PASSPHRASE) as store:
        (test,) = store.history(store.search(NUMBER)[0].id)
    assert [site.allergen for site in test.reading.sites if site.result == "positive"] == [
        "histamine",
        "peanut",
    ]
