"""Score a table of ruler readings from a prick test."""

import argparse
from dataclasses import asdict

from edge.cli.output import add_json_option, print_json
from edge.prick.ruler import read_ruler_table
from edge.prick.rules import DEFAULT_RULE, RULES
from edge.prick.scoring import score_sites
from edge.reports.sites_text import format_sites


def add_scoring_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rule",
        choices=RULES,
        default=DEFAULT_RULE,
        type=str.lower,
        metavar="NAME",
        help=f"when a wheal is positive: {', '.join(RULES)} (default: %(default)s)",
    )
    parser.add_argument(
        "--age-months", type=float, metavar="N", help="the patient's age, which selects the food cut-offs"
    )


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "table", metavar="TABLE", help="CSV or Excel file with allergen, longest_mm and perpendicular_mm"
    )
    add_scoring_options(parser)
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    scored = score_sites(read_ruler_table(args.table), args.rule, args.age_months)
    if args.json:
        print_json({"schema": 1, "wheals": [], **asdict(scored)})
    else:
        print(format_sites(scored.sites, scored.controls, scored.rule))
        for warning in scored.warnings:
            print(f"Warning: {warning.message}")
    return 0
