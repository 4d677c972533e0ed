"""The clinic's own choices. A test copies what it needs of them when it starts."""

from dataclasses import dataclass

from edge.errors import SkinreadError
from edge.imaging.paper import TAG_MM
from edge.imaging.skin import Setup
from edge.panels import Panel
from edge.prick.rules import DEFAULT_RULE, check_options
from edge.records.record import READ_DAYS, READ_MINUTES


@dataclass(frozen=True)
class Settings:
    """`tag_mm` is the printed tag's true side. A model is a bundle's folder, or `None` for the usual."""

    clinic: str = ""
    staff: tuple[str, ...] = ()
    rule: str = DEFAULT_RULE
    tag_mm: float = TAG_MM
    tag_checked: bool = False
    read_minutes: tuple[float, float] = READ_MINUTES
    read_days: tuple[int, ...] = READ_DAYS
    prick_panels: tuple[Panel, ...] = ()
    patch_panels: tuple[Panel, ...] = ()
    prick_model: str | None = None
    patch_model: str | None = None
    lock_minutes: float = 5.0
    backup_days: float = 7.0

    def __post_init__(self) -> None:
        check_options(self.rule, None)
        Setup(tag_mm=self.tag_mm)
        rules = {
            "Read a prick test between 5 and 60 minutes.": 5
            <= self.read_minutes[0]
            < self.read_minutes[1]
            <= 60,
            "Read a patch test on days from 1 to 21.": self.read_days
            and all(1 <= d <= 21 for d in self.read_days),
            "Lock after 1 to 120 minutes.": 1 <= self.lock_minutes <= 120,
            "Back up every 1 to 90 days.": 1 <= self.backup_days <= 90,
        }
        for remedy, holds in rules.items():
            if not holds:
                raise SkinreadError("bad-setting", f"That setting is out of range. {remedy}")
