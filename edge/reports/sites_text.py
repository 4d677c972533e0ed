"""A scored prick test as text for a terminal."""

from collections.abc import Iterator, Sequence

from edge.prick.rules import POSITIVE_WHEN
from edge.prick.site import REASONS, Control, Controls, Site
from edge.reports.text_table import format_table

REACHED = {True: "at or above", False: "below", None: "not compared"}
SENSITISATION = "A positive result shows sensitisation. Read it together with the history."


def format_sites(sites: Sequence[Site], controls: Controls, rule: str) -> str:
    head = f"Rule: {rule_text(rule)}\nControls: {controls_text(controls)}"
    return "\n\n".join(filter(None, (head, _sites(sites), "\n".join(_cutoffs(sites)), SENSITISATION)))


def rule_text(rule: str) -> str:
    return f"{rule} (positive: {POSITIVE_WHEN[rule]})"


def controls_text(controls: Controls) -> str:
    verdict = "valid" if controls.valid else "NOT VALID"
    if controls.valid and (controls.histamine.doubtful or controls.saline.doubtful):
        verdict = "valid but DOUBTFUL"
    return f"{verdict}. Histamine {_control(controls.histamine)}; saline {_control(controls.saline)}."


def _control(control: Control) -> str:
    size = "" if control.longest_mm is None else f"{control.longest_mm} mm, "
    return size + control.status + (", doubtful" if control.doubtful else "")


def _sites(sites: Sequence[Site]) -> str:
    places = {
        "Strip": [site.strip for site in sites],
        "Col": [site.column for site in sites],
        "Row": [site.row for site in sites],
    }
    columns: dict[str, Sequence[object]] = {name: at for name, at in places.items() if len(set(at)) > 1}
    columns["Allergen"] = [site.allergen for site in sites]
    columns["Longest mm"] = [site.longest_mm for site in sites]
    columns["Mean mm"] = [site.mean_mm for site in sites]
    if any(site.flare_mm is not None for site in sites):
        columns["Flare mm"] = [site.flare_mm for site in sites]
    indices = [site.histamine_index_diameter for site in sites]
    columns["Index"] = [None if index is None else f"{index:.2f}" for index in indices]
    columns["Result"] = [site.result or _no_result(site) for site in sites]
    columns["Notes"] = [_notes(site) for site in sites]
    return format_table(list(columns), list(zip(*columns.values(), strict=True)))


def _no_result(site: Site) -> str:
    return "not tested" if site.state == "not-tested" else "NOT READ"


def _notes(site: Site) -> str:
    notes = [REASONS[reason] for reason in site.reasons] + (["pseudopods"] if site.pseudopods else [])
    return ("REVIEW: " if site.review else "") + "; ".join(notes)


def _cutoffs(sites: Sequence[Site]) -> Iterator[str]:
    every = [(site, cutoff) for site in sites for cutoff in site.cutoffs]
    if not every:
        return
    yield "Published food challenge cut-offs. A smaller wheal, even none, does not rule out a reaction."
    yield format_table(
        ("Food", "Cut-off", "This wheal", "Study"),
        [
            (site.allergen, f"{cut.diameter} {cut.cutoff_mm:g} mm", REACHED[cut.reached], cut.study)
            for site, cut in every
        ],
    )
    yield from dict.fromkeys(f"{cut.study}, {cut.ages}: {cut.meaning}." for _, cut in every)
