"""How every subcommand prints and where it writes."""

import argparse
import json
import sys
from itertools import count
from pathlib import Path

REFUSED = 2


def add_json_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object per input, on one line")


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)


def refuse(error: Exception) -> str:
    """Say on one line of standard error why something was refused, and return that reason."""
    reason = str(error)
    if isinstance(error, OSError):
        reason = (
            f"{error.filename or 'Output'}: {error.strerror}. Check the path, its permissions and the disk."
        )
    reason = " ".join(reason.splitlines())
    print(f"skinread: {reason}", file=sys.stderr)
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
    path.write_bytes(content)
    return path
