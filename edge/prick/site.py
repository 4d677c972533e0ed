"""A prick site as it was seen (`Observation`) and as it was scored (`Site`)."""

import math
from dataclasses import dataclass
from typing import Literal

from edge.faults import FAULTS
from edge.panels.panel import PanelSite

State = Literal["measured", "flat", "unreadable", "not-tested"]
Result = Literal["positive", "negative", "invalid"]
ControlStatus = Literal["valid", "failed", "unread", "missing"]

RULER_ERROR_MM = 0.5

REASONS = FAULTS | {
    "not-located": "not found in any photo",
    "no-edge": "red and smooth, with no edge to be seen: please feel",
    "not-read": "no size given",
    "contaminated": "scratched, or drops ran together",
    "faint": "faint sign of a wheal: please feel",
    "food": "food with no wheal seen: please feel",
    "dark-skin": "a wheal is hard to see on this skin: please feel",
    "no-ring": "possible wheal with no pen ring: please feel",
    "between-sites": "wheal lies between two sites",
    "off-site": "wheal lies away from its site",
    "merged": "merged wheals",
    "several-wheals": "more than one wheal",
    "partly-hidden": "wheal partly hidden",
    "low-confidence": "uncertain outline",
    "photos-disagree": "the photos disagree",
    "grid-shifted": "the pricks lie off the grid",
    "open-ring": "pen ring not closed",
    "scale-doubtful": "the scale may be wrong: see the warning",
    "one-diameter": "only one diameter given",
    "diameters-swapped": "perpendicular was the longer: swapped",
    "near-threshold": "near the threshold",
    "rules-disagree": "the rules disagree",
    "control-failed": "this control failed",
    "controls-invalid": "the controls do not support a call",
    "control-doubtful": "the call depends on a doubtful control",
}


def shown(value: float) -> float:
    """The value as printed, at 0.1, with a half rounded up. Rules decide on this."""
    # The inner rounding removes float error, which leaves (3.1 + 2.8) / 2 just below 2.95.
    return math.floor(round(value * 10, 6) + 0.5) / 10


def ruler_interval_mm(diameter_mm: float) -> tuple[float, float]:
    return max(diameter_mm - RULER_ERROR_MM, 0.0), diameter_mm + RULER_ERROR_MM


@dataclass(frozen=True)
class Size:
    """A wheal's unrounded size, with the range in which each true diameter is likely to lie."""

    longest_mm: float
    perpendicular_mm: float
    area_mm2: float
    longest_interval_mm: tuple[float, float]
    mean_interval_mm: tuple[float, float]

    @property
    def mean_mm(self) -> float:
        return (self.longest_mm + self.perpendicular_mm) / 2


@dataclass(frozen=True)
class Observation:
    """What a photo or a ruler showed at one site. Any reason, a key of `REASONS`, asks for review.

    A measured site has a `size`, or `longest_only_mm` where a ruler gave no second diameter.
    """

    site: PanelSite
    state: State
    size: Size | None = None
    reasons: tuple[str, ...] = ()
    pseudopods: bool | None = None
    flare_mm: float | None = None
    wheal: int | None = None
    photo: int | None = None
    at_px: tuple[float, float] | None = None
    longest_only_mm: float | None = None

    def __post_init__(self) -> None:
        if (self.size is not None or self.longest_only_mm is not None) != (self.state == "measured"):
            raise ValueError(f"A site has a size exactly when it is measured, and this one is {self.state}.")
        if unknown := set(self.reasons) - REASONS.keys():
            raise ValueError(f"Reasons missing from REASONS: {sorted(unknown)}")


@dataclass(frozen=True)
class CutOff:
    """A published wheal size for a food challenge. `reached` is `None` where that cannot be said."""

    cutoff_mm: float
    diameter: Literal["longest", "mean"]
    meaning: str
    study: str
    ages: str
    reached: bool | None


@dataclass(frozen=True)
class Site:
    """A scored site, with sizes as shown. `dataclasses.asdict` gives its JSON."""

    allergen: str
    state: State
    longest_mm: float | None
    perpendicular_mm: float | None
    mean_mm: float | None
    area_mm2: float | None
    result: Result | None
    review: bool
    reasons: tuple[str, ...]
    longest_interval_mm: tuple[float, float] | None
    mean_interval_mm: tuple[float, float] | None
    histamine_index_diameter: float | None
    histamine_index_area: float | None
    pseudopods: bool | None
    flare_mm: float | None
    cutoffs: tuple[CutOff, ...]
    control: str | None
    food: bool
    row: int
    column: int
    strip: int
    wheal: int | None
    photo: int | None
    at_px: tuple[float, float] | None


@dataclass(frozen=True)
class Control:
    """One control's verdict. `doubtful` means that a second look could change its status."""

    status: ControlStatus
    longest_mm: float | None
    mean_mm: float | None
    doubtful: bool


@dataclass(frozen=True)
class Controls:
    valid: bool
    histamine: Control
    saline: Control
