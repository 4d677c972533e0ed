"""The `skinread` command.

A subcommand is a module with a docstring (its help), `configure(parser)` and `run(args) -> int`. It imports
heavy packages inside `run`, and names in `EXTRA` the extra that installs them. Other packages add theirs
through the `skinread.commands` entry points.
"""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from edge.cli.output import REFUSED, refuse
from edge.errors import SkinreadError

BUILT_IN = {name: f"edge.cli.{name}" for name in ("prick", "patch", "score", "tag", "demo", "records")}
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as a shell reports those signals


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SkinreadError("usage", f"{message}. See `{self.prog} --help`.")


def _commands(wanted: str | None) -> dict[str, str]:
    if wanted in BUILT_IN:
        return {wanted: BUILT_IN[wanted]}
    from importlib.metadata import entry_points

    every = BUILT_IN | {point.name: point.module for point in entry_points(group="skinread.commands")}
    return {wanted: every[wanted]} if wanted in every else every


def add_command(subparsers: Any, name: str, module_name: str) -> None:
    module = import_module(module_name)
    parser = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__)
    parser.set_defaults(command=module)
    module.configure(parser)


def _run(argv: Sequence[str]) -> int:
    parser = _Parser(prog="skinread", description="Read allergy skin tests from photos, offline.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, path in _commands(argv[0] if argv else None).items():
        add_command(subparsers, name, path)
    args = parser.parse_args(argv or ["--help"])
    try:
        return int(args.command.run(args))
    except ModuleNotFoundError as missing:
        if not hasattr(args.command, "EXTRA"):
            raise
        raise SkinreadError(
            "missing-extra",
            f"This command needs {missing.name}. Install the {args.command.EXTRA} extra: "
            f'run pip install ".[{args.command.EXTRA}]" in the skinread folder.',
        ) from missing


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack the letters of a name
    if argv is None and BUILT_IN.keys() & sys.argv[1:2]:
        # A reading's matrices are tiny, and idle BLAS threads would spin on the core that decodes the photo.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        status = _run(sys.argv[1:] if argv is None else argv)
        print(end="", flush=True)  # a full disk shows only now
    except BrokenPipeError:
        status = _PIPE_CLOSED
    except (SkinreadError, OSError, MemoryError) as error:
        refuse(error)
        status = REFUSED
    except KeyboardInterrupt:
        status = _INTERRUPTED
    _drop_unwritable_output()
    if argv is None:
        gc.freeze()  # the process is about to end, and a last search for garbage is a tenth of a reading
    return status


def _drop_unwritable_output() -> None:
    """Python would try it again as it exits, complain, and change the exit status."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
