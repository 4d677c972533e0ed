"""Deciding how the skin under a tag or strip is curved, from the photo and from what the user said."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from edge.arrays import Array
from edge.errors import Notice
from edge.imaging.arm import find_silhouette
from edge.imaging.paper import Strip
from edge.imaging.photo import Photo
from edge.imaging.pose import Arm, Pose, fit_pose
from edge.imaging.sighting import Sighting
from edge.imaging.skin import Curve, Setup, Skin

MOST_MISFIT_MM = 0.45
_MOST_ROLL = np.radians(7)
# Rough radii of the middle of the forearm, by age in months. They are estimates, not reference data.
_FOREARM_AGES, _FOREARM_RADII_MM = (0, 12, 60, 120, 216), (15.0, 21.0, 24.0, 28.0, 36.0)
_CHILD_STRIP_AGE = 60


_NO_EDGES = Notice(
    "curve-unknown",
    "The arm's edges aren't in the photo, so the skin was measured as flat, which makes wheals on an arm "
    "read small. Retake with both edges against a plain background, or give --body-site.",
)
_NO_AXIS = Notice(
    "curve-unknown",
    "Nothing shows which way the arm runs, so the skin was measured as flat, which makes wheals read small. "
    "Retake with the arm's edges against a plain background, or give --corners.",
)
_BACK = Notice(
    "back-assumed",
    "Three or more strips lie side by side, so the skin was measured as a flat back. "
    "If they are on arms, give --body-site forearm.",
)


def fit_skin(
    photo: Photo, sighting: Sighting, everything: list[Sighting], setup: Setup, columns_px: Sequence[Array]
) -> Skin:
    def flat(curve: Curve, *notices: Notice) -> Skin:
        pose = fit_pose(photo, sighting)
        return Skin(pose.surface, curve, sighting, pose, notices=notices)

    if setup.body_site == "back":
        return flat("flat")
    if not (setup.body_site or setup.arm_mm) and _more_strips_abreast_than_arms(everything):
        return flat("flat", _BACK)
    strip = sighting.paper if isinstance(sighting.paper, Strip) else None
    silhouette = find_silhouette(photo, sighting, [other for other in everything if other is not sighting])
    edges_px, radius_mm, given = silhouette.edges_px, _expected_radius_mm(setup, strip), bool(setup.arm_mm)

    def on_arm(curve: Curve, pose: Pose) -> Skin:
        notices = _doubts(curve, pose, radius_mm)
        return Skin(pose.surface, curve, sighting, pose, edges_px, tuple(notices))

    if len(edges_px) == 2:
        pose = fit_pose(photo, sighting, Arm(radius_mm, given, edges_px))
        agrees = abs(pose.paper_roll) < _MOST_ROLL and pose.surprise < 3.5 and pose.misfit_mm < MOST_MISFIT_MM
        if agrees and 11 < pose.silhouette_radius_mm < 75:
            return on_arm("given" if given else "edges", pose)
        # One of them is no edge. What is mistaken for one, such as a shadow, lies inside the arm.
        reaches_mm = [
            fit_pose(photo, sighting, Arm(radius_mm, True, [edge])).silhouette_radius_mm for edge in edges_px
        ]
        edges_px = [edges_px[int(np.argmax(reaches_mm))]]

    on_back = silhouette.too_broad and not silhouette.edges_px
    if not ((strip and not on_back) or given or setup.body_site == "forearm"):
        return flat("unknown", _NO_EDGES)
    if not (strip or edges_px or columns_px):
        return flat("unknown", _NO_AXIS)
    pose = fit_pose(photo, sighting, Arm(radius_mm, given, edges_px, columns_px))
    return on_arm("given" if given else "assumed", pose)


def _more_strips_abreast_than_arms(everything: Sequence[Sighting]) -> bool:
    strips = [found for found in everything if isinstance(found.paper, Strip)]
    middles_px = np.array([strip.roughly_px(np.zeros(2)) for strip in strips])

    def lanes_beside(strip: Sighting) -> int:
        half_length_mm, half_width_mm = np.abs(strip.place(strip.paper.outline_mm)[0])
        along_mm, across_mm = strip.roughly_mm(middles_px).T
        gaps_mm = np.diff(np.sort(across_mm[np.abs(along_mm) < half_length_mm]))
        return 1 + int((gaps_mm > 4 * half_width_mm).sum())

    return any(lanes_beside(strip) > 2 for strip in strips)


def _expected_radius_mm(setup: Setup, strip: Strip | None) -> float:
    if setup.arm_mm:
        return setup.arm_mm / (2 * np.pi)
    usual_months = _CHILD_STRIP_AGE if strip and strip.child else math.inf
    age_months = usual_months if setup.age_months is None else setup.age_months
    return float(np.interp(age_months, _FOREARM_AGES, _FOREARM_RADII_MM))


def _doubts(curve: Curve, pose: Pose, radius_mm: float) -> Iterator[Notice]:
    round_mm = 2 * np.pi / pose.surface.curvature_per_mm
    if curve == "assumed":
        yield Notice(
            "arm-assumed",
            f"The arm's edges weren't both found, so a forearm {round_mm:.0f} mm round was assumed, and the "
            "size intervals are wider. Give --arm-mm, or --body-site back for a back.",
        )
    if curve == "given" and abs(np.log(max(pose.silhouette_radius_mm, 1) / radius_mm)) > 0.3:
        yield Notice(
            "arm-size-differs",
            f"The arm looks about {2 * np.pi * pose.silhouette_radius_mm:.0f} mm round, but was measured as "
            f"the given {round_mm:.0f} mm. Check that size.",
        )
