"""Looking at one piece of skin: the wheals on it, and what else each site shows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from edge.arrays import Array
from edge.errors import Notice
from edge.imaging.quality import advice, photo_warnings
from edge.prick.finding import Findings, Found, centres_mm
from edge.prick.look import Look, Sites
from edge.prick.territory import Territory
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


def examine(territory: Territory, windows: Iterable[Window], beyond_mm: Sequence[Array]) -> Examined:
    skin, sites_mm = territory.skin, territory.sites_mm
    wheals, warnings, reacting = [], [], [False] * len(beyond_mm)
    facings: list[float] = skin.surface.facing(*sites_mm.T).tolist()
    looks = [Look(("oblique",) if facing < 0.3 else ("out-of-frame",)) for facing in facings]
    for window in windows:
        findings = Findings(window, territory)
        with stage("measure"):
            found = [wheal for wheal in findings.wheals if window.owns(wheal.measures.centre_mm)]
            for wheal, elsewhere in zip(found, territory.are_anothers(centres_mm(found)), strict=True):
                wheals.append(replace(wheal, anothers=True) if elsewhere else findings.with_flare(wheal))
        with stage("sites"):
            sites = Sites(findings)
            own = [index for index, at in enumerate(sites_mm) if window.owns(at)]
            for index, look in zip(own, sites.looks(sites_mm[own]), strict=True):
                looks[index] = look
            reacting = [
                sites.reacts(at) if window.owns(at) else was
                for at, was in zip(beyond_mm, reacting, strict=True)
            ]
            warnings += photo_warnings(window.view)
            if window.view.is_off_the_skin([*(sites_mm[own] if own else centres_mm(found))]):
                warnings.append(advice("tag-off-skin"))
    if any(notice.code in _SCALE_DOUBTS for notice in (*skin.notices, *warnings)):
        wheals = [replace(wheal, reasons=(*wheal.reasons, "scale-doubtful")) for wheal in wheals]
    return Examined(wheals, looks, facings, reacting, warnings)
