"""Looking at one piece of skin: the wheals on it, and what else each site shows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from edge.arrays import Array
from edge.errors import Notice
from edge.imaging.quality import advice, photo_warnings
from edge.imaging.skin import Skin
from edge.prick.finding import Findings, Found
from edge.prick.look import Look, Sites
from edge.prick.window import Window
from edge.timing import stage

_SCALE_DOUBTS = ("tag-off-skin", "arm-size-differs")


@dataclass(frozen=True)
class Examined:
    wheals: list[Found]
    looks: list[Look]  # one for each site
    facings: list[float]  # likewise; 1 where the camera is square to the site
    reacting: list[bool]  # one for each place beyond the sites
    warnings: list[Notice]


def examine(
    skin: Skin,
    windows: Iterable[Window],
    sites_mm: Sequence[Array],
    beyond_mm: Sequence[Array],
    are_anothers: Callable[[Sequence[Found]], list[bool]],
) -> Examined:
    wheals, warnings, reacting = [], [], [False] * len(beyond_mm)
    facings: list[float] = skin.surface.facing(*np.reshape(sites_mm, (-1, 2)).T).tolist()
    looks = [Look(("oblique",) if facing < 0.3 else ("out-of-frame",)) for facing in facings]
    for window in windows:
        findings = Findings(window)
        with stage("measure"):
            found = [wheal for wheal in findings.wheals if window.owns(wheal.measures.centre_mm)]
            for wheal, elsewhere in zip(found, are_anothers(found), strict=True):
                wheals.append(replace(wheal, anothers=True) if elsewhere else findings.with_flare(wheal))
        with stage("sites"):
            sites = Sites(findings)
            own = {index: at for index, at in enumerate(sites_mm) if window.owns(at)}
            for index, look in zip(own, sites.looks(np.reshape([*own.values()], (-1, 2))), strict=True):
                looks[index] = look
            reacting = [
                sites.reacts(at) if window.owns(at) else was
                for at, was in zip(beyond_mm, reacting, strict=True)
            ]
            warnings += photo_warnings(window.view)
            places_mm = [*own.values()] or [one.measures.centre_mm for one in found]
            if window.view.is_off_the_skin(places_mm):
                warnings.append(advice("tag-off-skin"))
    if any(notice.code in _SCALE_DOUBTS for notice in (*skin.notices, *warnings)):
        wheals = [replace(wheal, reasons=(*wheal.reasons, "scale-doubtful")) for wheal in wheals]
    return Examined(wheals, looks, facings, reacting, warnings)
