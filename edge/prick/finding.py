"""The wheals in a window, from the network or from pen rings, and what is doubtful about each."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING

import cv2
import numpy as np

from edge.arrays import Array
from edge.imaging.colour import could_be_skin
from edge.imaging.unwrap import unwrap
from edge.prick.intervals import size_of
from edge.prick.measure import Measures, has_pseudopods, measure
from edge.prick.segment import logit, wheal_blobs, wheal_regions
from edge.prick.site import Size
from edge.prick.territory import Territory
from edge.prick.window import Window
from edge.timing import stage

if TYPE_CHECKING:
    from edge.prick.ink_marks import Marks

_SMALLEST_MM = 1.0
_SURE = logit(0.95)
# An edge this many logits wide is what a diameter may be out by. It is set to cover 95% of simulated wheals.
_EDGE_DOUBT_LOGITS = 5.2
_SOFT_EDGE_MM, _MOST_DOUBT_MM = 1.8, 6.0
_PEN_DOUBT_MM = 0.3
_GAP_DOUBT = 0.3  # of its width; a gap is closed straight, and may have held a tip
_UNEVEN_RING_MM = 0.35
_OPEN_RING_MM = 2.2


@dataclass(frozen=True)
class Found:
    """A wheal in the millimetres of the skin that it was found on."""

    outline_mm: Array
    measures: Measures
    size: Size
    reasons: tuple[str, ...]
    pseudopods: bool
    flare_mm: float | None = None
    anothers: bool = False  # it lies nearer to another strip, which reports it

    def is_at(self, place_mm: Array, within_mm: float) -> bool:
        return math.dist(self.measures.centre_mm.tolist(), place_mm.tolist()) <= within_mm


def centres_mm(wheals: Sequence[Found]) -> Array:
    return np.reshape([wheal.measures.centre_mm for wheal in wheals], (-1, 2))


class Findings:
    def __init__(self, window: Window, territory: Territory) -> None:
        self.window, self._territory = window, territory
        self._ignored_mm = np.empty((0, 2))  # the middles of wheals that are left to another strip
        self.doubtful_rings_mm: list[Array] = []
        self.marks: Marks | None = None
        with stage("pen" if window.method.pen else "measure"):
            wheals = self._rings() if window.method.pen else self._regions()
            self.wheals = [wheal for wheal in wheals if wheal.measures.longest_mm >= _SMALLEST_MM]
        self._centres_mm = np.vstack([centres_mm(self.wheals), self._ignored_mm])

    def with_flare(self, wheal: Found) -> Found:
        others_mm = self._centres_mm[(self._centres_mm != wheal.measures.centre_mm).any(axis=1)]
        return replace(
            wheal, flare_mm=self.window.redness.flare_mm(wheal.outline_mm, wheal.measures, others_mm)
        )

    @cached_property
    def _beside_hidden(self) -> Array:
        return cv2.dilate(
            self.window.hidden.view(np.uint8), np.ones((3, 3)), borderValue=1, borderType=cv2.BORDER_CONSTANT
        )

    @cached_property
    def _skin_like(self) -> Array:
        like: Array = could_be_skin(self.window.view.rgb) | self.window.view.bare
        return like

    def _share(self, mask: Array, points_mm: Array) -> float:
        x, y = np.rint(self.window.view.grid.from_mm(points_mm)).astype(int).T
        return np.count_nonzero(mask.ravel()[np.ravel_multi_index((y, x), mask.shape, mode="clip")]) / len(x)

    def _found(self, outline_mm: Array, edge_doubt_mm: float, reasons: dict[str, bool]) -> Found:
        measures = measure(outline_mm)
        reasons["partly-hidden"] = self._share(self._beside_hidden, outline_mm) > 0.08
        size = size_of(outline_mm, measures, edge_doubt_mm, self.window.skin)
        return Found(
            outline_mm,
            measures,
            size,
            tuple(code for code, holds in reasons.items() if holds),
            has_pseudopods(outline_mm),
        )

    def _on_skin(self, outline_mm: Array) -> bool:
        return (
            self._share(self._skin_like, outline_mm) > 0.3
            and self._share(self.window.hidden, outline_mm) < 0.7
        )

    def _regions(self) -> Iterator[Found]:
        spec, level = self.window.method.spec, logit(self.window.method.spec.threshold)
        blobs = wheal_blobs(self.window.evidence, spec)
        boxes_mm = np.reshape([blob.box_mm for blob in blobs], (-1, 2, 2))
        ignored = self._territory.ignores(boxes_mm)
        self._ignored_mm = boxes_mm[ignored].mean(axis=1)
        for region in wheal_regions(compress(blobs, ~ignored), spec):
            doubt_mm = min(_EDGE_DOUBT_LOGITS / region.slope_per_mm, _MOST_DOUBT_MM)
            reasons = {
                "merged": region.touching,
                "low-confidence": region.peak + level < _SURE or doubt_mm > _SOFT_EDGE_MM,
            }
            if self._on_skin(region.outline_mm):
                yield self._found(region.outline_mm, doubt_mm, reasons)

    def _rings(self) -> Iterator[Found]:
        from edge.prick import ink_holes, pen

        fine = unwrap(
            self.window.view.photo, self.window.skin.surface, self.window.extent_mm, ink_holes.PX_PER_MM
        )
        paper = cv2.dilate(
            fine.grid.fill(fine.seen.shape, self.window.skin.paper_outlines_mm), np.ones((5, 5))
        )
        rings, self.marks = pen.find_rings(fine, paper)
        for ring in rings:
            centre_mm = ring.outline_mm.mean(axis=0)
            tiny, inside = np.ptp(ring.outline_mm, axis=0).max() < 2.5, self.window.strongest(centre_mm, 0.5)
            is_open, uneven = ring.gap_mm > _OPEN_RING_MM, ring.uneven_mm > _UNEVEN_RING_MM
            wide_open = ring.gap_mm > 0.6 * np.ptp(ring.outline_mm, axis=0).max()
            shadow = is_open and wide_open and uneven  # a crescent, as a wheal casts
            digit = ring.like_a_digit and (tiny or ring.washed_out or inside < _SURE)
            if shadow or digit or (ring.washed_out and (tiny or inside < 0)):
                self.doubtful_rings_mm.append(centre_mm)
                continue
            reasons = {
                "merged": ring.shares_ink,
                "open-ring": is_open,
                "low-confidence": ring.like_a_digit or uneven or ring.washed_out or ring.mended,
            }
            yield self._found(
                ring.outline_mm, max(_PEN_DOUBT_MM, 2 * ring.uneven_mm, _GAP_DOUBT * ring.gap_mm), reasons
            )
