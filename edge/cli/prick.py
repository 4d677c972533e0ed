"""Measure the wheals in photos of a prick test, and score them against a panel."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING
from warnings import catch_warnings

from edge.cli.options import add_corners_option, add_runtime_options, add_scale_options
from edge.cli.output import (
    REFUSED,
    add_json_option,
    new_file,
    new_folder,
    print_json,
    refuse,
    with_progress,
    write_files,
)
from edge.cli.score import add_scoring_options
from edge.errors import Notice, SkinreadError

if TYPE_CHECKING:
    from edge.cli.prick_batch import Test

_READ_OPTIONS = ("corners", "pen", "rule", "age_months", "body_site", "arm_mm", "mm_per_px", "tag_mm")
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


def _folder_names(photos: Sequence[str]) -> dict[str, str]:
    """Where each patient has a folder, only that tells one `arm.jpg` from another."""
    paths = {photo: Path(photo).absolute() for photo in photos}
    if len({path.stem for path in paths.values()}) == len(paths):
        return {photo: path.stem for photo, path in paths.items()}
    shared = set.intersection(*(set(path.parent.parts) for path in paths.values()))
    return {
        photo: "-".join([*(part for part in path.parent.parts[1:] if part not in shared), path.stem])
        for photo, path in paths.items()
    }


def run(args: argparse.Namespace) -> int:
    from concurrent.futures import ThreadPoolExecutor

    from edge.imaging.photo import KeptPhoto

    if len(args.photos) > 1 and not args.one_test:
        return _read(args, [[photo] for photo in args.photos])
    # The first photo is decoded during the imports. Threads share the warning filters, so if these weren't
    # off already, one thread's end of ignoring them would let the other's warnings out.
    with catch_warnings(action="ignore"), ThreadPoolExecutor(1) as pool:
        return _read(args, [[KeptPhoto(args.photos[0], pool), *args.photos[1:]]])


def _read(args: argparse.Namespace, tests: Sequence["Test"]) -> int:
    from edge.cli.prick_batch import Order, read_each
    from edge.imaging.skin import Setup
    from edge.panels import load_panel
    from edge.prick.rules import check_options

    # A wrong option is refused once, and not once for each photo.
    check_options(args.rule, args.age_months)
    Setup(args.mm_per_px, args.tag_mm, args.body_site, args.arm_mm)
    batch = len(tests) > 1
    order = Order(
        args.model,
        args.runtime,
        args.threads,
        load_panel(args.panel) if args.panel else None,
        {name: getattr(args, name) for name in _READ_OPTIONS},
        (_SHARED_CORNERS,) if args.corners and batch else (),
        args.json,
        args.out is not None,
    )

    status, remarks = 0, sys.stderr if args.json else sys.stdout
    rows: list[dict[str, object]] = []
    names = _folder_names(args.photos)
    for photos, outcome in zip(tests, with_progress(read_each(order, tests), len(tests)), strict=True):
        first = str(photos[0])
        if isinstance(outcome, SkinreadError):
            status, reason = REFUSED, refuse(outcome)
            rows.append({"photo": first, "state": "refused", "notes": reason})
            if args.json and batch:
                print_json({"file": first, "error": reason})
            continue
        print(outcome.text, flush=True)
        if args.out:
            folder = new_folder(args.out / names[first] if batch else args.out)
            write_files(folder, outcome.files)
            rows += outcome.rows
            print(f"Wrote {folder}", file=remarks)
    if args.out and batch:
        from edge.reports.results import PRICK_HEADER, rows_csv

        print(f"Wrote {new_file(args.out / 'results.csv', rows_csv(PRICK_HEADER, rows))}", file=remarks)
    return status
