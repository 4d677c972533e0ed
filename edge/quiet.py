"""Keeping standard error for refusals."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock

# Two threads that overlapped would each restore the other's stream, and leave it silenced for good.
_ONE_AT_A_TIME = RLock()


def say(line: str) -> None:
    """Write to standard error, once no other thread has it silenced."""
    with _ONE_AT_A_TIME:
        print(line, file=sys.stderr, flush=True)


@contextmanager
def quiet() -> Iterator[None]:
    """For libraries that write there from C, where Python's own redirection doesn't reach."""
    with _ONE_AT_A_TIME:
        kept = os.dup(2)
        try:
            with Path(os.devnull).open("wb") as nowhere:
                os.dup2(nowhere.fileno(), 2)
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)
