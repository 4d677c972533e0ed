"""Train a model, and export it as a bundle that --model takes."""

import argparse
import pkgutil

from edge.cli import add_command
from export import commands


def configure(parser: argparse.ArgumentParser) -> None:
    subparsers = parser.add_subparsers(required=True, metavar="MODEL")
    for found in pkgutil.iter_modules(commands.__path__):
        if found.name.startswith("train_"):
            add_command(subparsers, found.name.removeprefix("train_"), f"{commands.__name__}.{found.name}")
