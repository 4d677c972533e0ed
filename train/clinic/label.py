"""What a label says about a photo, whichever format it came in."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from edge.arrays import Array
from edge.errors import Notice, SkinreadError
from edge.imaging.skin import Setup
from edge.imaging.surface import Surface
from train.clinic.geometry import distance_outside, resized_points
from train.clinic.index import Ruler

PAPER_SIZE_PX = (640, 480)


@dataclass(frozen=True)
class Label:
    """Outlines in the pixels of a picture of `size_px`. Labelled skin outside the wheals has no wheal."""

    kind: Literal["label image", "LabelMe", "COCO", "reading"]
    size_px: tuple[int, int]
    wheals_px: tuple[Array, ...]
    tags_px: tuple[Array, ...] = ()
    sites_px: tuple[Array, ...] = ()  # pricked points, with or without a wheal
    unknown_px: tuple[Array, ...] = ()
    read_px: tuple[Array, ...] | None = None  # if only a part of the photo was labelled
    surfaces: tuple[Surface, ...] = ()  # the rest are a reading's own
    paper_px: Array | None = None  # the corners of the tag or strip that the first surface was found from
    setup: Setup | None = None
    rulers: tuple[Ruler, ...] = ()
    notices: tuple[Notice, ...] = ()

    def knows(self, point_px: Array) -> bool:
        def within(outlines: tuple[Array, ...]) -> bool:
            return any(distance_outside(outline, point_px) == 0 for outline in outlines)

        return not within(self.unknown_px) and (self.read_px is None or within(self.read_px))


def bad_label(problem: str) -> SkinreadError:
    return SkinreadError("bad-label", f"its label {problem}.")


def fitted(label: Label, size_px: tuple[int, int]) -> Label:
    """The label in the pixels of its photo, which may be larger."""
    if label.size_px == size_px:
        return label
    factors = np.divide(size_px, label.size_px)
    same_shape = abs(factors[0] / factors[1] - 1) < 0.01
    same_way_up = (size_px[0] >= size_px[1]) == (label.size_px[0] >= label.size_px[1])
    squeezed = same_way_up and sorted(label.size_px) == sorted(PAPER_SIZE_PX)
    # A reading's millimetres and typed positions belong to the very file that was read.
    if label.kind == "reading" or not (same_shape or squeezed):
        raise bad_label(
            "is for a picture of {}×{} pixels, but the upright photo is {}×{}. ".format(
                *label.size_px, *size_px
            )
            + "Label the whole photo, the way up that it is shown"
        )

    def resized(outlines: tuple[Array, ...]) -> tuple[Array, ...]:
        return tuple(resized_points(outline, factors) for outline in outlines)

    return replace(
        label,
        size_px=size_px,
        wheals_px=resized(label.wheals_px),
        tags_px=resized(label.tags_px),
        sites_px=resized(label.sites_px),
        unknown_px=resized(label.unknown_px),
    )
