"""The rules that call a wheal positive or negative, and how the controls limit them."""

from dataclasses import dataclass

from edge.errors import SkinreadError
from edge.prick.site import Result, shown

THRESHOLD_MM = 3.0
MAX_AGE_MONTHS = 1500

POSITIVE_WHEN = {
    "european": "longest diameter at least 3 mm",
    "mean-diameter": "mean diameter at least 3 mm",
    "above-control": "longest diameter at least 3 mm more than saline's",
    "half-histamine": "mean diameter at least 3 mm more than saline's, and over half of histamine's",
}
RULES = tuple(POSITIVE_WHEN)
DEFAULT_RULE = "european"
MEAN_RULES = ("mean-diameter", "half-histamine")
_IGNORE_SALINE = ("european", "mean-diameter")


@dataclass(frozen=True)
class Diameters:
    """A wheal's diameters as shown. The mean is `None` where only the longest was read."""

    longest_mm: float
    mean_mm: float | None


def check_options(rule: str, age_months: float | None) -> None:
    if rule not in RULES:
        raise SkinreadError("unknown-rule", f'There is no rule "{rule}". Choose from {", ".join(RULES)}.')
    if age_months is not None and not 0 <= age_months <= MAX_AGE_MONTHS:
        raise SkinreadError(
            "bad-age", f"An age of {age_months:g} months is not possible. Give 0 to {MAX_AGE_MONTHS} months."
        )


def histamine_holds(histamine: Diameters | None) -> bool:
    return histamine is not None and histamine.longest_mm >= THRESHOLD_MM


def saline_holds(saline: Diameters | None) -> bool:
    return saline is not None and saline.longest_mm < THRESHOLD_MM


def meets(rule: str, wheal: Diameters, histamine: Diameters | None, saline: Diameters | None) -> bool | None:
    """Whether the wheal is large enough, or `None` if the rule needs a size that was not read."""
    if rule == "european":
        return wheal.longest_mm >= THRESHOLD_MM
    if rule == "above-control":
        return wheal.longest_mm >= shown(saline.longest_mm + THRESHOLD_MM) if saline else None
    if wheal.mean_mm is None:
        return None
    if rule == "mean-diameter":
        return wheal.mean_mm >= THRESHOLD_MM
    if histamine is None or histamine.mean_mm is None or saline is None or saline.mean_mm is None:
        return None
    return wheal.mean_mm >= shown(saline.mean_mm + THRESHOLD_MM) and 2 * wheal.mean_mm > histamine.mean_mm


def call(rule: str, wheal: Diameters, histamine: Diameters | None, saline: Diameters | None) -> Result | None:
    if rule in MEAN_RULES and wheal.mean_mm is None:
        return None
    positive = meets(rule, wheal, histamine, saline)
    if positive is None:
        return "invalid"
    if positive:
        return "invalid" if rule in _IGNORE_SALINE and not saline_holds(saline) else "positive"
    return "negative" if histamine_holds(histamine) else "invalid"
