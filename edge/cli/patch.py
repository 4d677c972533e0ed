"""Score the chambers of a patch test from one patient's photos, or score a table of measurements."""

import argparse
import sys
from pathlib import Path

from edge.cli.options import add_corners_option, add_scale_options, point
from edge.cli.output import add_json_option, new_folder, print_json, write_files
from edge.errors import SkinreadError


def _hours(text: str) -> list[float]:
    try:
        return [float(part.strip().lower().removesuffix("h")) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a list of hours; write it as 48,72") from None


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("photos", nargs="*", metavar="PHOTO", help="one for each reading of the same patient")
    add(
        "--hours", type=_hours, default=[], metavar="48,72", help="each photo's time since the strips went on"
    )
    add("--panel", metavar="NAME|FILE", help="european-baseline, true-test, or a table of your own")
    add_corners_option(parser)
    add("--at", type=point, action="append", default=[], metavar="X,Y", help="the centre of a single chamber")
    add_scale_options(parser)
    add("--table", metavar="TABLE", help="score the rows of this table, and no photos")
    add("--model", default="patch-forest", metavar="FOLDER", help="a bundle from `skinread train patch`")
    add(
        "--runtime",
        default="numpy",
        metavar="NAME",
        help="numpy (the default), litert, onnx or tflite-runtime",
    )
    add("--explain", action="store_true", help="add the features that drove each score")
    add("--patient", metavar="ID", help="for features.csv (default: a code made from the earliest photo)")
    add("--out", type=Path, metavar="FOLDER", help="write the reading, its overlays and features.csv here")
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    from edge.imaging.photo import KeptPhoto
    from edge.panels import load_patch_panel
    from edge.patch.reader import PatchReader
    from edge.reports.patch_text import format_reading

    for_photos = args.photos or args.hours or args.panel or args.corners or args.at or args.mm_per_px
    if bool(args.table) == bool(for_photos):
        raise SkinreadError(
            "usage", "Give either photos with --hours, or --table. See `skinread patch --help`."
        )
    reader, photos = PatchReader(args.model, args.runtime), [KeptPhoto(path) for path in args.photos]
    if args.table:
        reading = reader.read_table(args.table, args.explain)
    else:
        panel = load_patch_panel(args.panel) if args.panel else None
        options = {name: getattr(args, name) for name in ("corners", "at", "mm_per_px", "tag_mm", "explain")}
        reading = reader.read(photos, args.hours, panel, **options)

    if args.json:
        print_json(reading.to_json())
    else:
        print(format_reading(reading))
    if args.out:
        from edge.reports.patch_files import reading_files

        files, folder = reading_files(reading, args.patient, photos), new_folder(args.out)
        write_files(folder, files)
        print(f"Wrote {folder}", file=sys.stderr if args.json else sys.stdout)
    return 0
