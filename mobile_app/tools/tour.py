"""Go through every screen, with no display: python -m mobile_app.tools.tour 360x640 --out FOLDER

It prints how many milliseconds each touch took, as JSON, and can save a picture of each screen.
"""

import argparse
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mobile_app.command import window_size
from mobile_app.window import open_window


def open_hidden_window(size: tuple[int, int]) -> None:
    """On Linux it needs Mesa, and no display. Elsewhere the window shows."""
    if sys.platform == "linux":
        os.environ["SDL_VIDEODRIVER"] = "offscreen"
    os.environ.update(SDL_AUDIODRIVER="dummy", KIVY_METRICS_DENSITY="1", KIVY_METRICS_FONTSCALE="1")
    open_window(size)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", type=window_size)
    parser.add_argument("--out", type=Path, help="a folder for the screenshots")
    parser.add_argument("--start-only", action="store_true", help="stop once the first screen is drawn")
    args = parser.parse_args()
    open_hidden_window(args.size)

    from mobile_app.platform.desktop import Desktop
    from mobile_app.tools.robot import Robot

    times_ms: dict[str, list[float]] = {}
    faults: list[str] = []

    class Timed(Robot):
        def tap_widget(self, widget: Any, done: Callable[[], object] = lambda: True) -> None:
            before, start = type(self.app.screen).__name__, time.perf_counter()
            super().tap_widget(widget, done)
            after = type(self.app.screen).__name__
            step = f"{before}: {getattr(widget, 'name', widget.text)}" + f" > {after}" * (after != before)
            times_ms.setdefault(step, []).append(round(1000 * (time.perf_counter() - start), 1))

    def stop(name: str) -> None:
        robot.settle()
        faults.extend(f"{name}: {fault}" for fault in robot.layout_faults())
        if args.out:
            args.out.mkdir(parents=True, exist_ok=True)
            robot.screenshot().save(args.out / f"{name}.png")

    with TemporaryDirectory() as folder:
        device = Desktop(Path(folder, "records"))
        device.places = lambda: [Path(folder)]  # type: ignore[method-assign]
        robot = Timed(device)
        if not args.start_only:
            from mobile_app.tools.visit import visit

            visit(robot, stop, Path(folder))
        robot.close()
    print(json.dumps(times_ms))
    print(*faults, sep="\n", end="\n" * bool(faults), file=sys.stderr)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
