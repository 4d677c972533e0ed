"""The files that `--out` writes for a prick test."""

import json
from pathlib import Path

from edge.imaging.photo import load_photo
from edge.prick.reading import Reading
from edge.reports.overlay import draw_overlay


def write_reading(reading: Reading, folder: Path) -> None:
    (folder / "reading.json").write_text(json.dumps(reading.to_json()) + "\n", encoding="utf-8")
    for index, photo in enumerate(reading.photos):
        name = f"overlay-{index + 1}.jpg" if index else "overlay.jpg"
        draw_overlay(load_photo(photo.file), reading, index).save(folder / name, quality=90)
