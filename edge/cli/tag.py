"""Write the printable sheet of reference tags and site strips."""

import argparse
from pathlib import Path

from edge.cli.output import add_json_option, new_file, print_json


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", type=Path, default=Path("skinread-tags.pdf"), metavar="FILE", help="default: %(default)s"
    )
    parser.add_argument(
        "--paper",
        choices=("a4", "letter"),
        default="a4",
        type=str.lower,
        help="the sheet fits both (default: a4)",
    )
    parser.add_argument(
        "--strips",
        type=int,
        choices=range(1, 9),
        default=4,
        metavar="N",
        help="strips 1 to N, up to 8 (default: 4)",
    )
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    from edge.reports.tag_sheet import CHECK_MM, tag_sheet

    is_folder = args.out.is_dir() or not args.out.suffix
    path = new_file(
        args.out / "skinread-tags.pdf" if is_folder else args.out, tag_sheet(args.paper, args.strips)
    )
    if args.json:
        print_json({"file": str(path)})
    else:
        print(
            f"Wrote {path}. Print it at 100%, and check with a ruler that both long lines are {CHECK_MM} mm."
        )
    return 0
