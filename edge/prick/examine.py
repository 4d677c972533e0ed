"""Looking at one piece of skin: the wheals on it, and what else each site shows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np

from edge.arrays import Array
from edge.errors import Notice
from edge.imaging.photo import Photo
from edge.imaging.quality import photo_warnings
from edge.imaging.skin import Skin
from edge.prick.finding import Findings, Found
from edge.prick.look import Look, Sites
from edge.prick.window import Method, Window
from edge.timing import stage

_WINDOW_MM = 400.0  # more skin than this is read in pieces, to bound memory
_CONTEXT_MM = 40.0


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
        window = Window(
            photo, skin, np.clip(core_mm + np.array([[-_CONTEXT_MM], [_CONTEXT_MM]]), *extent_mm), method
        )
        findings = Findings(window)
        with stage("measure"):
            found = [wheal for wheal in findings.wheals if _within(wheal.measures.centre_mm, core_mm)]
            for wheal, elsewhere in zip(found, are_anothers(found), strict=True):
                wheals.append(replace(wheal, anothers=True) if elsewhere else findings.with_flare(wheal))
        with stage("sites"):
            sites = Sites(window, findings.doubtful_rings_mm)
            looks = [
                sites.look(at) if _within(at, core_mm) else look
                for at, look in zip(sites_mm, looks, strict=True)
            ]
            reacting = [
                sites.reacts(at) if _within(at, core_mm) else was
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
