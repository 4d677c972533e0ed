"""Read a simulated photo of a prick test, to see what skinread does."""

import argparse
from pathlib import Path

from edge.cli.output import add_json_option, new_folder, print_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("skinread-demo"), metavar="FOLDER", help="default: %(default)s"
    )
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    from edge.practice import SIMULATED, read_practice_test
    from edge.prick.reader import PrickReader
    from edge.reports.prick_files import write_reading
    from edge.reports.prick_text import format_reading

    reading = read_practice_test(PrickReader())
    folder = new_folder(args.out)
    write_reading(reading, folder)
    overlay = (folder / "overlay.jpg").resolve()
    if args.json:
        print_json(reading.to_json() | {"overlay": str(overlay)})
    else:
        print(f"{SIMULATED.message}\n\n{format_reading(reading)}\n\nThe overlay is {overlay}")
    return 0
