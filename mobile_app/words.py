"""Results and times as every screen says them. A result always has words, and colour only adds to them."""

from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from edge.panels import Panel
from edge.patch.grades import Grade
from edge.patch.reading import Visit
from edge.prick.site import Site
from edge.records import grading, signing
from edge.records.panels import Kind, site_numbers
from edge.records.patch import Due
from edge.records.patient import Patient
from edge.records.record import PatchTest, PrickTest, Relevance, SkinTest
from edge.records.timers import Countdown
from edge.reports.patch_text import score_text
from mobile_app.i18n import N_, _, ngettext
from mobile_app.theme import Tone

Told = tuple[str, Tone]
SIDES = {"left": N_("Left arm"), "right": N_("Right arm"), "back": N_("Back")}
RELEVANCE: dict[Relevance, str] = {"current": N_("Current"), "past": N_("Past"), "unknown": N_("Unknown")}
_RESULTS: dict[str, Told] = {
    "positive": (N_("Positive"), "bad"),
    "negative": (N_("Negative"), "good"),
    "invalid": (N_("Invalid"), "warn"),
    "unreadable": (N_("Not read"), "warn"),
    "not-tested": (N_("Not tested"), "plain"),
}
_STATUS: dict[str, Told] = {
    "draft": (N_("Not signed"), "warn"),
    "signed": (N_("Signed"), "good"),
    "amended": (N_("Amended"), "good"),
}
_BANDS: dict[str, Told] = {
    "above-standard": (N_("High"), "bad"),
    "above-screening": (N_("Possible"), "warn"),
    "below-screening": (N_("Low"), "plain"),
}


def joined(*parts: str | None) -> str:
    return " · ".join(filter(None, parts))


def identifiers(patient: Patient) -> str:
    return joined(
        _("Born {date}").format(date=patient.born) if patient.born else None,
        patient.number and _("No. {number}").format(number=patient.number),
    )


def kind(test: SkinTest) -> str:
    return _("Prick test") if isinstance(test, PrickTest) else _("Patch test")


def numbered(panel: Panel, index: int, kind: Kind = "patch") -> str:
    return f"{site_numbers(panel, kind)[index] or ''}  {panel.sites[index].allergen}".strip()


def place(panel: Panel, index: int) -> str:
    """Of a prick site, by the printed strip's number where it has one."""
    site, number = panel.sites[index], site_numbers(panel, "prick")[index]
    text = _("Strip {strip}, site {n}") if number else _("Strip {strip}, row {row}, column {column}")
    return text.format(strip=site.strip, n=number, row=site.row, column=site.column)


def site_count(panel: Panel) -> str:
    return ngettext("{n} site", "{n} sites", len(panel.sites))


def reasons(codes: Iterable[str], table: Mapping[str, str]) -> str:
    return "; ".join(_(table.get(code, code)) for code in codes)


def size(site: Site) -> str:
    if site.state == "flat":
        return _("Flat, 0 mm")
    known = [f"{mm:.1f}" for mm in (site.longest_mm, site.perpendicular_mm) if mm is not None]
    return _("{size} mm").format(size=" × ".join(known)) if known else _("No size")


def result(test: PrickTest, index: int) -> Told:
    site = test.reading.sites[index]
    if site.control and site.result:
        failed = "control-failed" in site.reasons
        return (_("Control failed"), "bad") if failed else (_("Control OK"), "info")
    text, tone = _RESULTS.get(site.result or site.state, (N_("No result"), "warn"))
    return _(text), tone


def graded(grade: Grade | None) -> Told:
    if grade is None:
        return _("Not graded"), "warn"
    if grade == "-":
        return _("Negative"), "good"
    tone: Tone = "bad" if grade in grading.POSITIVE else "plain" if grade == "NT" else "warn"
    return f"{grade} {_(grading.GRADES[grade])}", tone


def grade(test: PatchTest, index: int) -> Told:
    """The final one."""
    final = grading.final_grade(test, index)
    if index in test.lifted:
        return _("Lifted: not valid"), "plain"
    return (
        (_("Negative so far"), "plain") if final == "-" and not grading.is_complete(test) else graded(final)
    )


def score(visit: Visit | None) -> Told:
    if visit is None:
        return _("No score"), "plain"
    if visit.band is None:
        text, tone = _RESULTS[visit.state]
        return _(text), tone
    text, tone = _BANDS[visit.band]
    return f"{_(text)} {score_text(visit)}", tone


def to_go(side: str, span: timedelta) -> str:
    time = "{}:{:02}".format(*divmod(max(0, int(span.total_seconds())), 60))
    return _("{side}: {time} to go").format(side=_(SIDES[side]), time=time)


def countdown(one: Countdown) -> Told:
    side = _(SIDES[one.timer.side])
    if one.phase == "early":
        return to_go(one.timer.side, one.remaining), "info"
    minutes = (one.due - one.remaining - one.timer.started) // timedelta(minutes=1)
    if one.phase == "ready":
        return _("{side}: read now, {n} min").format(side=side, n=minutes), "good"
    return _("{side}: late, {n} min").format(side=side, n=minutes), "bad"


def due(reading: Due, now: datetime) -> Told:
    day = reading.at.astimezone(now.tzinfo).date()
    if reading.overdue:
        return _("Day {n}: overdue since {date}").format(n=reading.day, date=day), "bad"
    if day == now.date():
        return _("Day {n}: due today").format(n=reading.day), "good"
    return _("Day {n}: due {date}").format(n=reading.day, date=day), "plain"


def status(test: SkinTest) -> Told:
    text, tone = _STATUS[signing.status(test)]
    return _(text), tone


def backup_age(age: timedelta | None) -> str:
    if age is None:
        return _("No backup yet")
    if age.days < 1:
        return _("Last backup: under a day ago")
    return ngettext("Last backup: {n} day ago", "Last backup: {n} days ago", age.days)
