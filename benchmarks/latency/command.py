"""Time this device on simulated photos, against decoding them and against the papers' models."""

import argparse
import tempfile
from pathlib import Path

from edge.cli.output import add_json_option, new_file, new_folder, print_json


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--quick", action="store_true", help="only one 12 MP photo, warm and from a cold start")
    add("--threads", type=int, default=2, metavar="N", help="default: %(default)s")
    add("--rounds", type=int, default=20, metavar="N", help="default: %(default)s")
    add("--sustain", type=float, default=30, metavar="SECONDS", help="of steady load (default: %(default)s)")
    add("--batch", type=int, default=100, metavar="N", help="photos in one command (default: %(default)s)")
    add("--keep", type=Path, metavar="FOLDER", help="keep the photos and the paper's network here for reuse")
    add("--out", type=Path, metavar="FOLDER", help="write bench.json and a chart here")
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    import json

    from benchmarks.latency.report import chart_png, format_figures
    from benchmarks.latency.suite import Suite
    from edge.inference.runtimes import choose_threads

    with tempfile.TemporaryDirectory() as scratch:
        suite = Suite(args.keep or Path(scratch), choose_threads(args.threads), max(args.rounds, 1))
        figures = suite.quick() if args.quick else suite.whole(args.sustain, max(args.batch, 2))
    if args.out:
        folder = new_folder(args.out)
        new_file(folder / "bench.json", json.dumps(figures, indent=2).encode())
        new_file(folder / "bench.png", chart_png(figures))
    if args.json:
        print_json(figures)
    else:
        print(format_figures(figures))
    return 0
