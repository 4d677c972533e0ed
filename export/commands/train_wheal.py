"""Train the wheal segmenter. Run the same command again to resume it."""

import argparse
from pathlib import Path

from export.commands.export import add_export_options, positive, print_bundle
from train.wheal import networks
from train.wheal.recipe import Recipe

EXTRA = "train"


def _absolute(text: str) -> Path:
    return Path(text).resolve()


def configure(parser: argparse.ArgumentParser) -> None:
    usual = Recipe()
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FOLDER", help="for the checkpoint and the bundle"
    )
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
            default=getattr(usual, name),
            metavar="N",
            help=f"{meaning} (default: %(default)s)",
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


def run(args: argparse.Namespace) -> int:
    from export.wheal.bundle import export_bundle
    from train.wheal.run import train_wheal

    recipe = Recipe(
        **{name: value for name, value in vars(args).items() if name in Recipe.__dataclass_fields__}
    )
    trained = train_wheal(recipe, args.out)
    print_bundle(export_bundle(trained, args.out, args.files, args.check_images), args.json)
    return 0
