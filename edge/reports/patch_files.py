"""The files that `--out` writes for a patch test."""

import json
from pathlib import Path

from edge.imaging.photo import load_photo
from edge.patch.reading import PatchReading
from edge.reports.patch_features import HEADER, feature_rows
from edge.reports.patch_overlay import draw_overlay
from edge.reports.spreadsheet import write_csv


def write_reading(reading: PatchReading, folder: Path, patient: str | None = None) -> None:
    """`overlay.jpg` is the last reading's. A table has neither photos nor new features."""
    (folder / "reading.json").write_text(json.dumps(reading.to_json()) + "\n", encoding="utf-8")
    for index, photo in enumerate(reading.photos):
        name = "overlay.jpg" if photo is reading.photos[-1] else f"overlay-{photo.hours:g}h.jpg"
        draw_overlay(load_photo(photo.file), reading, index).save(folder / name, quality=90)
    if reading.photos:
        write_csv(folder / "features.csv", HEADER, feature_rows(reading, patient))
