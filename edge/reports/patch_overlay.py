"""A photo with its chambers ringed and labelled. A band is always told in words as well as by colour."""

import textwrap

import numpy as np
from PIL import Image

from edge.arrays import Array
from edge.imaging.photo import Photo
from edge.patch.features import CHAMBER_RADIUS_MM
from edge.patch.reading import PatchReading
from edge.reports.fonts import image_font, printable
from edge.reports.overlay import Sheet
from edge.reports.patch_text import band_text, score_text

_COLOURS = {"above-standard": (170, 20, 40), "above-screening": (150, 90, 0), "below-screening": (25, 70, 60)}
_UNREAD = (40, 40, 48)
_RING_MM = 5.2  # clear of the chamber, so that its edge can still be seen
_TEXT_MM, _LETTERS = 1.75, 22  # so that a label fits between chambers 20 mm apart


def draw_overlay(photo: Photo, reading: PatchReading, index: int = 0) -> Image.Image:
    """`index` says which of the reading's photos this is. Each label hangs from its own ring."""
    placed = [(site, visit) for site in reading.sites if (visit := site.visits[index]).at_px]
    radius_px = float(np.median([visit.radius_px or 0 for _, visit in placed] or [0]))
    sheet = Sheet(photo, radius_px / CHAMBER_RADIUS_MM)
    font, ring_px = image_font(max(9, round(_TEXT_MM * sheet.mm))), _RING_MM * sheet.mm
    for site, visit in placed:
        x, y = (np.array(visit.at_px) + 0.5) * sheet.zoom
        doubted = site.review and visit.band == "below-screening"
        colour = _COLOURS.get("above-screening" if doubted else visit.band or "", _UNREAD)
        sheet.draw.circle((x, y), ring_px, outline=colour, width=max(2, round(0.4 * sheet.mm)))
        name = printable(site.place.allergen) + " (review)" * site.review
        result = " ".join(filter(None, (score_text(visit), band_text(visit), visit.trend)))
        text = "\n".join([*textwrap.wrap(name, _LETTERS, max_lines=3, placeholder="…"), result])
        style = {"font": font, "anchor": "ma", "align": "center", "spacing": 1}
        box: Array = np.array(sheet.draw.textbbox((x, y + ring_px), text, **style))  # type: ignore[arg-type]
        sheet.draw.rounded_rectangle((box + np.array([-4, -5, 4, 3])).tolist(), 4, colour)
        sheet.draw.text((x, y + ring_px), text, "white", **style)  # type: ignore[arg-type]
    seen = reading.photos[index]
    lost = "".join(f"Strip {one.strip} NOT READ. " for one in seen.strips if one.placement == "lost")
    sheet.footer(f"{seen.hours:g} h. {lost}{reading.model.meaning}")
    return sheet.image
