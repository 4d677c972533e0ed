"""A simulated patch test of one strip, photographed on two days."""

import json
from dataclasses import replace
from pathlib import Path

from edge.arrays import Point
from edge.panels import Panel, load_patch_panel
from edge.patch.reader import PatchReader
from edge.patch.reading import PatchReading
from edge.practice import SIMULATED

PHOTOS = {hours: Path(__file__).with_name(f"simulated-back-{hours}h.jpg") for hours in (48, 96)}
CORNERS = Path(__file__).with_name("simulated-back-corners.json")


def practice_panel() -> Panel:
    sites = load_patch_panel("european-baseline").sites
    return Panel("practice strip", tuple(site for site in sites if site.strip == 1))


def first_corners_px() -> list[Point]:
    """The corner chambers in the first photo."""
    return [(x, y) for x, y in json.loads(CORNERS.read_bytes())]


def read_practice_patch(reader: PatchReader) -> PatchReading:
    reading = reader.read([*PHOTOS.values()], [*PHOTOS], practice_panel(), corners=[first_corners_px()])
    return replace(reading, warnings=(SIMULATED, *reading.warnings))
