"""The files that `--out` writes for a patch test."""

from collections.abc import Sequence

from edge.imaging.photo import PhotoSource
from edge.patch.reading import PatchReading
from edge.reports.files import json_bytes, report_files
from edge.reports.patch_features import HEADER, feature_rows
from edge.reports.report import patch_report
from edge.reports.results import table_csv
from edge.reports.spreadsheet import csv_bytes


def reading_files(
    reading: PatchReading, patient: str | None = None, photos: Sequence[PhotoSource] = ()
) -> dict[str, bytes]:
    """A table may hold many patients and has no photos, so it gets only its reading and its results."""
    if not reading.photos:
        return {"reading.json": json_bytes(reading.to_json()), "results.csv": table_csv(reading)}
    features = csv_bytes(HEADER, feature_rows(reading, patient))
    return report_files(patch_report(reading, photos)) | {"features.csv": features}
