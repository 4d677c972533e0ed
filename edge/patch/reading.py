"""The result of reading a patch test. Everything that shows, stores or grades a result takes this."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from edge.arrays import Point
from edge.errors import Notice
from edge.faults import FAULTS
from edge.patch.grades import Grade
from edge.patch.model import ForestName

SCHEMA = 1

State = Literal["measured", "unreadable", "not-tested"]
Band = Literal["above-standard", "above-screening", "below-screening"]
Trend = Literal["growing", "fading", "steady"]
# "same-pixels" is a guess, made only where the skin gave no match and the framing had not changed.
Placement = Literal["given", "matched", "same-pixels", "lost"]

REASONS = FAULTS | {
    "no-normal-skin": "too little normal skin round it",
    "not-aligned": "not found in this photo",
    "lifted": "the chamber lifted",
    "no-measurements": "no measurements",
    "place-assumed": "place taken from the first photo: check the overlay",
    "corners-disagree": "the corners mark different skin on different days",
    "off-centre": "redness beside the chamber: check its place",
    "red-beyond-strip": "a red spot beyond the strip's end: check that the corners aren't a row out",
    "red-surround": "the skin round it is red too, which lowers the score",
    "stained": "a stain or mole may hide redness: please feel",
    "intense": "very smooth or very red: a strong reaction, or something lying on the skin",
    "imputed": "empty cells were filled with medians",
    "unknown-category": "an answer that the model never saw",
    "reading-missing": "one of its readings is missing or unreadable",
    "earlier-higher": "scored higher at an earlier reading",
}


@dataclass(frozen=True)
class Driver:
    """`contribution` is the feature's SHAP value: how far it moved the score from the baseline."""

    feature: str
    value: float
    contribution: float


@dataclass(frozen=True)
class Visit:
    """One site at one reading. Only a measured visit has features and a score.

    `change` and `trend` are since the measured visit before. `baseline` and `drivers` are filled on request.
    """

    hours: float | None
    state: State
    reasons: tuple[str, ...] = ()
    photo: int | None = None
    at_px: Point | None = None
    radius_px: float | None = None
    features: dict[str, float | None] | None = None
    change: dict[str, float | None] | None = None
    forest: ForestName | None = None
    score: float | None = None
    band: Band | None = None
    probability: float | None = None
    trend: Trend | None = None
    baseline: float | None = None
    drivers: tuple[Driver, ...] = ()


@dataclass(frozen=True)
class Place:
    """Which site this is: a chamber of a panel, or a line of a table."""

    allergen: str
    strip: int | None = None
    row: int | None = None
    column: int | None = None
    patient: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class PatchSite:
    """`decided_by` indexes the visit that speaks for the site. Only a clinician sets `grade`."""

    place: Place
    visits: tuple[Visit, ...]
    decided_by: int
    reasons: tuple[str, ...]
    grade: Grade | None = None

    @property
    def result(self) -> Visit:
        return self.visits[self.decided_by]

    @property
    def review(self) -> bool:
        return bool(self.reasons)

    def to_json(self) -> dict[str, Any]:
        """Flat, so that a script finds the score at `sites[].score`."""
        visits = [asdict(visit) for visit in self.visits]
        result = {
            key: value for key, value in visits[self.decided_by].items() if key not in ("features", "change")
        }
        rest = {
            "review": self.review,
            "reasons": self.reasons,
            "grade": self.grade,
            "decided_by": self.decided_by,
        }
        return asdict(self.place) | result | rest | {"visits": visits}


@dataclass(frozen=True)
class StripSeen:
    strip: int
    placement: Placement
    corners_px: tuple[Point, ...]  # empty where the strip is lost


@dataclass(frozen=True)
class PatchPhoto:
    file: str
    hours: float
    size_px: tuple[int, int]
    fingerprint: str  # of the pixels
    colour_corrected: bool
    strips: tuple[StripSeen, ...]


@dataclass(frozen=True)
class PatchModelUsed:
    """`meaning` says what a score is, and belongs wherever one is shown."""

    name: str
    sha256: str
    runtime: str
    source: str
    simulated: bool
    meaning: str
    standard_threshold: float
    screening_thresholds: dict[ForestName, float]


@dataclass(frozen=True)
class PatchReading:
    """`photos` are in order of time, and empty for a table."""

    file: str
    photos: tuple[PatchPhoto, ...]
    model: PatchModelUsed
    panel: str | None
    sites: tuple[PatchSite, ...]
    warnings: tuple[Notice, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "schema": SCHEMA,
            "file": self.file,
            "photos": [asdict(photo) for photo in self.photos],
            "model": asdict(self.model),
            "panel": self.panel,
            "sites": [site.to_json() for site in self.sites],
            "warnings": [asdict(warning) for warning in self.warnings],
        }
