"""A photo with its chambers ringed and labelled. A band is always told in words as well as by colour."""

import textwrap

import numpy as np
from PIL import Image

from edge.imaging.photo import Photo
from edge.patch.features import CHAMBER_RADIUS_MM
from edge.patch.reading import PatchReading
from edge.reports.overlay import Sheet
from edge.reports.patch_text import band_text, score_text

_COLOURS = {"above-standard": (170, 20, 40), "above-screening": (150, 90, 0), "below-screening": (25, 70, 60)}
_UNREAD, _RING = (40, 40, 48), (0, 255, 200)
_TURN = np.linspace(0, 2 * np.pi, 33)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])
_RING_SIZE = 1.35  # clear of the chamber, so that its edge can still be seen


def draw_overlay(photo: Photo, reading: PatchReading, index: int = 0) -> Image.Image:
    """`index` says which of the reading's photos this is. Each shows that day's scores."""
    placed = [(site, visit) for site in reading.sites if (visit := site.visits[index]).at_px]
    radius_px = float(np.median([visit.radius_px or 0 for _, visit in placed] or [0]))
    sheet = Sheet(photo, radius_px / CHAMBER_RADIUS_MM)
    for site, visit in placed:
        assert visit.at_px and visit.radius_px
        ring = [(x, y) for x, y in visit.at_px + _CIRCLE * visit.radius_px * _RING_SIZE]
        sheet.line(ring, _RING)
        middle_px = np.mean(
            [v.at_px for s, v in placed if s.place.strip == site.place.strip and v.at_px], axis=0
        )
        row = [
            v.at_px for s, v in placed if (s.place.strip, s.place.row) == (site.place.strip, site.place.row)
        ]
        outward = visit.at_px - (np.mean(np.array(row), axis=0) if len(row) > 1 else middle_px)
        lines = [
            *textwrap.wrap(site.place.allergen, 16, max_lines=3, placeholder="…"),
            " ".join(filter(None, (score_text(visit), band_text(visit)))),
            ", ".join(filter(None, (visit.trend, "review" * site.review))),
        ]
        sheet.label("\n".join(filter(None, lines)), ring, outward, _COLOURS.get(visit.band or "", _UNREAD))
    sheet.footer(f"{reading.photos[index].hours:g} h. {reading.model.meaning}")
    return sheet.image
