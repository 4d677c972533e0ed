"""A patch reading as text for a terminal."""

from collections.abc import Sequence

from edge.patch.model import shown
from edge.patch.reading import REASONS, PatchReading, PatchSite, Visit
from edge.reports.text_table import format_table

BANDS = {"above-standard": "HIGH", "above-screening": "possible", "below-screening": "low"}
_DRIVERS_SHOWN = 3


def score_text(visit: Visit) -> str | None:
    return None if visit.score is None else f"{shown(visit.score):.2f}"


def band_text(visit: Visit) -> str:
    return BANDS[visit.band] if visit.band else "not tested" if visit.state == "not-tested" else "NOT READ"


def format_reading(reading: PatchReading) -> str:
    model = reading.model
    screening = ", ".join(f"{value:.2f} {name}" for name, value in model.screening_thresholds.items())
    parts = [
        "\n".join(f"{photo.hours:g} h: {photo.file}" for photo in reading.photos),
        _sites(reading),
        f"HIGH is from the standard threshold ({model.standard_threshold:.2f}), "
        f"and possible from the screening threshold ({screening}).",
        "\n".join(_drivers(site) for site in reading.sites if site.result.drivers),
        "\n".join(f"Warning: {warning.message}" for warning in reading.warnings),
        f"Model: {model.name}. {model.meaning}",
    ]
    return "\n\n".join(filter(None, parts))


def _sites(reading: PatchReading) -> str:
    sites = reading.sites
    results = [site.result for site in sites]
    columns: dict[str, Sequence[object]] = {
        title: values
        for title in ("Line", "Patient", "Strip", "Column", "Row")
        if len(set(values := [getattr(site.place, title.lower()) for site in sites])) > 1
    }
    columns["Allergen"] = [site.place.allergen for site in sites]
    if len(reading.photos) > 1:
        for index, photo in enumerate(reading.photos):
            columns[f"{photo.hours:g} h"] = [_day_text(site.visits[index]) for site in sites]
    elif not reading.photos:
        columns["Hours"] = [None if visit.hours is None else f"{visit.hours:g}" for visit in results]
    columns["Score"] = [_day_text(visit) for visit in results]
    columns["Probability"] = [None if v.probability is None else f"{v.probability:.2f}" for v in results]
    columns["Band"] = [band_text(visit) for visit in results]
    columns["Trend"] = [visit.trend for visit in results]
    columns["Notes"] = [
        "REVIEW: " * site.review + "; ".join(REASONS[r] for r in site.reasons) for site in sites
    ]
    filled = {title: values for title, values in columns.items() if any(values)}
    return format_table(list(filled), list(zip(*filled.values(), strict=True)))


def _day_text(visit: Visit) -> str:
    """Never a dash, which is the grade for negative."""
    return score_text(visit) or ("NT" if visit.state == "not-tested" else "unread")


def _drivers(site: PatchSite) -> str:
    strongest = site.result.drivers[:_DRIVERS_SHOWN]
    moves = ", ".join(f"{one.contribution:+.2f} {one.feature} ({one.value:.3g})" for one in strongest)
    line = f"Line {site.place.line}, " if site.place.line else ""
    return f"{line}{site.place.allergen}: {moves}"
