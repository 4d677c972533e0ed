"""The result of reading a prick test. Everything that shows, stores or corrects a result takes this."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from edge.arrays import Point
from edge.errors import Notice
from edge.imaging.skin import Curve
from edge.prick.site import Controls, Observation, Site

SCHEMA = 1
STRAY_WHEAL = "stray-wheal"
_STRAY_MM = 3.0
Line = tuple[Point, Point]


@dataclass(frozen=True)
class Wheal:
    """Sizes are rounded to 0.1. `photo` is an index into the reading's photos."""

    number: int
    photo: int
    longest_mm: float
    perpendicular_mm: float
    mean_mm: float
    area_mm2: float
    longest_interval_mm: tuple[float, float]
    pseudopods: bool
    flare_mm: float | None
    reasons: tuple[str, ...]
    longest_px: Line
    perpendicular_px: Line
    outline_px: tuple[Point, ...]


@dataclass(frozen=True)
class Scale:
    """Where a photo's millimetres came from. A photo has one for each strip."""

    source: Literal["strip", "coded-tag", "plain-tag", "given"]
    strip: int | None
    mirrored: bool
    px_per_mm: float
    curve: Curve
    arm_mm: float | None  # the circumference that was unwrapped
    paper_px: tuple[Point, ...]
    arm_edges_px: tuple[Line, ...]
    projection: tuple[float, ...]  # the 3×4 camera matrix by rows, so that a redrawn outline can be measured
    curvature_per_mm: float


@dataclass(frozen=True)
class PhotoRead:
    file: str
    size_px: tuple[int, int]
    scales: tuple[Scale, ...]


@dataclass(frozen=True)
class ModelUsed:
    name: str
    file: str
    sha256: str
    runtime: str
    limits: str


@dataclass(frozen=True)
class Reading:
    photos: tuple[PhotoRead, ...]
    model: ModelUsed
    method: Literal["network", "pen", "ruler"]
    panel: str | None
    rule: str
    wheals: tuple[Wheal, ...]
    sites: tuple[Site, ...]
    controls: Controls | None
    warnings: tuple[Notice, ...]
    # What the sites were scored from, unrounded, so that a correction can score them again.
    observations: tuple[Observation, ...] = ()
    age_months: float | None = None

    def to_json(self) -> dict[str, Any]:
        fields = asdict(replace(self, wheals=(), observations=()))
        # `asdict` would copy every point of every outline.
        fields["wheals"] = tuple(dict(vars(wheal)) for wheal in self.wheals)
        del fields["observations"], fields["age_months"]
        return {"schema": SCHEMA, "file": self.photos[0].file if self.photos else None, **fields}


def stray_warnings(wheals: Sequence[Wheal], observations: Sequence[Observation]) -> list[Notice]:
    """Only a photo that owns sites is asked, since another view of them holds the same wheals again."""
    owned = {seen.wheal for seen in observations}
    photos = {seen.photo for seen in observations} - {None}
    lost = [
        w.number for w in wheals if w.number not in owned and w.photo in photos and w.longest_mm >= _STRAY_MM
    ]
    numbers = ", ".join(map(str, lost))
    message = f"Wheal {numbers} is 3 mm or more and is tied to no result. Check the overlay."
    return [Notice(STRAY_WHEAL, message)] if lost else []
