"""Train the wheal segmenter, or fine-tune it on your own photos. Run the same command again to resume it."""

import argparse
from dataclasses import replace
from pathlib import Path

from edge.errors import SkinreadError
from export.commands.export import add_export_options, positive, print_bundle
from export.commands.folder_options import add_folder_options, run_check
from train.wheal import networks
from train.wheal.recipe import FINE_TUNING, Recipe

EXTRA = "train"
_HELD_OUT = 20


def _absolute(text: str) -> Path:
    return Path(text).resolve()


def _add_own_data_options(parser: argparse.ArgumentParser) -> None:
    add, start = parser.add_argument, parser.add_mutually_exclusive_group()
    add(
        "folder",
        type=Path,
        nargs="?",
        metavar="FOLDER",
        help="labelled photos with an index.csv, to fine-tune on; without it, only simulated wheals are used",
    )
    start.add_argument(
        "--start-from",
        dest="earlier_run",
        type=Path,
        metavar="RUN",
        help="an earlier --out folder (default: the shipped weights)",
    )
    start.add_argument("--from-scratch", action="store_true", help="train a new network")
    add(
        "--held-out",
        type=positive,
        default=_HELD_OUT,
        metavar="PERCENT",
        help="of patients, to compare the old and new model on (default: %(default)s)",
    )
    add("--as-paper", action="store_true", help="shrink the photos to 640×480, and use each in four flips")
    add_folder_options(parser)


def configure(parser: argparse.ArgumentParser) -> None:
    usual = Recipe()
    _add_own_data_options(parser)
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="for the checkpoint and the bundle")
    parser.add_argument("--architecture", choices=networks.names(), default=usual.architecture)
    parser.add_argument(
        "--skin", type=_absolute, metavar="FOLDER", help="close-ups of real skin to simulate on"
    )
    parser.add_argument(
        "--spectra", type=_absolute, metavar="TABLE", help="measured skin spectra to take tones from"
    )
    for name, meaning in (
        ("steps", "training steps"),
        ("batch", "crops a step"),
        ("crops", "simulated crops"),
    ):
        parser.add_argument(
            f"--{name}",
            type=positive,
            metavar="N",
            help=f"{meaning} (default: {getattr(usual, name)}, or {getattr(FINE_TUNING, name)} to fine-tune)",
        )
    parser.add_argument(
        "--mining-steps",
        type=int,
        metavar="N",
        help=f"further steps on hard negatives from --skin (default: {usual.mining_steps}, or 0 to "
        "fine-tune)",
    )
    parser.add_argument("--seed", type=int, default=usual.seed, metavar="N")
    parser.add_argument(
        "--learning-rate", type=float, metavar="RATE", help="at its peak (default: the architecture's)"
    )
    parser.add_argument(
        "--bfloat16",
        action="store_true",
        help="faster on processors and GPUs that have it, and far slower on others",
    )
    add_export_options(parser)


def _recipe(args: argparse.Namespace) -> Recipe:
    given = {
        name: value
        for name, value in vars(args).items()
        if name in Recipe.__dataclass_fields__ and value is not None
    }
    return replace(FINE_TUNING if args.folder and not args.from_scratch else Recipe(), **given)


def _check_usage(args: argparse.Namespace) -> None:
    needs_folder = (
        args.earlier_run or args.as_paper or args.check or args.skip_bad or args.held_out != _HELD_OUT
    )
    problems = {
        "Give the FOLDER of labelled photos that those options are for.": needs_folder and not args.folder,
        "Give --out, a new folder for the model.": not args.out and not args.check,
        "Give --held-out as a percentage from 1 to 90.": args.held_out > 90,
        "Give --mining-steps as 0 or more.": (args.mining_steps or 0) < 0,
        "Give --seed from 0 to 2147483647.": not 0 <= args.seed < 2**31,
        "Give --learning-rate above 0 and below 1.": args.learning_rate is not None
        and not 0 < args.learning_rate < 1,
    }
    for message, holds in problems.items():
        if holds:
            raise SkinreadError("usage", message)


def run(args: argparse.Namespace) -> int:
    _check_usage(args)
    if args.check:
        return run_check(args.folder, need_outlines=True, as_json=args.json)
    if args.folder:
        from export.commands.fine_tune import fine_tune

        return fine_tune(args, _recipe(args))

    from export.wheal.bundle import export_bundle
    from train.wheal.run import train_wheal

    trained = train_wheal(_recipe(args), args.out)
    print_bundle(export_bundle(trained, args.out, args.files, args.check_images), args.json)
    return 0
