"""Looking at one piece of skin: the wheals on it, and what else each site shows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, product

import cv2
import numpy as np

from edge.arrays import Array
from edge.errors import Notice
from edge.imaging.colour import could_be_skin, ita_degrees, to_linear
from edge.imaging.photo import Photo
from edge.imaging.quality import photo_warnings
from edge.imaging.skin import Skin
from edge.imaging.tag_colour import light_rgb
from edge.imaging.unwrap import unwrap
from edge.imaging.visibility import SITE_RADIUS_MM, Visibility
from edge.inference.runtimes import Run
from edge.prick import flare, ink_holes, pen
from edge.prick.intervals import size_of
from edge.prick.measure import Measures, has_pseudopods, measure
from edge.prick.segment import Evidence, NetworkSpec, logit, segment, wheal_regions
from edge.prick.site import Size
from edge.timing import stage

_WINDOW_MM = 400.0  # more skin than this is read in pieces, to bound memory
_CONTEXT_MM = 40.0
_SMALLEST_MM = 1.0
_FAINT, _FAINT_MM2 = logit(0.05), 1.0  # a puncture stirs the network over less skin than this
_UNSURE, _SURE = logit(0.15), logit(0.95)
_NEARBY_MM = 7.5
_ASTRAY_MM = 16.0  # how far from its site a misplaced prick may lie
# An edge this many logits wide is what a diameter may be out by. It is set to cover 95% of simulated wheals.
_EDGE_DOUBT_LOGITS = 5.2
_SOFT_EDGE_MM, _MOST_DOUBT_MM = 1.8, 6.0
_AT_PRICK_MM = 4.0
# A site this red, with less than this share of the other skin's detail, may hold a blurred wheal.
_BLURRED_FLARES = ((flare.VISIBLE, 1.1), (flare.FAINT, 0.85))
_PEN_DOUBT_MM = 0.3
_UNEVEN_RING_MM = 0.35
_OPEN_RING_MM = 2.2
# Below this ITA, skin is brown or dark. Without white paper to go by, exposure makes skin look lighter.
_DARK_ITA, _DARK_ITA_UNCORRECTED = 10.0, 20.0


@dataclass(frozen=True)
class Method:
    run: Run
    spec: NetworkSpec
    pen: bool = False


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


@dataclass(frozen=True)
class Look:
    faults: tuple[str, ...]  # why the site is unreadable
    doubts: tuple[str, ...] = ()  # why, if no wheal is found there, a person should feel it


@dataclass(frozen=True)
class Examined:
    wheals: list[Found]
    looks: list[Look]  # one for each site
    reacting: list[bool]  # one for each place beyond the sites
    warnings: list[Notice]


def examine(
    photo: Photo,
    skin: Skin,
    extent_mm: Array,
    sites_mm: Sequence[Array],
    beyond_mm: Sequence[Array],
    method: Method,
    are_anothers: Callable[[Sequence[Found]], list[bool]],
) -> Examined:
    wheals, warnings, reacting = [], [], [False] * len(beyond_mm)
    looks = [
        Look(("oblique",) if skin.surface.facing(at[:1], at[1:])[0] < 0.3 else ("out-of-frame",))
        for at in sites_mm
    ]
    for core_mm in _windows(extent_mm):
        window = _Window(
            photo, skin, np.clip(core_mm + np.array([[-_CONTEXT_MM], [_CONTEXT_MM]]), *extent_mm), method
        )
        with stage("measure"):
            found = [wheal for wheal in window.wheals if _within(wheal.measures.centre_mm, core_mm)]
            for wheal, elsewhere in zip(found, are_anothers(found), strict=True):
                wheals.append(replace(wheal, anothers=True) if elsewhere else window.with_flare(wheal))
        with stage("sites"):
            looks = [
                window.look(at) if _within(at, core_mm) else look
                for at, look in zip(sites_mm, looks, strict=True)
            ]
            reacting = [
                window.reacts(at) if _within(at, core_mm) else was
                for at, was in zip(beyond_mm, reacting, strict=True)
            ]
            warnings += photo_warnings(window.view)
    return Examined(wheals, looks, reacting, warnings)


def _windows(extent_mm: Array) -> Iterator[Array]:
    cuts = [
        np.linspace(low, high, int(np.ceil((high - low) / _WINDOW_MM)) + 1)
        for low, high in extent_mm.T
        if high > low
    ]
    if len(cuts) == 2:
        for spans in product(*map(pairwise, cuts)):
            yield np.transpose(spans)


def _within(point_mm: Array, extent_mm: Array) -> bool:
    return bool(((extent_mm[0] <= point_mm) & (point_mm < extent_mm[1])).all())


class _Window:
    def __init__(self, photo: Photo, skin: Skin, extent_mm: Array, method: Method) -> None:
        self.skin, self.method = skin, method
        with stage("unwrap"):
            self.view = Visibility(photo, skin, unwrap(photo, skin.surface, extent_mm, method.spec.px_per_mm))
        with stage("network"):
            self.evidence: Evidence = segment(self.view.flat, method.run, method.spec)
        self.redness = flare.Redness(self.view)
        self.doubtful_rings_mm: list[Array] = []
        with stage("pen" if method.pen else "measure"):
            wheals = [*self._rings(photo, extent_mm)] if method.pen else [*self._regions()]
            self.wheals = [wheal for wheal in wheals if wheal.measures.longest_mm >= _SMALLEST_MM]

    def with_flare(self, wheal: Found) -> Found:
        others_mm = [other.measures.centre_mm for other in self.wheals if other is not wheal]
        return replace(wheal, flare_mm=self.redness.flare_mm(wheal.outline_mm, wheal.measures, others_mm))

    @cached_property
    def _covered(self) -> Array:
        """What the network takes for fingers and the like, on the view's grid."""
        return cv2.resize(self.evidence.cover, self.view.seen.shape[::-1], interpolation=cv2.INTER_AREA) > 0

    @cached_property
    def _hidden(self) -> Array:
        hidden: Array = self._covered | self.view.paper | ~self.view.seen
        return hidden

    @cached_property
    def _beside_hidden(self) -> Array:
        return cv2.dilate(
            self._hidden.view(np.uint8), np.ones((3, 3)), borderValue=1, borderType=cv2.BORDER_CONSTANT
        )

    @cached_property
    def _dark_skin(self) -> bool:
        linear = to_linear(self.view.skin_rgb[None, None]).ravel()
        light = light_rgb(self.view.photo, self.skin.sighting)
        return bool(
            ita_degrees(linear) < _DARK_ITA_UNCORRECTED
            if light is None
            else ita_degrees(linear / light) < _DARK_ITA
        )

    @cached_property
    def _skin_like(self) -> Array:
        like: Array = could_be_skin(self.view.rgb) | self.view.bare
        return like

    @cached_property
    def _in_the_way(self) -> Array:
        hides: Array = (self._hidden | self.view.foreign) & ~self.view.paper
        return hides

    def _share(self, mask: Array, points_mm: Array) -> float:
        x, y = np.rint(self.view.grid.from_mm(points_mm)).astype(int).T
        return np.count_nonzero(mask.ravel()[np.ravel_multi_index((y, x), mask.shape, mode="clip")]) / len(x)

    def _found(self, outline_mm: Array, edge_doubt_mm: float, reasons: dict[str, bool]) -> Found:
        measures = measure(outline_mm)
        reasons["partly-hidden"] = self._share(self._beside_hidden, outline_mm) > 0.08
        size = size_of(outline_mm, measures, edge_doubt_mm, self.skin)
        return Found(
            outline_mm,
            measures,
            size,
            tuple(code for code, holds in reasons.items() if holds),
            has_pseudopods(outline_mm),
        )

    def _on_skin(self, outline_mm: Array) -> bool:
        return self._share(self._skin_like, outline_mm) > 0.3 and self._share(self._hidden, outline_mm) < 0.7

    def _regions(self) -> Iterator[Found]:
        spec, level = self.method.spec, logit(self.method.spec.threshold)
        for region in wheal_regions(self.evidence, spec):
            doubt_mm = min(_EDGE_DOUBT_LOGITS / region.slope_per_mm, _MOST_DOUBT_MM)
            reasons = {
                "merged": region.touching,
                "low-confidence": region.peak + level < _SURE or doubt_mm > _SOFT_EDGE_MM,
            }
            if self._on_skin(region.outline_mm):
                yield self._found(region.outline_mm, doubt_mm, reasons)

    def _rings(self, photo: Photo, extent_mm: Array) -> Iterator[Found]:
        fine = unwrap(photo, self.skin.surface, extent_mm, ink_holes.PX_PER_MM)
        paper = cv2.dilate(fine.grid.fill(fine.seen.shape, self.skin.paper_outlines_mm), np.ones((5, 5)))
        for ring in pen.find_rings(fine, paper):
            centre_mm = ring.outline_mm.mean(axis=0)
            tiny, inside = np.ptp(ring.outline_mm, axis=0).max() < 2.5, self._strongest(centre_mm, 0.5)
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
            yield self._found(ring.outline_mm, max(_PEN_DOUBT_MM, 2 * ring.uneven_mm), reasons)

    def _strongest(self, centre_mm: Array, radius_mm: float) -> float:
        return float(self.evidence.grid.disc(self.evidence.wheal, centre_mm, radius_mm).max(initial=-np.inf))

    def _faint_mm2(self, site_mm: Array) -> float:
        grid = self.evidence.grid
        return (
            np.count_nonzero(grid.disc(self.evidence.wheal, site_mm, _NEARBY_MM) > _FAINT) / grid.px_per_mm**2
        )

    @cached_property
    def _unsure_mm(self) -> Array:
        """The red spots that the network half takes for wheals, and doesn't outline."""
        wheal, grid = self.evidence.wheal, self.evidence.grid
        count, labels, _, centres_px = cv2.connectedComponentsWithStats((wheal > _UNSURE).view(np.uint8))
        outlined = np.bincount(labels[wheal > logit(self.method.spec.confidence)], minlength=count) > 0
        spots_mm = grid.to_mm(centres_px[1:][~outlined[1:]])
        return spots_mm[[self.redness.at(at_mm, _AT_PRICK_MM) > flare.FAINT for at_mm in spots_mm]]

    def reacts(self, at_mm: Array) -> bool:
        """Whether skin that should be untouched shows a flare, or a wheal too unsure to be outlined."""
        return (
            self._strongest(at_mm, _AT_PRICK_MM) > logit(self.method.spec.threshold)
            or self.redness.at(at_mm, _AT_PRICK_MM) > flare.FAINT
        )

    def look(self, site_mm: Array) -> Look:
        if faults := self.view.faults(site_mm):
            return Look(faults)
        if self.view.share(self._covered, site_mm) > 0.12:
            return Look(("covered",))
        strongest = self._strongest(site_mm, _NEARBY_MM)
        redness = self.redness.at(site_mm, _AT_PRICK_MM)
        # JPEG ripples on a flare's slope, so a blurred wheal can have the detail of sharp, plain skin.
        unseen = not self.method.pen and strongest < logit(self.method.spec.confidence)
        if unseen and any(
            redness > red and self.view.detail_at(site_mm) < detail for red, detail in _BLURRED_FLARES
        ):
            return Look(("no-edge",))
        no_ring = self.method.pen and strongest > 0
        faint = (
            redness > flare.FAINT
            or self._faint_mm2(site_mm) > _FAINT_MM2
            or (np.linalg.norm(self._unsure_mm - site_mm, axis=1) < _ASTRAY_MM).any()
        )
        doubts = {
            "no-ring": no_ring
            or any(np.linalg.norm(at - site_mm) < SITE_RADIUS_MM for at in self.doubtful_rings_mm),
            "faint": faint and not no_ring,
            "partly-hidden": self.view.share(self._in_the_way, site_mm, _NEARBY_MM) > 0.08,
            "dark-skin": self._dark_skin,
        }
        return Look((), tuple(code for code, holds in doubts.items() if holds))
