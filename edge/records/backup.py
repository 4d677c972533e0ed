"""The whole store as one encrypted file, written and read a row at a time.

The file is `MAGIC`, the format number, and then frames, each with its length in front. The first holds the
locks and a salt, and the second their SHA-256. Every later one is sealed with its own position, and the last
is empty, so that no frame can be changed, moved or cut off unnoticed.
"""

import hashlib
import json
import os
import secrets
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from itertools import count
from pathlib import Path
from typing import IO, Any

from cryptography.exceptions import InvalidTag

from edge.errors import SkinreadError
from edge.records import keys
from edge.records.database import new_database, sync_folder, too_new
from edge.records.documents import FORMAT
from edge.records.private import private_file
from edge.records.store import Store

MAGIC = b"skinread backup\n"
SUFFIX = ".skinread"
_MOST_BYTES = 2**29
_ROWS_OF_TEST = {
    "tests": "id = ?",
    "versions": "test = ?",
    "photos": "test = ?",
    "pictures": "photo IN (SELECT id FROM photos WHERE test = ?)",
}
_TABLES = ("state", "patients", *_ROWS_OF_TEST)
Row = tuple[str, tuple[Any, ...]]


def back_up(store: Store, where: Path, deliver: Callable[[Path], object] | None = None) -> Path:
    """To a new file, or into a folder under a dated name. The file is read back before it counts.

    `deliver` takes it on to a drive that has no path, as on Android. If that fails, it doesn't count.
    """
    at = store.now()
    if where.is_dir():
        names = (f"backup-{at:%Y-%m-%d}{f'-{n}' if n > 1 else ''}{SUFFIX}" for n in count(1))
        where = next(where / name for name in names if not (where / name).exists())
    if where.exists():
        raise SkinreadError("file-exists", f"{where} already exists. Give a new name, or a folder.")
    salt = secrets.token_hex(16)
    header = json.dumps({"locks": store.locks(), "salt": salt}).encode()
    key = store.key.derive(f"backup/{salt}".encode())
    unfinished = where.with_name(f"unfinished-{salt}")
    try:
        with private_file(unfinished) as file, closing(_frames(store)) as frames:
            file.write(MAGIC + FORMAT.to_bytes(4))
            _write(file, [header, hashlib.sha256(header).digest()])
            _write(file, (key.seal(frame, str(n)) for n, frame in enumerate(frames)))
            file.flush()
            os.fsync(file.fileno())
        with unfinished.open("rb") as file:
            _header(file)
            for _ in _opened(file, key):
                pass
        unfinished.rename(where)
    except OSError as error:
        raise SkinreadError(
            "not-backed-up", f"{where}: {error.strerror}. Check the drive and its free space."
        ) from error
    finally:
        if unfinished.exists():
            unfinished.unlink()
    sync_folder(where.parent)
    if deliver:
        deliver(where)
    with suppress(SkinreadError):  # a full device is when a backup matters most
        store.note_backup(at)
    return where


def restore(backup: Path, folder: Path, secret: str, set_aside: bool = False) -> None:
    """`secret` is the passphrase or recovery code of the backup's day. See `new_database` for `set_aside`."""
    with backup.open("rb") as file:
        header = _header(file)
        key = keys.unlock(header["locks"], secret).derive(f"backup/{header['salt']}".encode())
        with new_database(folder, set_aside) as db:
            db.executemany("INSERT INTO locks VALUES (?, ?)", header["locks"].items())
            frames = _opened(file, key)
            for frame in frames:
                table, cells = json.loads(frame)
                if table not in _TABLES:
                    raise _damaged()
                row = [next(frames) if cell == [] else cell for cell in cells]
                db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def _damaged() -> SkinreadError:
    return SkinreadError(
        "damaged-backup", "The backup is damaged or cut off, so it was not used. Try another."
    )


def _rows(store: Store) -> Iterator[Row]:
    """Each patient is whole as of one moment. Between patients, others may write."""
    with store.database.transaction() as db:
        state = db.execute("SELECT * FROM state").fetchall()
    yield from (("state", row) for row in state)
    last = ""
    while True:
        with store.database.transaction() as db:
            patient = db.execute("SELECT * FROM patients WHERE id > ? ORDER BY id LIMIT 1", [last]).fetchone()
            if patient is None:
                return
            last = patient[0]
            yield "patients", patient
            for test in db.execute(
                "SELECT id FROM tests WHERE patient = ? ORDER BY rowid", [last]
            ).fetchall():
                for table, condition in _ROWS_OF_TEST.items():
                    yield from (
                        (table, row) for row in db.execute(f"SELECT * FROM {table} WHERE {condition}", test)
                    )


def _frames(store: Store) -> Generator[bytes, None, None]:
    """A row is one frame of JSON, where `[]` stands for bytes that follow in a frame of their own."""
    for table, row in _rows(store):
        yield json.dumps([table, [[] if isinstance(cell, bytes) else cell for cell in row]]).encode()
        yield from (cell for cell in row if isinstance(cell, bytes))
    yield b""


def _write(file: IO[bytes], frames: Iterable[bytes]) -> None:
    for frame in frames:
        file.writelines([len(frame).to_bytes(4), frame])


def _frame(file: IO[bytes]) -> bytes:
    length = int.from_bytes(file.read(4))
    if not 0 < length <= _MOST_BYTES or len(frame := file.read(length)) < length:
        raise _damaged()
    return frame


def _header(file: IO[bytes]) -> Any:
    if file.read(len(MAGIC)) != MAGIC:
        raise SkinreadError("not-a-backup", f"That is not a skinread backup. Choose a {SUFFIX} file.")
    if (version := int.from_bytes(file.read(4))) > FORMAT:
        raise too_new("This backup")
    header = _frame(file)
    if not version or hashlib.sha256(header).digest() != _frame(file):
        raise _damaged()
    return json.loads(header)


def _opened(file: IO[bytes], key: keys.Key) -> Iterator[bytes]:
    for position in count():
        try:
            frame = key.open(_frame(file), str(position))
        except InvalidTag:
            raise _damaged() from None
        if not frame:
            return
        yield frame
