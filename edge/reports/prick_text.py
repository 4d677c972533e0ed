"""A reading of photos as text for a terminal."""

from edge.prick.reading import PhotoRead, Reading, Scale
from edge.prick.site import REASONS
from edge.reports.sites_text import format_sites
from edge.reports.text_table import format_table

_SOURCES = {
    "strip": "strip {}",
    "coded-tag": "the coded tag",
    "plain-tag": "the plain tag",
    "given": "the given scale",
}
_CURVES = {
    "flat": "flat skin",
    "unknown": "skin taken as flat",
    "given": "arm {} mm round, as given",
    "edges": "arm {} mm round, from its edges",
    "assumed": "arm {} mm round, assumed",
}


def describe_scale(scale: Scale) -> str:
    return (
        f"{_SOURCES[scale.source].format(scale.strip)}, {scale.px_per_mm:.1f} px/mm, "
        f"{_CURVES[scale.curve].format(scale.arm_mm)}"
    )


def format_reading(reading: Reading) -> str:
    parts = ["\n".join(map(_photo, reading.photos))]
    if reading.controls:
        parts.append(format_sites(reading.sites, reading.controls, reading.rule))
    owned = {site.wheal for site in reading.sites}
    if rest := [wheal for wheal in reading.wheals if wheal.number not in owned]:
        rows = [
            (
                w.number,
                w.longest_mm,
                w.perpendicular_mm,
                w.mean_mm,
                w.area_mm2,
                "; ".join([REASONS[r] for r in w.reasons] + ["pseudopods"] * w.pseudopods),
            )
            for w in rest
        ]
        table = format_table(
            ("Wheal", "Longest mm", "Perpendicular mm", "Mean mm", "Area mm2", "Notes"), rows
        )
        parts.append(f"Wheals that are tied to no result:\n{table}" if reading.sites else table)
    elif not reading.sites:
        parts.append(
            "No pen rings were found."
            if reading.method == "pen"
            else "No wheals were seen. A camera can miss one, so feel the skin."
        )
    parts.append("\n".join(f"Warning: {warning.message}" for warning in reading.warnings))
    parts.append(f"Model: {reading.model.name}. {reading.model.limits}")
    return "\n\n".join(filter(None, parts))


def _photo(photo: PhotoRead) -> str:
    return f"{photo.file}: {'; '.join(map(describe_scale, photo.scales))}"
