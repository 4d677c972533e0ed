"""A simulated test that ships with the package, for the demo and for practice."""

from dataclasses import replace
from pathlib import Path

from edge.errors import Notice
from edge.panels import load_panel
from edge.prick.reader import PrickReader
from edge.prick.reading import Reading

PHOTO = Path(__file__).with_name("simulated-arm.jpg")
PANEL = "common-foods"
AGE_MONTHS = 144
SIMULATED = Notice("simulated", "This photo is simulated. It shows no patient.")


def read_practice_test(reader: PrickReader) -> Reading:
    reading = reader.read(PHOTO, load_panel(PANEL), age_months=AGE_MONTHS)
    return replace(reading, warnings=(SIMULATED, *reading.warnings))
