"""Options that several subcommands share."""

import argparse


def point(text: str) -> tuple[float, float]:
    try:
        x, y = map(float, text.strip("() ").split(","))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a point; write it as x,y with no space") from None
    return x, y


def add_corners_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--corners",
        type=point,
        nargs=4,
        action="append",
        default=[],
        metavar="X,Y",
        help="the first row's first and last sites, then the last row's last and first; once for each strip",
    )


def add_scale_options(parser: argparse.ArgumentParser) -> None:
    scale = parser.add_mutually_exclusive_group()
    scale.add_argument(
        "--mm-per-px", type=float, metavar="N", help="the scale of a photo of flat skin that has no tag"
    )
    scale.add_argument(
        "--tag-mm",
        type=float,
        default=30.0,
        metavar="N",
        help="the tag's true side; it scales the strip too (default: 30)",
    )


def add_runtime_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--runtime", metavar="NAME", help="litert (the default), onnx, opencv or tflite-runtime"
    )
    parser.add_argument(
        "--threads", type=int, metavar="N", help="for the model (default: the cores, up to 4)"
    )
