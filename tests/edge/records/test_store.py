import io
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta

import pytest

from edge import SkinreadError
from edge.practice import PHOTO
from edge.prick.corrections import ruler
from edge.records import prick, signing
from edge.records.backup import MAGIC, back_up, restore
from edge.records.photos import take_photo
from edge.records.record import Signature, edit
from edge.records.settings import Settings
from edge.records.store import Store, create_store, open_practice
from tests.edge.records.clinic import BORN, NAME, NUMBER, PASSPHRASE, PATCH_PANEL, SIGNER


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def everything(store):
    patients = store.search()
    versions = [
        one for patient in patients for test in store.history(patient.id) for one in store.versions(test.id)
    ]
    return store.settings(), patients, versions, [store.photos(one) for one in versions], store.active()


def sql(clinic, script):
    with closing(sqlite3.connect(clinic.folder / "records.db")) as db:
        db.executescript(script)


@pytest.fixture
def filled(clinic, reader):
    clinic.store.save_settings(Settings("Example Clinic", (SIGNER,), patch_panels=(PATCH_PANEL,)))
    test = clinic.signed(edit(clinic.photographed(clinic.pricked(), PHOTO, reader), note="a private note"))
    clinic.store.save(clinic.correct(signing.amend(test, "misread"), ruler(1, 4, 3)))
    clinic.strips_off(patient=clinic.store.add_patient("Παράδειγμα Пример", BORN))
    return clinic


def test_a_backup_gives_back_equal_records(filled, tmp_path):
    assert (filled.store.backup_age(), filled.store.backup_is_due()) == (None, True)
    first, second = back_up(filled.store, tmp_path), back_up(filled.store, tmp_path)
    assert (first.name, second.name) == ("backup-2026-03-04.skinread", "backup-2026-03-04-2.skinread")
    for number, secret in enumerate((PASSPHRASE, filled.code)):
        restore(first, tmp_path / str(number), secret)
        with Store(tmp_path / str(number), PASSPHRASE) as restored:
            assert everything(restored) == everything(filled.store)
            assert restored.check() == 2
    assert not filled.store.backup_is_due()
    filled.wait(days=8)
    assert (filled.store.backup_age(), filled.store.backup_is_due()) == (timedelta(days=8), True)


def test_nothing_can_be_read_from_the_files(filled, tmp_path):
    back_up(filled.store, tmp_path)
    (photo,) = filled.store.photos(filled.store.history(filled.patient.id)[0])
    texts = (
        NAME,
        NAME.lower(),
        "Пример",
        NUMBER,
        "2014-02-03",
        SIGNER,
        "private note",
        "peanut",
        PASSPHRASE,
        filled.code,
    )
    secrets = [text.encode(code) for text in texts for code in ("utf-8", "utf-16-le")]
    secrets += [
        photo.content[:6],
        b"\xff\xd8\xff\xe0\x00\x10",
        b"JFIF\0",
        b"Exif\0\0",
        photo.content[5000:5016],
    ]
    found = files(tmp_path)
    assert len(found) == 2
    for path, content in found.items():
        assert not [secret for secret in secrets if secret in content]
        assert path.stat().st_mode & 0o777 == 0o600
    assert filled.folder.stat().st_mode & 0o777 == 0o700
    assert NAME not in repr(filled.patient)


def test_a_wrong_passphrase_or_a_newer_format_changes_nothing(clinic, tmp_path, refused):
    backup = back_up(clinic.store, tmp_path)
    newer = tmp_path / "newer"
    newer.write_bytes(MAGIC + (2).to_bytes(4) + backup.read_bytes()[len(MAGIC) + 4 :])
    before = files(tmp_path)
    for code, attempt in (
        ("wrong-passphrase", lambda: clinic.open("another passphrase")),
        ("wrong-passphrase", lambda: restore(backup, clinic.folder, "A" * 24, set_aside=True)),
        ("too-new", lambda: restore(newer, tmp_path / "new", PASSPHRASE)),
        ("store-exists", lambda: restore(backup, clinic.folder, PASSPHRASE)),
        ("store-exists", lambda: create_store(clinic.folder, PASSPHRASE, 4)),
        ("weak-passphrase", lambda: create_store(tmp_path / "new", "short", 4)),
        ("file-exists", lambda: back_up(clinic.store, backup)),
        ("not-backed-up", lambda: back_up(clinic.store, tmp_path / "absent" / "file")),
        ("no-store", lambda: Store(tmp_path / "new", PASSPHRASE)),
    ):
        with refused(code):
            attempt()
    assert files(tmp_path) == before
    sql(clinic, "PRAGMA user_version = 2")
    before = files(tmp_path)
    with refused("too-new"):
        clinic.open()
    assert files(tmp_path) == before


def test_damage_anywhere_in_a_backup_is_caught_and_changes_nothing(clinic, tmp_path):
    clinic.signed(clinic.typed())
    backup = back_up(clinic.store, tmp_path)
    whole, before = backup.read_bytes(), files(clinic.folder)
    stream, frames = io.BytesIO(whole[len(MAGIC) + 4 :]), []
    while length := stream.read(4):
        frames.append(length + stream.read(int.from_bytes(length)))
    damaged = [
        whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]
        for at in (*range(24), *range(24, len(whole), 97))
    ]
    damaged += [whole[:at] for at in (0, 18, 100, len(whole) // 2, len(whole) - 1)]
    damaged += [whole.replace(frame, b"") for frame in frames]
    for content in damaged:
        backup.write_bytes(content)
        with pytest.raises(SkinreadError) as caught:
            restore(backup, clinic.folder, PASSPHRASE, set_aside=True)
        assert caught.value.code in ("damaged-backup", "not-a-backup", "too-new")
    assert files(clinic.folder) == before


def test_restoring_over_a_store_keeps_the_old_one(clinic, tmp_path):
    backup = back_up(clinic.store, tmp_path)
    clinic.store.add_patient("Later Example", BORN)
    clinic.store.close()
    restore(backup, clinic.folder, PASSPHRASE, set_aside=True)
    with clinic.open() as new, Store(clinic.folder / "replaced-1", PASSPHRASE) as old:
        assert (len(new.search()), len(old.search())) == (1, 2)


def test_the_recovery_code_sets_a_new_passphrase(clinic, refused):
    with clinic.open(clinic.code.lower().replace("-", " ").replace("o", "0")) as store:
        store.change_passphrase("cafe\u0301 au lait ", cost=4)
        code = store.new_recovery_code()
    for secret in ("caf\xe9 au lait", code):
        with clinic.open(secret) as store:
            assert store.search() == [clinic.patient]
    for secret in (PASSPHRASE, clinic.code):
        with refused("wrong-passphrase"):
            clinic.open(secret)
    with refused("locked"):
        store.search()


@pytest.mark.parametrize(
    "script",
    [
        "UPDATE tests SET patient = (SELECT id FROM patients WHERE id != patient)",
        "UPDATE pictures SET body = substr(body, 2)",
        "UPDATE patients SET body = x'00'",
        "UPDATE locks SET body = '{'",
        "PRAGMA application_id = 0",
    ],
)
def test_a_changed_or_moved_row_is_damage(clinic, refused, script):
    clinic.photographed(clinic.pricked(), PHOTO)
    clinic.store.add_patient("Other Example", BORN)
    sql(clinic, script)
    with refused("damaged-store"), clinic.open() as store:
        store.check()


def test_a_signed_version_is_never_overwritten(clinic, refused):
    draft = clinic.store.save(clinic.typed())
    signed = clinic.signed(draft)
    with refused("conflict"):
        clinic.store.save(draft)
    for changed in (replace(signed, signature=None), replace(signed, note="x"), replace(signed, version=2)):
        with refused("signed"):
            clinic.store.save(changed)
    with refused("signed"):
        clinic.store.discard(signed)
    with refused("unsettled"):
        clinic.store.save(replace(clinic.pricked(), signature=Signature(SIGNER, clinic.at)))
    with refused("bad-text"):
        signing.sign(draft, " \u200b")
    amended = clinic.photographed(signing.amend(signed, "photo found"), PHOTO)
    clinic.store.discard(amended)
    assert replace(clinic.store.test(signed.id), revision=signed.revision) == signed


def test_a_photo_belongs_to_one_test(clinic, reader, refused):
    first = clinic.signed(clinic.photographed(clinic.pricked(), PHOTO, reader))
    others = [clinic.pricked(), clinic.pricked(patient=clinic.store.add_patient("Other Example", BORN))]
    for test in others:
        with refused("photo-reused"):
            clinic.photographed(test, PHOTO)
        assert clinic.store.test(test.id) == test
    clinic.store.save(prick.remove_photo(signing.amend(first, "another patient's photo"), "photo 1"))
    assert clinic.store.photos(clinic.photographed(others[1], PHOTO)) == clinic.store.photos(first)


def test_a_clock_that_ran_backwards_is_caught(clinic, refused):
    test = clinic.store.save(clinic.typed())
    with refused("clock-backwards"):
        prick.add_photo(test, take_photo(PHOTO, clinic.at - timedelta(days=1)))
    with refused("clock-backwards"):
        clinic.store.save(
            prick.add_photo(test, photo := take_photo(PHOTO, clinic.at + timedelta(hours=1))), photo
        )
    clinic.wait(days=-400)
    with refused("clock-backwards"):
        clinic.signed(test)
    with refused("clock-backwards"):
        clinic.pricked()
    clinic.store.accept_clock()
    assert [notice.code for notice in signing.notices(clinic.signed(test))] == ["clock-changed"]


def test_patients_need_two_identifiers_and_a_number_of_their_own(clinic, refused):
    for code, details in (
        ("one-identifier", (NAME,)),
        ("bad-text", (" ", BORN)),
        ("bad-birth-date", (NAME, date(2026, 3, 3))),
        ("bad-birth-date", (NAME, date(1826, 3, 3))),
        ("number-taken", ("Other Example", None, f" {NUMBER}")),
    ):
        with refused(code):
            clinic.store.add_patient(*details)
    renamed = clinic.store.update_patient(replace(clinic.patient, name="Renamed\nExample"))
    assert clinic.store.search() == [renamed] and renamed.name == "Renamed Example"


def test_search_ignores_case_and_accents_and_takes_text_as_text(clinic):
    other = clinic.store.add_patient("Éxample O'Παράδειγμα", date(1990, 5, 6), "AB-77")
    for text in ("ΠΑΡΑΔ", "example o'π", "1990-05", "ab-77", "examp 1990"):
        assert clinic.store.search(text) == [other], text
    assert clinic.store.search("12345") == [clinic.patient]
    assert [clinic.store.search(text) for text in ("%", "' OR 1=1 --", "1990-06")] == [[], [], []]


def test_erasing_leaves_no_bytes_behind(filled, refused):
    with closing(sqlite3.connect(filled.folder / "records.db")) as db:
        theirs = "SELECT body FROM pictures UNION SELECT body FROM patients WHERE id = ?"
        pieces = [body[20:50] for (body,) in db.execute(theirs, [filled.patient.id])]
    assert all(piece in (filled.folder / "records.db").read_bytes() for piece in pieces)
    (draft,) = filled.store.history(filled.patient.id)
    filled.store.erase_patient(filled.patient.id)
    (content,) = files(filled.folder).values()
    assert not [piece for piece in (*pieces, filled.patient.id.encode()) if piece in content]
    assert filled.store.check() == len(filled.store.search()) == 1
    with refused("not-found"):
        filled.store.save(draft)


def test_practice_never_mixes_with_real_records(clinic, tmp_path, refused):
    with open_practice(tmp_path / "practice") as practice:
        test = practice.save(prick.start(practice.add_patient(NAME, BORN), PATCH_PANEL, Settings()))
    assert test.simulated and not clinic.pricked().simulated
    with refused("simulated"):
        clinic.store.save(test)
    with refused("wrong-passphrase"):
        open_practice(clinic.folder)


@pytest.mark.parametrize(
    "wrong", [{"rule": "none"}, {"tag_mm": 3}, {"read_minutes": (20, 15)}, {"read_days": ()}]
)
def test_a_setting_out_of_range_is_refused(wrong):
    with pytest.raises(SkinreadError):
        Settings(**wrong)


def test_a_test_keeps_the_rule_that_it_started_with(clinic):
    test = clinic.store.save(clinic.typed())
    clinic.store.save_settings(Settings(rule="half-histamine"))
    assert (clinic.store.test(test.id).reading.rule, clinic.pricked().reading.rule) == (
        "european",
        "half-histamine",
    )
