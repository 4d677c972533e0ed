"""The ruler check of a printed tag sheet. A tag can't reveal that the printer shrank it."""

from dataclasses import replace

from edge.errors import SkinreadError
from edge.imaging.paper import TAG_MM
from edge.records.settings import Settings
from edge.reports.tag_sheet import CHECK_MM

_MOST_APART_MM = 1.0
_MOST_OFF = 0.15  # "fit to page" shrinks by less, so more is a slip of the ruler or the finger


def checked_tag(settings: Settings, across_mm: float, down_mm: float) -> Settings:
    """The settings with the tag's true size, from the measured lengths of the sheet's two long lines."""
    if not all(abs(mm / CHECK_MM - 1) <= _MOST_OFF for mm in (across_mm, down_mm)):
        raise SkinreadError(
            "bad-tag-check", f"Each line should be near {CHECK_MM} mm. Measure again, or print at 100%."
        )
    if abs(across_mm - down_mm) > _MOST_APART_MM:
        raise SkinreadError(
            "bad-tag-check", "The lines differ by over 1 mm, so the tags aren't square. Use another printer."
        )
    return replace(settings, tag_mm=round(TAG_MM * (across_mm + down_mm) / 2 / CHECK_MM, 2), tag_checked=True)
