"""Published wheal sizes at which a food challenge was very likely to be positive."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from edge.panels.names import words
from edge.prick.rules import Diameters
from edge.prick.site import Controls, CutOff


@dataclass(frozen=True)
class _Study:
    name: str
    meaning: str
    ages: str
    months: range
    diameter: Literal["longest", "mean"]
    cutoffs_mm: Mapping[str, float]


_SPECIFIC = "100% specificity for a positive challenge in one referral clinic"
_PREDICTIVE = "95% positive predictive value for a positive challenge"
_STUDIES = (
    _Study("Hill 2004", _SPECIFIC, "under 2 years", range(24), "mean", {"milk": 6, "egg": 5, "peanut": 4}),
    _Study(
        "Sporik 2000",
        _SPECIFIC,
        "2 to 16 years (study median 3 years)",
        range(24, 193),
        "mean",
        {"milk": 8, "egg": 7, "peanut": 8},
    ),
    _Study(
        "HealthNuts",
        f"{_PREDICTIVE} in a population sample",
        "11 to 15 months (study at 12 months)",
        range(11, 16),
        "mean",
        {"egg": 4, "peanut": 8, "sesame": 8},
    ),
    _Study(
        "Roberts 2005",
        f"{_PREDICTIVE} (95% CI 76 to 99.9%)",
        "up to 16 years",
        range(193),
        "longest",
        {"peanut": 8},
    ),
)

# Whole names only: the studies say nothing about goat's milk, egg yolk or baked egg.
_NAMES = {
    "milk": ("milk", "cow milk", "cows milk", "kuhmilch", "milch", "lait de vache", "leche de vaca"),
    "egg": ("egg", "eggs", "egg white", "hen egg", "hens egg", "hens egg white", "eiklar", "huhnerei"),
    "peanut": ("peanut", "peanuts", "groundnut", "erdnuss", "arachide", "cacahuete"),
    "sesame": ("sesame", "sesame seed", "sesame seeds", "sesam", "sesamo"),
}


def _name_key(name: str) -> frozenset[str]:
    return frozenset(words(name)) - {"extract"}


_FOODS = {_name_key(name): food for food, names in _NAMES.items() for name in names}


def food_cutoffs(
    allergen: str, wheal: Diameters, controls: Controls, age_months: float | None
) -> tuple[CutOff, ...]:
    if age_months is None or (food := _FOODS.get(_name_key(allergen))) is None:
        return ()
    return tuple(
        CutOff(
            float(study.cutoffs_mm[food]),
            study.diameter,
            study.meaning,
            study.name,
            study.ages,
            _reached(
                wheal.longest_mm if study.diameter == "longest" else wheal.mean_mm,
                study.cutoffs_mm[food],
                controls,
            ),
        )
        for study in _STUDIES
        if food in study.cutoffs_mm and int(age_months) in study.months
    )


def _reached(diameter_mm: float | None, cutoff_mm: float, controls: Controls) -> bool | None:
    if diameter_mm is None:
        return None
    reached = diameter_mm >= cutoff_mm
    witness = controls.saline if reached else controls.histamine
    return reached if witness.status == "valid" else None
