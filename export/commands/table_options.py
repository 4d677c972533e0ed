"""The options that say how to read a training table, shared by `train patch` and `study`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from train.patch.dataset import Request


def add_table_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("table", type=Path, metavar="TABLE", help="CSV or Excel file with one row for each reading of a site")
    add("--label", required=True, metavar="COLUMN", help="0 and 1, or ICDRG grades")
    add("--patient", required=True, metavar="COLUMN", help="no patient is both trained and tested on")
    add("--site", metavar="COLUMN", help="with --hours, adds each feature's change between readings")
    add("--hours", metavar="COLUMN", help="the reading's time since the strips went on")
    add(
        "--change-hours",
        nargs=2,
        type=float,
        metavar=("EARLIER", "LATER"),
        help="the two readings to compare (default: 48 and 72, or else the table's commonest pair)",
    )
    for option, metavar, meaning in (
        ("--positive", "VALUE", "the labels that count as positive (default: 1, + and above)"),
        ("--drop", "COLUMN", "columns that must not be features"),
        ("--keep", "COLUMN", "columns to use although they look like an identifier or an outcome"),
    ):
        add(option, nargs="+", action="extend", default=[], metavar=metavar, help=meaning)
    add(
        "--doubtful",
        choices=("exclude", "negative", "positive"),
        default="exclude",
        help="what ?+ counts as (default: %(default)s)",
    )
    add(
        "--irritant",
        choices=("negative", "exclude"),
        default="negative",
        help="what IR counts as (default: %(default)s)",
    )


def table_request(args: argparse.Namespace) -> "Request":
    from edge.patch.series import Keys
    from train.patch.dataset import Request
    from train.patch.labels import LabelRule

    return Request(
        args.table,
        Keys(args.label, args.patient, args.site, args.hours),
        LabelRule(args.positive, args.doubtful, args.irritant),
        args.drop,
        args.keep,
        args.change_hours,
    )
