"""How every subcommand prints and where it writes."""

import argparse
import json
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import TypeVar

from edge.quiet import say

REFUSED = 2
T = TypeVar("T")


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object per input, on one line")


def json_line(value: object) -> str:
    return json.dumps(value, allow_nan=False)


def print_json(value: object) -> None:
    print(json_line(value), flush=True)


def refuse(error: Exception) -> str:
    """Say on one line of standard error why something was refused, and return that reason."""
    reason = str(error)
    if isinstance(error, OSError) and error.strerror:
        reason = (
            f"{error.filename or 'Output'}: {error.strerror}. Check the path, its permissions and the disk."
        )
    if isinstance(error, MemoryError):
        reason = "This device's memory ran out. Close other programs, or give a smaller file."
    reason = " ".join(reason.splitlines())
    say(f"skinread: {reason}")
    return reason


def new_folder(wanted: Path) -> Path:
    """Claim `wanted` if it is new or empty, and else `wanted-2`, `wanted-3`..., so nothing is overwritten."""
    if wanted.is_dir() and not any(wanted.iterdir()):
        return wanted
    base = wanted.resolve()
    for attempt in count(1):
        folder = wanted if attempt == 1 else base.with_name(f"{base.name}-{attempt}")
        if not folder.exists():
            folder.mkdir(parents=True)
            return folder
    raise AssertionError


def new_file(wanted: Path, content: bytes) -> Path:
    """Write to `wanted`, or to `wanted-2`, `wanted-3`... if it holds something else."""
    wanted.parent.mkdir(parents=True, exist_ok=True)
    paths = (wanted if attempt == 1 else wanted.with_stem(f"{wanted.stem}-{attempt}") for attempt in count(1))
    path = next(path for path in paths if not path.exists() or path.read_bytes() == content)
    if not path.exists():
        # A report cut off by a full disk must not pass for a whole one.
        partial = path.with_name(f".{os.getpid()}.partial")
        try:
            partial.write_bytes(content)
            partial.replace(path)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from error
        finally:
            with suppress(OSError):
                partial.unlink()
    return path


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        new_file(folder / name, content)


def with_progress(photos: Iterable[T], total: int) -> Iterator[T]:
    """A bar on a terminal, which steps aside while the caller prints."""
    if total < 2 or not sys.stderr.isatty():
        yield from photos
        return
    from tqdm import tqdm

    for photo in tqdm(photos, total=total, unit=" photos", leave=False):
        with tqdm.external_write_mode():
            yield photo
