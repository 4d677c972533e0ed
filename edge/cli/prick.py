"""Measure the wheals in photos of a prick test, and score them against a panel."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from edge.cli.options import add_corners_option, add_runtime_options, add_scale_options
from edge.cli.output import REFUSED, add_json_option, new_file, new_folder, print_json, refuse
from edge.cli.score import add_scoring_options
from edge.errors import Notice, SkinreadError

_SHARED_CORNERS = Notice("shared-corners", "The same corners were used for every photo. Check each overlay.")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photos", nargs="+", metavar="PHOTO", help="JPEG, PNG, HEIC, WebP or TIFF")
    parser.add_argument(
        "--panel", metavar="NAME|FILE", help="europe-inhalant, common-foods, or a table of your own"
    )
    add_corners_option(parser)
    parser.add_argument(
        "--one-test", action="store_true", help="the photos are one patient's, and share controls"
    )
    parser.add_argument("--pen", action="store_true", help="measure rings drawn in pen round the wheals")
    parser.add_argument("--body-site", choices=("forearm", "back"), type=str.lower)
    parser.add_argument(
        "--arm-mm", type=float, metavar="CIRCUMFERENCE", help="the arm's size, round the sites"
    )
    add_scale_options(parser)
    add_scoring_options(parser)
    parser.add_argument(
        "--model",
        default="compact",
        metavar="NAME|FOLDER",
        help="compact (the default), fcn-vgg16, or a bundle",
    )
    add_runtime_options(parser)
    parser.add_argument(
        "--out", type=Path, metavar="FOLDER", help="write the reading, its overlay and its reports here"
    )
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    from edge.imaging.locate import Setup
    from edge.panels import load_panel
    from edge.prick.reader import PrickReader
    from edge.prick.rules import check_options
    from edge.reports.prick_text import format_reading

    # A wrong option is refused once, and not once for each photo.
    check_options(args.rule, args.age_months)
    Setup(args.mm_per_px, args.tag_mm, args.body_site, args.arm_mm)
    panel = load_panel(args.panel) if args.panel else None
    reader = PrickReader(args.model, args.runtime, args.threads)
    options = {
        name: getattr(args, name)
        for name in ("corners", "pen", "rule", "age_months", "body_site", "arm_mm", "mm_per_px", "tag_mm")
    }

    tests = [args.photos] if args.one_test else [[photo] for photo in args.photos]
    status = 0
    rows: list[dict[str, object]] = []
    for photos in tests:
        try:
            reading = reader.read(photos, panel, **options)
        except SkinreadError as error:
            status, reason = REFUSED, refuse(error)
            rows.append({"photo": photos[0], "state": "refused", "notes": reason})
            if args.json and len(tests) > 1:
                print_json({"file": photos[0], "error": reason})
            continue
        if args.corners and len(tests) > 1:
            reading = replace(reading, warnings=(*reading.warnings, _SHARED_CORNERS))
        if args.json:
            print_json(reading.to_json())
        else:
            print(format_reading(reading), end="\n\n")
        if args.out:
            from edge.reports.prick_files import write_reading

            folder = new_folder(args.out / Path(photos[0]).stem if len(tests) > 1 else args.out)
            rows += write_reading(reading, folder)
            print(f"Wrote {folder}", file=sys.stderr if args.json else sys.stdout)
    if args.out and len(tests) > 1:
        from edge.reports.results import PRICK_HEADER, rows_csv

        combined = new_file(args.out / "results.csv", rows_csv(PRICK_HEADER, rows))
        print(f"Wrote {combined}", file=sys.stderr if args.json else sys.stdout)
    return status
