"""What is kept of a test. A record is a frozen value: each step makes a new one, which the store saves."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Literal, TypeVar

from edge.arrays import Point
from edge.errors import SkinreadError
from edge.imaging.paper import TAG_MM
from edge.imaging.skin import Setup
from edge.panels import Panel
from edge.patch.grades import Grade
from edge.patch.reading import PatchReading
from edge.prick.corrections import Correction
from edge.prick.reading import Reading
from edge.records.patient import new_id

Side = Literal["left", "right", "back"]
Relevance = Literal["current", "past", "unknown"]
READ_MINUTES = (15.0, 20.0)
READ_DAYS = (2, 4)


@dataclass(frozen=True)
class Marked:
    """A strip's four corner sites, in the order of `--corners`."""

    strip: int
    corners_px: tuple[Point, ...]


@dataclass(frozen=True)
class Capture:
    """One photo of a test. `name` is what its reading calls it, and `fingerprint` is of its pixels."""

    id: str
    taken: datetime
    time_from: Literal["device", "photo"]
    fingerprint: str
    name: str = "photo"
    mm_per_px: float | None = None
    marked: tuple[Marked, ...] = ()


@dataclass(frozen=True)
class Signature:
    by: str = field(repr=False)
    at: datetime


@dataclass(frozen=True, kw_only=True)
class Record:
    """`version` counts amendments, and `revision` counts saves. `stale` photos await reading."""

    id: str = field(default_factory=new_id)
    patient: str
    started: datetime | None  # unknown for a photo read at the command line
    panel: Panel
    medicines: tuple[str, ...] | None = None  # `None` until the patient has been asked
    materials: str = ""  # the lancet or chambers, lots, strengths and vehicles
    note: str = field(default="", repr=False)
    captures: tuple[Capture, ...] = ()
    stale: bool = False
    simulated: bool = False
    version: int = 1
    amendment: str = field(default="", repr=False)
    signature: Signature | None = None
    revision: int = 0


@dataclass(frozen=True)
class Timer:
    """When the strips on one arm, or on the back, were pricked."""

    side: Side
    strips: tuple[int, ...]
    started: datetime


@dataclass(frozen=True, kw_only=True)
class PrickTest(Record):
    """`reading` is `machine` after the `corrections`. `recheck` lists sites that lost a correction."""

    machine: Reading
    reading: Reading
    corrections: tuple[Correction, ...] = ()
    recheck: tuple[int, ...] = ()
    setup: Setup = field(default_factory=Setup)
    pen: bool = False
    timers: tuple[Timer, ...] = ()
    read_minutes: tuple[float, float] = READ_MINUTES


@dataclass(frozen=True)
class Finding:
    """What the clinician felt and decided at one chamber on one day."""

    raised: bool | None = None
    grade: Grade | None = None


@dataclass(frozen=True)
class PatchDay:
    """One visit, with a finding for each chamber. `capture` is its photo's name."""

    hours: float
    at: datetime | None
    findings: tuple[Finding, ...]
    capture: str | None = None

    @property
    def day(self) -> int:
        return int(self.hours / 24 + 0.5)


@dataclass(frozen=True, kw_only=True)
class PatchTest(Record):
    """`reading` is the machine's, of the days that have a photo. `relevance` has a place for each chamber."""

    relevance: tuple[Relevance | None, ...]
    applied: datetime | None = None
    removed: datetime | None = None
    lifted: tuple[int, ...] = ()
    read_days: tuple[int, ...] = READ_DAYS
    days: tuple[PatchDay, ...] = ()
    tag_mm: float = TAG_MM
    reading: PatchReading | None = None


SkinTest = PrickTest | PatchTest
AnyTest = TypeVar("AnyTest", bound=SkinTest)


def check_draft(test: Record) -> None:
    if test.signature:
        raise SkinreadError(
            "signed", "This test is signed. Amend it to change it: the signed version is kept."
        )


def edit(test: AnyTest, **changes: Any) -> AnyTest:
    """A draft with some fields changed, such as `medicines`, `materials` or `note`."""
    check_draft(test)
    return replace(test, **changes)


def with_capture(test: AnyTest, name: str, **changes: Any) -> AnyTest:
    if name not in {capture.name for capture in test.captures}:
        raise SkinreadError("no-photo", "That photo is not part of this test. Take or choose one.")
    captures = tuple(replace(one, **changes) if one.name == name else one for one in test.captures)
    return edit(test, captures=captures, stale=True)
