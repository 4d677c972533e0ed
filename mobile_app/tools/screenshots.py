"""Retake the pictures in docs/images, and keep every screen in runs/screens: make screenshots"""

import subprocess
import sys
from pathlib import Path

from PIL import Image

SIZES = ("360x640", "800x480", "1100x720")
PICTURES = {
    "phone": ("360x640", ("timer", "capture", "site", "chamber")),
    "pi": ("800x480", ("review",)),
    "desktop": ("1100x720", ("chamber",)),
}
_ALL, _DOCS, _GAP_PX = Path("runs/screens"), Path("docs/images"), 16


def main() -> None:
    for size in SIZES:
        tour = [sys.executable, "-m", "mobile_app.tools.tour", size, "--out", str(_ALL / size)]
        subprocess.run(tour, check=True, stdout=subprocess.DEVNULL)
    for name, (size, screens) in PICTURES.items():
        shots = [Image.open(_ALL / size / f"{screen}.png") for screen in screens]
        step_px = shots[0].width + _GAP_PX
        row = Image.new("RGB", (step_px * len(shots) - _GAP_PX, shots[0].height), "white")
        for index, shot in enumerate(shots):
            row.paste(shot, (index * step_px, 0))
        row.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3).save(_DOCS / f"app-{name}.png", optimize=True)


if __name__ == "__main__":
    main()
