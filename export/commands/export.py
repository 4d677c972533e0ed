"""Convert a trained wheal network to TFLite and ONNX, checking each file against Keras."""

import argparse
from dataclasses import asdict
from pathlib import Path

from edge.cli.output import add_json_option, new_folder, print_json
from edge.inference.bundle import Bundle
from edge.inference.runtimes import RUNTIMES, choose_runtime, usable_runtimes
from edge.reports.text_table import format_table

EXTRA = "train"
FILES = ("int8.tflite", "float16.tflite", "float32.tflite", "int8.onnx", "float32.onnx")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def add_export_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--files", nargs="+", choices=FILES, default=FILES, metavar="FILE", help=f"default: {' '.join(FILES)}"
    )
    parser.add_argument(
        "--check-images",
        type=positive,
        default=48,
        metavar="N",
        help="held-out images for the check (default: 48)",
    )
    add_json_option(parser)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="FOLDER", help="the --out folder of `skinread train wheal`")
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="for the bundle")
    add_export_options(parser)


def print_bundle(bundle: Bundle, as_json: bool) -> None:
    if as_json:
        print_json(asdict(bundle) | {"folder": str(bundle.folder)})
        return
    rows = [
        (
            file,
            round((bundle.folder / file).stat().st_size / 1e6, 2),
            *(bundle.accuracy[file][key] for key in ("dice", "dice_loss", "diameter_shift_mm")),
        )
        for file in bundle.files
    ]
    print(format_table(("File", "MB", "Dice", "Dice lost", "Diameter shift mm"), rows))
    print(f"Measured on {bundle.accuracy['measured_on']}.")
    if runtime := next((name for name in usable_runtimes() if RUNTIMES[name].files(bundle.files)), None):
        option = f" --runtime {runtime}" * (runtime != choose_runtime(None))
        print(f"Read with it: skinread prick PHOTO --model {bundle.folder}{option}")


def run(args: argparse.Namespace) -> int:
    from export.wheal.bundle import export_bundle
    from train.wheal.run import open_run

    trained = open_run(args.run)
    print_bundle(export_bundle(trained, new_folder(args.out), args.files, args.check_images), args.json)
    return 0
