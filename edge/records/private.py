"""Files that only this user can read."""

import os
from pathlib import Path
from typing import IO


def private_file(path: Path) -> IO[bytes]:
    """A new file. One that exists is never overwritten."""
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))


def write_private(folder: Path, files: dict[str, bytes]) -> None:
    folder.mkdir(0o700, parents=True, exist_ok=True)
    for name, content in files.items():
        with private_file(folder / name) as file:
            file.write(content)
