"""Run the patch paper's whole analysis on a graded table, and write it as one HTML file."""

import argparse
from dataclasses import asdict
from pathlib import Path

from edge.cli.output import add_json_option, new_folder, print_json
from export.commands.table_options import add_table_options, table_request

EXTRA = "train"


def configure(parser: argparse.ArgumentParser) -> None:
    add_table_options(parser)
    add = parser.add_argument
    add("--allergen", metavar="COLUMN", help="with --location, tests which allergens go with which locations")
    add(
        "--location",
        nargs="+",
        action="extend",
        default=[],
        metavar="COLUMN",
        help="where the dermatitis is: one column of names, or a yes or no column for each location",
    )
    add("--quick", action="store_true", help="a draft with small models and few draws, to check the table")
    add(
        "--out",
        type=Path,
        default=Path("skinread-study"),
        metavar="FOLDER",
        help="where study.html goes (default: %(default)s)",
    )
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    from train.patch.dataset import load_dataset
    from train.patch.study.context import FULL, QUICK, Study
    from train.patch.study.report import make_report

    dataset = load_dataset(table_request(args))
    study = Study(dataset, QUICK if args.quick else FULL, args.allergen, args.location)
    report = make_report(study)
    path = new_folder(args.out) / "study.html"
    path.write_text(report.html, encoding="utf-8")
    if args.json:
        warnings = [asdict(notice) for notice in dataset.notices]
        figures = {"cv_auc": report.cv_auc, "test_auc": report.test_auc, "simulated": dataset.simulated}
        print_json(
            {"schema": 1, "report": str(path), **figures, "skipped": report.skipped, "warnings": warnings}
        )
        return 0
    for title, reason in report.skipped.items():
        print(f"Skipped: {title}. {reason}")
    for notice in dataset.notices:
        print(f"Warning: {notice.message}")
    print(f"Wrote {path}")
    return 0
