"""The encrypted store. When a method returns, what it wrote is on the disk."""

import json
import os
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path
from sqlite3 import Connection
from typing import Any, Self

from edge.errors import SkinreadError
from edge.imaging.photo import PhotoBytes
from edge.records import clock, documents, keys
from edge.records.database import FILE, Database, damaged, new_database
from edge.records.patch import due_readings
from edge.records.patient import Patient, check_patient, one_line, search_text
from edge.records.photos import NewPhoto
from edge.records.record import AnyTest, PatchTest, SkinTest, check_draft
from edge.records.settings import Settings
from edge.records.signing import check_signable, event_times

Clock = Callable[[], datetime]
_PRACTICE_PASSPHRASE = "practice only"


def has_store(folder: Path) -> bool:
    return (folder / FILE).exists()


def usual_folder() -> Path:
    return Path(os.environ.get("SKINREAD_STORE") or Path.home() / ".skinread" / "records")


def check_store(folder: Path) -> None:
    if not has_store(folder):
        raise SkinreadError("no-store", f"{folder} holds no records. Set them up, or restore a backup.")


def create_store(folder: Path, passphrase: str, cost: int = keys.COST, practice: bool = False) -> str:
    """Returns the recovery code, which is kept nowhere."""
    key = keys.Key()
    by_passphrase, (by_code, code) = keys.passphrase_lock(key, passphrase, cost), keys.recovery_lock(key)
    with new_database(folder) as db:
        db.executemany(
            "INSERT INTO locks VALUES (?, ?)", [("passphrase", by_passphrase), ("recovery", by_code)]
        )
        db.execute("INSERT INTO state VALUES ('practice', ?)", [_sealed(key, practice, "state/practice")])
    return code


def open_practice(folder: Path) -> "Store":
    """A store with no set-up and no secret, in which every test is marked as simulated."""
    if not has_store(folder):
        create_store(folder, _PRACTICE_PASSPHRASE, cost=4, practice=True)
    return Store(folder, _PRACTICE_PASSPHRASE)


def _sealed(key: keys.Key, value: object, place: str) -> bytes:
    return key.seal(zlib.compress(documents.dumps(value), 1), place)


def _missing(what: str) -> SkinreadError:
    return SkinreadError("not-found", f"There is no such {what}. Search for the patient again.")


class Store:
    """Several threads may share one, and several processes may open the same folder."""

    def __init__(self, folder: Path, secret: str, now: Clock = clock.now) -> None:
        """`secret` is the passphrase or the recovery code."""
        check_store(folder)
        self.folder, self.now, self.database = folder, now, Database(folder / FILE)
        try:
            self.key = keys.unlock(self.locks(), secret)
            self.practice: bool = self._state("practice")
        except BaseException as error:
            self.database.close()
            if isinstance(error, ValueError | KeyError | TypeError):
                raise damaged() from error
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Lock the store, and forget its key."""
        self.database.close()
        self.key = keys.Key()

    def locks(self) -> dict[str, str]:
        with self.database.transaction() as db:
            return dict(db.execute("SELECT name, body FROM locks"))

    def change_passphrase(self, passphrase: str, cost: int = keys.COST) -> None:
        self._set_lock("passphrase", keys.passphrase_lock(self.key, passphrase, cost))

    def new_recovery_code(self) -> str:
        lock, code = keys.recovery_lock(self.key)
        self._set_lock("recovery", lock)
        return code

    def _set_lock(self, name: str, lock: str) -> None:
        with self.database.transaction(write=True) as db:
            db.execute("UPDATE locks SET body = ? WHERE name = ?", [lock, name])

    def _opened(self, body: bytes, place: str) -> Any:
        return json.loads(zlib.decompress(self.key.open(body, place)))

    def _blind(self, purpose: str, text: str) -> bytes:
        """Equal texts can be found by this, and nothing else learnt."""
        return self.key.derive(f"{purpose}/{text}".encode()).secret[:16]

    def _state(self, name: str) -> Any:
        with self.database.transaction() as db:
            row = db.execute("SELECT body FROM state WHERE name = ?", [name]).fetchone()
            return row and self._opened(row[0], f"state/{name}")

    def _set_state(self, name: str, value: object) -> None:
        with self.database.transaction(write=True) as db:
            db.execute("REPLACE INTO state VALUES (?, ?)", [name, _sealed(self.key, value, f"state/{name}")])

    def settings(self) -> Settings:
        return documents.build(Settings, self._state("settings") or {})

    def save_settings(self, settings: Settings) -> None:
        self._set_state("settings", settings)

    def check_clock(self) -> None:
        """Refuse a clock that is behind the last save, as a Raspberry Pi's is after a power cut."""
        if last := self._state("clock"):
            clock.check_order(datetime.fromisoformat(last), "the last save", self.now(), "this device")

    def accept_clock(self) -> None:
        """A person has confirmed that the clock is right now, and was ahead before."""
        self._set_state("clock", self.now())

    def note_backup(self, at: datetime) -> None:
        self._set_state("backup", at)

    def backup_age(self) -> timedelta | None:
        last = self._state("backup")
        return self.now() - datetime.fromisoformat(last) if last else None

    def backup_is_due(self) -> bool:
        age = self.backup_age()
        return age is None or not -clock.DRIFT <= age <= timedelta(days=self.settings().backup_days)

    def add_patient(self, name: str, born: date | None = None, number: str = "") -> Patient:
        return self._put_patient(
            Patient(name, born, number), "INSERT INTO patients VALUES (:id, :number, :body)"
        )

    def update_patient(self, patient: Patient) -> Patient:
        return self._put_patient(patient, "UPDATE patients SET number = :number, body = :body WHERE id = :id")

    def _put_patient(self, patient: Patient, statement: str) -> Patient:
        name, number = (
            one_line(patient.name, "the patient's name"),
            one_line(patient.number, "the number", False),
        )
        patient = replace(patient, name=name, number=number)
        check_patient(patient, self.now().date())
        document = {"patient": patient, "search": search_text(f"{name} {number}")}
        row = {
            "id": patient.id,
            "number": self._blind("number", number.casefold()) if number else None,
            "body": _sealed(self.key, document, f"patient/{patient.id}"),
        }
        with self.database.transaction(write=True) as db:
            if db.execute("SELECT 1 FROM patients WHERE number = :number AND id != :id", row).fetchone():
                raise SkinreadError("number-taken", "Another patient has that number. Search for it first.")
            if not db.execute(statement, row).rowcount:
                raise _missing("patient")
        return patient

    def patient(self, id: str) -> Patient:
        with self.database.transaction() as db:
            for (body,) in db.execute("SELECT body FROM patients WHERE id = ?", [id]).fetchall():
                return documents.build(Patient, self._opened(body, f"patient/{id}")["patient"])
        raise _missing("patient")

    def search(self, text: str = "") -> list[Patient]:
        """By name. Each word must be part of the name or number, or begin the date of birth as YYYY-MM-DD."""
        terms = [(word, search_text(word) or word) for word in text.split()]
        with self.database.transaction() as db:
            every = [
                self._opened(body, f"patient/{id}")
                for id, body in db.execute("SELECT id, body FROM patients")
            ]
        found = [
            one
            for one in every
            if all(
                part in one["search"] or (one["patient"]["born"] or "").startswith(word)
                for word, part in terms
            )
        ]
        return [
            documents.build(Patient, one["patient"]) for one in sorted(found, key=lambda one: one["search"])
        ]

    def test_counts(self) -> dict[str, int]:
        """By patient."""
        with self.database.transaction() as db:
            return dict(db.execute("SELECT patient, count(*) FROM tests GROUP BY patient"))

    def ids(self, prefix: str) -> dict[str, str]:
        """The ids that begin so, and whether each is a `patient` or a `test`."""
        with self.database.transaction() as db:
            every = "SELECT id, 'patient' FROM patients UNION ALL SELECT id, 'test' FROM tests"
            return dict(db.execute(f"SELECT * FROM ({every}) WHERE instr(id, ?) = 1", [prefix]))

    def erase_patient(self, id: str) -> None:
        """With every test and photo, overwritten in the file. Earlier backups still hold them."""
        with self.database.transaction(write=True) as db:
            if not db.execute("DELETE FROM patients WHERE id = ?", [id]).rowcount:
                raise _missing("patient")

    def save(self, test: AnyTest, *photos: NewPhoto) -> AnyTest:
        """Save a test with any photos just added to it. Go on from the test that this returns."""
        if test.signature:
            check_signable(test)
        if test.simulated and not self.practice:
            raise SkinreadError(
                "simulated", "A simulated test can't be kept with real records. Use practice mode."
            )
        saved = replace(test, revision=test.revision + 1, simulated=self.practice)
        kind, signed = documents.kind_name(type(test)), bool(test.signature)
        body = _sealed(self.key, saved, f"{kind}/{test.patient}/{test.id}/{test.version}")
        with self.database.transaction(write=True) as db:
            self.check_clock()
            self._check_follows(db, test)
            self._check_not_ahead(test)
            db.execute(
                "INSERT INTO tests VALUES (?, ?, ?, ?, ?) "
                "ON CONFLICT (id) DO UPDATE SET revision = excluded.revision, active = excluded.active",
                [test.id, test.patient, kind, saved.revision, _is_active(test)],
            )
            db.execute("REPLACE INTO versions VALUES (?, ?, ?, ?)", [test.id, test.version, signed, body])
            self._keep_photos(db, test, photos)
            self.accept_clock()
        return saved

    def _check_follows(self, db: Connection, test: SkinTest) -> None:
        self.patient(test.patient)
        revision, patient, version, signed = db.execute(
            "SELECT revision, patient, version, signed FROM tests JOIN versions ON test = id "
            "WHERE id = ? ORDER BY version DESC",
            [test.id],
        ).fetchone() or (0, test.patient, 1, False)
        if (revision, patient) != (test.revision, test.patient):
            raise SkinreadError(
                "conflict", "This test was changed elsewhere. Open it again, and repeat the change."
            )
        if test.version != version + signed or (signed and not test.amendment):
            raise SkinreadError(
                "signed", "A signed version is never overwritten. Amend the test to change it."
            )

    def _check_not_ahead(self, test: SkinTest) -> None:
        """Times saved earlier are let be, or a clock that was once ahead would lock the test for good."""
        now = self.now()
        if ahead := {at for at in event_times(test) if at > now}:
            for at in ahead.difference(*map(event_times, self._tests("id = ?", test.id))):
                clock.check_order(at, "a step of this test", now, "this device")

    def _keep_photos(self, db: Connection, test: SkinTest, new: tuple[NewPhoto, ...]) -> None:
        """A photo is kept while the draft or any signed version has it."""
        wanted = {capture.id: capture for capture in test.captures}
        held = dict(db.execute("SELECT id, signed FROM photos WHERE test = ?", [test.id]))
        db.executemany(
            "DELETE FROM photos WHERE id = ?", [[id] for id in held.keys() - wanted.keys() if not held[id]]
        )
        given = {photo.capture.id: photo.content for photo in new}
        for id in wanted.keys() - held.keys():
            if id not in given:
                raise SkinreadError("no-photo", "A photo of this test was not saved with it. Take it again.")
            self._check_unused(db, test, id, fingerprint := wanted[id].fingerprint)
            db.execute(
                "INSERT INTO photos VALUES (?, ?, ?, 0)", [id, test.id, self._blind("photo", fingerprint)]
            )
            db.execute(
                "INSERT INTO pictures VALUES (?, ?)", [id, self.key.seal(given[id], f"photo/{test.id}/{id}")]
            )
        if test.signature:
            db.execute("UPDATE photos SET signed = 1 WHERE test = ?", [test.id])

    def _check_unused(self, db: Connection, test: SkinTest, id: str, fingerprint: str) -> None:
        blind = self._blind("photo", fingerprint)
        rows = db.execute(
            "SELECT test FROM photos WHERE fingerprint = ? AND test != ?", [blind, test.id]
        ).fetchall()
        # An amendment that took a misfiled photo out of a test frees it.
        for other in (test, *(self.test(other) for (other,) in rows)):
            if any(
                one.fingerprint == fingerprint and (other is not test or one.id != id)
                for one in other.captures
            ):
                whose = "this patient's" if other.patient == test.patient else "another patient's"
                raise SkinreadError(
                    "photo-reused", f"This photo is already in {whose} record. Take a new one."
                )

    def discard(self, test: SkinTest) -> None:
        """Delete a draft. If it is an amendment, the version before it stands again."""
        check_draft(test)
        with self.database.transaction(write=True) as db:
            self._check_follows(db, test)
            db.execute("DELETE FROM versions WHERE test = ? AND NOT signed", [test.id])
            db.execute("DELETE FROM photos WHERE test = ? AND NOT signed", [test.id])
            if test.version == 1:
                db.execute("DELETE FROM tests WHERE id = ?", [test.id])
            else:
                active = _is_active(self.test(test.id))
                db.execute(
                    "UPDATE tests SET revision = revision + 1, active = ? WHERE id = ?", [active, test.id]
                )

    def dismiss(self, test: SkinTest) -> None:
        """Stop waiting for a signed patch test's remaining readings. A draft stays active."""
        with self.database.transaction(write=True) as db:
            db.execute(
                "UPDATE tests SET active = ? WHERE id = ?", [not self.test(test.id).signature, test.id]
            )

    def _tests(self, condition: str, *values: object) -> list[SkinTest]:
        with self.database.transaction() as db:
            rows = db.execute(
                "SELECT id, patient, kind, revision, version, body FROM tests JOIN versions ON test = id "
                f"WHERE {condition} ORDER BY tests.rowid, version",
                values,
            )
            return [
                documents.build(
                    documents.TEST_KINDS[kind],
                    self._opened(body, f"{kind}/{patient}/{id}/{version}") | {"revision": revision},
                )
                for id, patient, kind, revision, version, body in rows.fetchall()
            ]

    def versions(self, id: str) -> list[SkinTest]:
        """Oldest first. Only the last can be a draft."""
        if found := self._tests("id = ?", id):
            return found
        raise _missing("test")

    def test(self, id: str) -> SkinTest:
        return self.versions(id)[-1]

    def history(self, patient: str) -> list[SkinTest]:
        """The latest version of each of a patient's tests, oldest first."""
        return _latest(self._tests("patient = ?", patient))

    def active(self) -> list[SkinTest]:
        """Drafts, and signed patch tests with a reading still due, oldest first."""
        return _latest(self._tests("id IN (SELECT id FROM tests WHERE active)"))

    def signed(self, kind: type[AnyTest]) -> Iterator[AnyTest]:
        """The last signed version of each test of one kind, one at a time."""
        with self.database.transaction() as db:
            ids = db.execute(
                "SELECT id FROM tests WHERE kind = ? ORDER BY id", [documents.kind_name(kind)]
            ).fetchall()
        for (id,) in ids:
            yield from (test for test in self._tests("id = ? AND signed", id)[-1:] if isinstance(test, kind))

    def photos(self, test: SkinTest) -> list[PhotoBytes]:
        photos = []
        with self.database.transaction() as db:
            for capture in test.captures:
                row = db.execute("SELECT body FROM pictures WHERE photo = ?", [capture.id]).fetchone()
                if row is None:
                    raise _missing("photo")
                photos.append(
                    PhotoBytes(capture.name, self.key.open(row[0], f"photo/{test.id}/{capture.id}"))
                )
        return photos

    def check(self) -> int:
        """Decrypt and read everything. Returns the number of tests."""
        with self.database.transaction() as db:
            if db.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
                raise damaged()
            ids = db.execute("SELECT id FROM tests").fetchall()
        self.search()
        self.settings()
        for (id,) in ids:
            for version in self._tests("id = ?", id):
                self.photos(version)
        return len(ids)


def _is_active(test: SkinTest) -> bool:
    return not test.signature or (isinstance(test, PatchTest) and bool(due_readings(test)))


def _latest(versions: list[SkinTest]) -> list[SkinTest]:
    latest = {test.id: test for test in versions}.values()
    return sorted(latest, key=lambda test: test.started.timestamp() if test.started else 0)
