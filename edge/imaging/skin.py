"""What the user says about a photo's skin, and a piece of skin once it has been located."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from edge.arrays import Array
from edge.errors import Notice, SkinreadError
from edge.imaging.paper import TAG_MM, Strip
from edge.imaging.pose import Pose
from edge.imaging.sighting import Sighting
from edge.imaging.surface import Surface

BodySite = Literal["forearm", "back"]
# How the skin's curve is known. "unknown" is measured as flat.
Curve = Literal["flat", "given", "edges", "assumed", "unknown"]

MM_PER_PX_LIMITS = (0.005, 1.0)


@dataclass(frozen=True)
class Setup:
    """What the user has said about the scale and the body."""

    mm_per_px: float | None = None
    tag_mm: float = TAG_MM
    body_site: BodySite | None = None
    arm_mm: float | None = None  # circumference
    age_months: float | None = None

    def __post_init__(self) -> None:
        if self.mm_per_px is not None:
            check_scale(self.mm_per_px)
        if not 10 <= self.tag_mm <= 100:
            raise SkinreadError("bad-tag-size", "Give the tag's side in millimetres, from 10 to 100.")
        if self.body_site not in (None, "forearm", "back"):
            raise SkinreadError("bad-body-site", "The body site is forearm or back.")
        if self.arm_mm is not None and not 70 <= self.arm_mm <= 600:
            raise SkinreadError(
                "bad-arm-size",
                "Give the arm's circumference in millimetres, from 70 to 600. An adult's is about 230.",
            )
        if self.arm_mm is not None and (self.body_site == "back" or self.mm_per_px is not None):
            raise SkinreadError(
                "bad-arm-size",
                "An arm's size can't be used with a back or with --mm-per-px, which are flat. Leave one out.",
            )


@dataclass(frozen=True)
class Skin:
    """A surface, with what it was found from. Without a sighting, the user gave the scale."""

    surface: Surface
    curve: Curve
    sighting: Sighting | None = None
    pose: Pose | None = None
    arm_edges_px: Sequence[Array] = ()
    notices: tuple[Notice, ...] = ()

    @property
    def strip(self) -> Strip | None:
        return self.sighting.paper if self.sighting and isinstance(self.sighting.paper, Strip) else None

    def from_paper(self, paper_mm: Array) -> Array:
        assert self.sighting and self.pose
        return self.pose.on_skin(self.sighting.place(paper_mm))

    @cached_property
    def landmarks_mm(self) -> Array:
        """The centres of the squares that the scale was taken from."""
        return (
            self.pose.on_skin(self.sighting.squares_mm.mean(axis=1))
            if self.sighting and self.pose
            else np.empty((0, 2))
        )

    @cached_property
    def paper_outlines_mm(self) -> list[Array]:
        return [self.from_paper(self.sighting.paper.outline_mm)] if self.sighting else []


def check_scale(mm_per_px: float) -> None:
    low, high = MM_PER_PX_LIMITS
    if not low <= mm_per_px <= high:
        raise SkinreadError(
            "bad-scale",
            f"A scale of {mm_per_px:.3g} mm per pixel is outside {low} to {high:g}. Check the scale, "
            "or retake the photo from 15 to 30 cm.",
        )
