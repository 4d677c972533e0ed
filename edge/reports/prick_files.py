"""The files that `--out` writes for a prick test."""

from pathlib import Path

from edge.prick.reading import Reading
from edge.reports.files import report_files
from edge.reports.report import prick_report
from edge.reports.results import Row, result_rows


def write_reading(reading: Reading, folder: Path) -> list[Row]:
    """Returns the rows of `results.csv`, for a batch to combine."""
    report = prick_report(reading)
    for name, content in report_files(report).items():
        (folder / name).write_bytes(content)
    return list(result_rows(report))
