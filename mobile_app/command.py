"""Open the bedside app."""

import argparse
import re
from pathlib import Path

EXTRA = "app"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--store", type=Path, metavar="FOLDER", help="default: $SKINREAD_STORE, or ~/.skinread/records")
    add("--practice", action="store_true", help="start in practice mode, with simulated photos")
    add(
        "--camera",
        metavar="N|pi|FOLDER",
        help="a USB camera's number, the Pi's camera, or a folder of photos",
    )
    add("--fullscreen", action="store_true")
    add("--size", type=window_size, default=(1100, 720), metavar="WxH", help="default: 1100x720")
    add("--screen-keyboard", action="store_true", help="for a touch screen with no keyboard")
    add("--language", metavar="CODE", help="default: the system's, where it has a catalogue")


def window_size(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"([1-9]\d{2,3})[x×]([1-9]\d{2,3})", text)):
        raise argparse.ArgumentTypeError("give a size such as 800x480")
    return int(found[1]), int(found[2])


def run(args: argparse.Namespace) -> int:
    from mobile_app.window import open_window

    open_window(args.size, args.fullscreen)

    from edge.records.store import usual_folder
    from mobile_app.app import SkinreadApp
    from mobile_app.i18n import use_language
    from mobile_app.platform.desktop import Desktop
    from mobile_app.platform.pi import Pi, is_pi

    use_language([args.language] if args.language else None)
    platform = Pi if is_pi() or args.camera == "pi" else Desktop
    SkinreadApp(
        platform(args.store or usual_folder(), args.camera, args.screen_keyboard), args.practice
    ).run()
    return 0
