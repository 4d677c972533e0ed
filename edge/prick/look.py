"""Whether a site can be read, and whether one with no wheal can be trusted to be flat."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from edge.arrays import Array, distances
from edge.imaging.colour import ita_degrees, to_linear
from edge.imaging.tag_colour import light_rgb
from edge.imaging.visibility import SITE_RADIUS_MM
from edge.prick import flare
from edge.prick.finding import Findings, Found
from edge.prick.segment import logit
from edge.prick.window import Window

_FAINT, _FAINT_MM2 = logit(0.05), 1.0  # a puncture stirs the network over less skin than this
_UNSURE = logit(0.15)
_NEARBY_MM = 7.5
_ASTRAY_MM = 16.0  # how far from its site a misplaced prick may lie
_AT_PRICK_MM = 4.0
# A site this red, with less than this share of the other skin's detail, may hold a blurred wheal.
_BLURRED_FLARES = ((flare.VISIBLE, 1.1), (flare.FAINT, 0.85))
_WHITE_COVER = -0.13  # gauze on pale skin passes for skin, but for being this much less red
# Below this ITA, skin is brown or dark. Without white paper to go by, exposure makes skin look lighter.
_DARK_ITA, _DARK_ITA_UNCORRECTED = 10.0, 20.0


@dataclass(frozen=True)
class Look:
    faults: tuple[str, ...]  # why the site is unreadable
    doubts: tuple[str, ...] = ()  # why, if no wheal is found there, a person should feel it


@dataclass(frozen=True)
class Sites:
    findings: Findings

    @property
    def window(self) -> Window:
        return self.findings.window

    def looks(self, sites_mm: Array) -> list[Look]:
        # Broad ink looks like a cover, but a whole ring shows that there is none.
        in_view = {
            index
            for index, site_mm in enumerate(sites_mm)
            if any(set(ring.reasons) <= {"partly-hidden"} for ring in self._rings(site_mm))
        }
        return [
            Look(faults) if faults or index in in_view else self._look(sites_mm[index])
            for index, faults in enumerate(self.window.view.faults(sites_mm, known_bare=in_view))
        ]

    def _rings(self, site_mm: Array) -> list[Found]:
        rings = self.findings.wheals if self.findings.marks else ()
        return [ring for ring in rings if ring.is_at(site_mm, SITE_RADIUS_MM)]

    def _look(self, site_mm: Array) -> Look:
        window, marks = self.window, self.findings.marks
        strongest, redness = window.strongest(site_mm, _NEARBY_MM), window.redness.at(site_mm, _AT_PRICK_MM)
        unseen = strongest < logit(window.method.spec.confidence)
        if window.view.share(window.covered, site_mm) > 0.12 or (unseen and redness < _WHITE_COVER):
            return Look(("covered",))
        if marks and not self._rings(site_mm) and marks.go_round(site_mm):
            return Look(("open-ring",))
        # JPEG ripples on a flare's slope, so a blurred wheal can have the detail of sharp, plain skin.
        smooth = (
            redness > red and window.view.detail_at(site_mm) < detail for red, detail in _BLURRED_FLARES
        )
        if unseen and not window.method.pen and any(smooth):
            return Look(("no-edge",))
        no_ring = window.method.pen and strongest > 0
        doubts = {
            "no-ring": no_ring
            or any(np.linalg.norm(at - site_mm) < SITE_RADIUS_MM for at in self.findings.doubtful_rings_mm),
            "faint": not no_ring and (redness > flare.FAINT or self._stirs_the_network(site_mm)),
            "partly-hidden": window.view.share(self._in_the_way, site_mm, _NEARBY_MM) > 0.08,
            "dark-skin": self._dark_skin,
        }
        return Look((), tuple(code for code, holds in doubts.items() if holds))

    def reacts(self, at_mm: Array) -> bool:
        """Whether skin that should be untouched shows a flare, or a wheal too unsure to be outlined."""
        return (
            self.window.strongest(at_mm, _AT_PRICK_MM) > logit(self.window.method.spec.threshold)
            or self.window.redness.at(at_mm, _AT_PRICK_MM) > flare.FAINT
        )

    def _stirs_the_network(self, site_mm: Array) -> bool:
        evidence = self.window.evidence
        faint_px = np.count_nonzero(evidence.grid.disc(evidence.wheal, site_mm, _NEARBY_MM) > _FAINT)
        return bool(
            faint_px > _FAINT_MM2 * evidence.grid.px_per_mm**2
            or (distances(self._unsure_mm, site_mm) < _ASTRAY_MM).any()
        )

    @cached_property
    def _unsure_mm(self) -> Array:
        """The red spots that the network half takes for wheals, and doesn't outline."""
        wheal, grid = self.window.evidence.wheal, self.window.evidence.grid
        count, labels, _, centres_px = cv2.connectedComponentsWithStats((wheal > _UNSURE).view(np.uint8))
        outlined = np.bincount(labels[wheal > logit(self.window.method.spec.confidence)], minlength=count) > 0
        spots_mm = grid.to_mm(centres_px[1:][~outlined[1:]])
        return spots_mm[[self.window.redness.at(at_mm, _AT_PRICK_MM) > flare.FAINT for at_mm in spots_mm]]

    @cached_property
    def _dark_skin(self) -> bool:
        linear = to_linear(self.window.view.skin_rgb[None, None]).ravel()
        light = light_rgb(self.window.view.photo, self.window.skin.sighting)
        return bool(
            ita_degrees(linear) < _DARK_ITA_UNCORRECTED
            if light is None
            else ita_degrees(linear / light) < _DARK_ITA
        )

    @cached_property
    def _in_the_way(self) -> Array:
        hides: Array = (self.window.hidden | self.window.view.foreign) & ~self.window.view.paper
        return hides
