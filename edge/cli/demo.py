"""Read a simulated photo of a prick test, to see what skinread does."""

import argparse
from pathlib import Path

from edge.cli.output import add_json_option, new_folder, print_json, write_files


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("skinread-demo"), metavar="FOLDER", help="default: %(default)s"
    )
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    from edge.practice import SIMULATED, read_practice_test
    from edge.prick.reader import PrickReader
    from edge.reports.files import report_files
    from edge.reports.prick_text import format_reading
    from edge.reports.report import prick_report

    reading = read_practice_test(PrickReader())
    folder = new_folder(args.out)
    write_files(folder, report_files(prick_report(reading)))
    overlay = (folder / "overlay.jpg").resolve()
    if args.json:
        print_json(reading.to_json() | {"overlay": str(overlay)})
    else:
        print(f"{SIMULATED.message}\n\n{format_reading(reading)}\n\nThe overlay is {overlay}")
    return 0
