"""The files that `--out` writes for a patch test."""

from pathlib import Path

from edge.patch.reading import PatchReading
from edge.reports.files import json_bytes, report_files
from edge.reports.patch_features import HEADER, feature_rows
from edge.reports.report import patch_report
from edge.reports.results import table_csv
from edge.reports.spreadsheet import csv_bytes


def write_reading(reading: PatchReading, folder: Path, patient: str | None = None) -> None:
    """A table may hold many patients and has no photos, so it gets only its reading and its results."""
    if reading.photos:
        files = report_files(patch_report(reading))
        files["features.csv"] = csv_bytes(HEADER, feature_rows(reading, patient))
    else:
        files = {"reading.json": json_bytes(reading.to_json()), "results.csv": table_csv(reading)}
    for name, content in files.items():
        (folder / name).write_bytes(content)
