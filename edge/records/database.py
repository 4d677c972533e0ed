"""The SQLite file. In the clear it holds only random ids, counters and flags."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import RLock

from cryptography.exceptions import InvalidTag

from edge.errors import SkinreadError
from edge.records.documents import FORMAT

FILE = "records.db"
_APPLICATION = int.from_bytes(b"SKRD")
_WAIT_S = 30
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE locks (name TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE state (name TEXT PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE patients (id TEXT PRIMARY KEY, number BLOB UNIQUE, body BLOB NOT NULL);
CREATE TABLE tests (
    id TEXT PRIMARY KEY, patient TEXT NOT NULL REFERENCES patients ON DELETE CASCADE,
    kind TEXT NOT NULL, revision INTEGER NOT NULL, active INTEGER NOT NULL);
CREATE TABLE versions (
    test TEXT NOT NULL REFERENCES tests ON DELETE CASCADE, version INTEGER NOT NULL,
    signed INTEGER NOT NULL, body BLOB NOT NULL, PRIMARY KEY (test, version));
CREATE TABLE photos (
    id TEXT PRIMARY KEY, test TEXT NOT NULL REFERENCES tests ON DELETE CASCADE,
    fingerprint BLOB NOT NULL, signed INTEGER NOT NULL);
CREATE TABLE pictures (photo TEXT PRIMARY KEY REFERENCES photos ON DELETE CASCADE, body BLOB NOT NULL);
CREATE INDEX tests_by_patient ON tests (patient);
CREATE INDEX active_tests ON tests (active) WHERE active;
CREATE INDEX photos_by_test ON photos (test);
CREATE INDEX photos_by_fingerprint ON photos (fingerprint);
COMMIT;
"""
# A rollback journal, unlike a write-ahead log, lets the store open on a full disk and keeps nothing erased.
_PRAGMAS = """
PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;
PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;
"""


def damaged() -> SkinreadError:
    return SkinreadError("damaged-store", "The records are damaged. Keep this folder, and restore a backup.")


def too_new(what: str) -> SkinreadError:
    return SkinreadError("too-new", f"{what} was written by a newer skinread. Upgrade skinread to open it.")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (InvalidTag, zlib.error) as error:
        raise damaged() from error
    except sqlite3.ProgrammingError as error:
        if "closed" not in str(error):
            raise
        raise SkinreadError("locked", "The records are locked. Give the passphrase again.") from error
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_").partition("_")[0]
        if name in ("FULL", "IOERR", "READONLY", "CANTOPEN", "PERM"):
            raise SkinreadError(
                "not-saved",
                "The disk is full, failing or read-only, so nothing changed. Free space and try again.",
            ) from error
        if name in ("BUSY", "LOCKED"):
            raise SkinreadError("busy", "Another program is holding the records. Try again.") from error
        raise damaged() from error


class Database:
    """One connection, which any thread may use."""

    def __init__(self, file: Path, new: bool = False) -> None:
        self._lock = RLock()
        with _explained():
            self._connection = connection = sqlite3.connect(
                f"{file.resolve().as_uri()}?mode=rw",
                _WAIT_S,
                isolation_level=None,
                check_same_thread=False,
                uri=True,
            )
            try:
                connection.executescript(_PRAGMAS + (_SCHEMA if new else ""))
                if connection.execute("PRAGMA application_id").fetchone() != (_APPLICATION,):
                    raise damaged()
                if connection.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                    raise too_new("This store")
            except BaseException:
                connection.close()
                raise

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        """All of it happens or none. One inside another is part of the outer one."""
        with self._lock, _explained():
            if self._connection.in_transaction:
                yield self._connection
                return
            self._connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            with self._connection:
                yield self._connection

    def close(self) -> None:
        with self._lock:
            self._connection.close()


@contextmanager
def new_database(folder: Path, set_aside: bool = False) -> Iterator[sqlite3.Connection]:
    """A store to fill, which takes its place only when it is whole. `set_aside` keeps an old one, renamed."""
    file = folder / FILE
    _check_free(file, set_aside)
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="unfinished-", dir=folder) as unfinished:
        draft = Path(unfinished, FILE)
        draft.touch(0o600)
        with closing(Database(draft, new=True)) as database, database.transaction(write=True) as connection:
            yield connection
        _check_free(file, set_aside)
        # A journal left by the old store would be played back into the new one.
        if old := [path for path in (file, folder / f"{FILE}-journal") if path.exists()]:
            kept = next(path for n in range(1, 10**6) if not (path := folder / f"replaced-{n}").exists())
            kept.mkdir(0o700)
            for path in old:
                path.rename(kept / path.name)
        draft.rename(file)
    sync_folder(folder)


def _check_free(file: Path, set_aside: bool) -> None:
    if file.exists() and not set_aside:
        raise SkinreadError("store-exists", f"{file.parent} already holds records. Choose another folder.")


def sync_folder(folder: Path) -> None:
    """So that a rename outlives a power cut. Windows has no such call."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
