"""Everything that decides a training run."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Recipe:
    architecture: str = "compact"
    steps: int = 44_000
    batch: int = 16
    crops: int = 48_000
    mining_steps: int = 4000  # further steps with hard negatives, which need `skin`
    seed: int = 0
    skin: Path | None = None
    spectra: Path | None = None
    start_from: Path | None = None  # a weights file
    learning_rate: float | None = None  # by default the architecture's, and less when starting from weights
    bfloat16: bool = False
    checkpoint_steps: int = 1000
    own_data: str | None = None  # a digest of a clinic's photos and labels, and of how they are used


FINE_TUNING = Recipe(steps=3000, crops=6000, mining_steps=0, checkpoint_steps=250)
