"""From a photo to the pieces of skin that it gives a scale for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from edge.arrays import Array
from edge.errors import Notice, SkinreadError
from edge.imaging.arm import find_silhouette
from edge.imaging.markers import find_markers
from edge.imaging.paper import TAG_MM, Strip, Tag
from edge.imaging.photo import Photo, PhotoSource, load_photo
from edge.imaging.plain_tag import find_plain_tags
from edge.imaging.pose import Arm, Pose, fit_pose
from edge.imaging.sighting import Sighting
from edge.imaging.surface import Surface
from edge.timing import stage

BodySite = Literal["forearm", "back"]
# How the skin's curve is known. "unknown" is measured as flat.
Curve = Literal["flat", "given", "edges", "assumed", "unknown"]

MM_PER_PX_LIMITS = (0.005, 1.0)
_SEARCH_PX = 900
_MOST_MISFIT_MM = 0.45
_MOST_ROLL = np.radians(7)
_MOST_TILT = np.radians(62)
# Rough radii of the middle of the forearm, by age in months. They are estimates, not reference data.
_FOREARM_AGES, _FOREARM_RADII_MM = (0, 12, 60, 120, 216), (15.0, 21.0, 24.0, 28.0, 36.0)
_CHILD_STRIP_AGE = 60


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
            _check_scale(self.mm_per_px)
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


def _check_scale(mm_per_px: float) -> None:
    low, high = MM_PER_PX_LIMITS
    if not low <= mm_per_px <= high:
        raise SkinreadError(
            "bad-scale",
            f"A scale of {mm_per_px:.3g} mm per pixel is outside {low} to {high:g}. Check the scale, "
            "or retake the photo from 15 to 30 cm.",
        )


def open_and_locate(
    path: PhotoSource, setup: Setup, px_per_mm: float, columns_px: Sequence[Array] = ()
) -> tuple[Photo, list[Skin]]:
    """Decode a photo at the least size that has `px_per_mm` on the skin, and locate the skin in it."""
    with stage("decode"):
        photo = load_photo(path)
    try:
        skins = locate_skin(photo, setup, columns_px)
        found_px_per_mm = min(skin.surface.px_per_mm(np.zeros(2))[0] for skin in skins)
        if photo.reduction == 1 or found_px_per_mm / photo.reduction >= px_per_mm:
            return photo, skins
        long_side_px = max(photo.size_px) * px_per_mm / found_px_per_mm
    except SkinreadError as error:
        if error.code != "no-tag" or photo.reduction == 1:
            raise
        long_side_px = 2 * max(photo.stored.shape) - 2
    with stage("decode"):
        photo = load_photo(path, long_side_px)
    return photo, locate_skin(photo, setup, columns_px)


def locate_skin(photo: Photo, setup: Setup, columns_px: Sequence[Array] = ()) -> list[Skin]:
    """One piece of skin for each strip in the photo, or else one for its tag or the given scale.

    `columns_px` are lines through sites that run along the arm.
    """
    if setup.mm_per_px is not None:
        return [Skin(Surface.square_on(setup.mm_per_px), "flat")]
    with stage("tag"):
        sightings = _find_paper(photo, setup.tag_mm / TAG_MM)
    with stage("surface"):
        strips = [found for found in sightings if isinstance(found.paper, Strip)]
        skins = [
            _fit(photo, found, sightings, setup, () if strips else columns_px)
            for found in strips or sightings
        ]
        skins = [skin for skin in skins if _is_plausible(skin)]
    if not skins:
        raise SkinreadError(
            "no-tag",
            "No tag was found, so there are no millimetres. "
            "Retake the photo with the whole tag or strip sharp and lying on the skin, or give --mm-per-px.",
        )
    if not strips:
        skins = [_one_tag(photo, skins)]
    for skin in skins:
        _check_scale(1 / skin.surface.px_per_mm(np.zeros(2))[0])
    return skins


def _find_paper(photo: Photo, print_scale: float) -> list[Sighting]:
    """Search a small copy first, and the whole photo only if that leaves something to find."""
    small = photo.reduced(max(photo.size_px) / _SEARCH_PX)
    found = find_markers(photo, small, print_scale) or find_plain_tags(photo, print_scale)
    missed = any(len(s.squares_mm) < len(s.paper.markers) or _is_tiny(s, small) for s in found)
    if small is not photo and (missed or not found):
        return max(
            find_markers(photo, photo, print_scale),
            found,
            key=lambda all_: sum(len(s.squares_mm) for s in all_),
        )
    return found


def _is_tiny(sighting: Sighting, search: Photo) -> bool:
    """Whether another strip's markers could have been too small to decode."""
    return (
        isinstance(sighting.paper, Strip)
        and sighting.px_per_mm * sighting.paper.marker_mm / search.reduction < 21
    )


def _fit(
    photo: Photo, sighting: Sighting, everything: list[Sighting], setup: Setup, columns_px: Sequence[Array]
) -> Skin:
    def flat(curve: Curve, *notices: Notice) -> Skin:
        pose = fit_pose(photo, sighting)
        return Skin(pose.surface, curve, sighting, pose, notices=notices)

    if setup.body_site == "back":
        return flat("flat")
    strip = sighting.paper if isinstance(sighting.paper, Strip) else None
    silhouette = find_silhouette(photo, sighting, [other for other in everything if other is not sighting])
    edges_px = silhouette.edges_px
    age_months = (
        setup.age_months
        if setup.age_months is not None
        else _CHILD_STRIP_AGE
        if strip and strip.child
        else math.inf
    )
    radius_mm = (
        setup.arm_mm / (2 * np.pi)
        if setup.arm_mm
        else float(np.interp(age_months, _FOREARM_AGES, _FOREARM_RADII_MM))
    )

    if len(edges_px) == 2:
        pose = fit_pose(photo, sighting, Arm(radius_mm, setup.arm_mm is not None, edges_px))
        agrees = (
            abs(pose.paper_roll) < _MOST_ROLL and pose.surprise < 3.5 and pose.misfit_mm < _MOST_MISFIT_MM
        )
        if agrees and 11 < pose.silhouette_radius_mm < 75:
            skin = Skin(pose.surface, "given" if setup.arm_mm else "edges", sighting, pose, edges_px)
            if setup.arm_mm and abs(np.log(pose.silhouette_radius_mm / radius_mm)) > 0.3:
                message = (
                    f"The arm looks about {2 * np.pi * pose.silhouette_radius_mm:.0f} mm round, "
                    f"but was measured as the given {setup.arm_mm:g} mm. Check that size."
                )
                return replace(skin, notices=(Notice("arm-size-differs", message),))
            return skin
        # One of them is no edge. What is mistaken for one, such as a shadow, lies inside the arm.
        edges_px = [
            max(
                edges_px,
                key=lambda edge: fit_pose(photo, sighting, Arm(radius_mm, True, [edge])).silhouette_radius_mm,
            )
        ]

    on_forearm = (
        (strip and not (silhouette.too_broad and not silhouette.edges_px))
        or setup.arm_mm
        or setup.body_site == "forearm"
    )
    if not on_forearm:
        return flat(
            "unknown",
            Notice(
                "curve-unknown",
                "The arm's edges aren't in the photo, so the skin was measured as flat, which makes wheals "
                "on an arm read small. Retake with both edges against a plain background, "
                "or give --body-site.",
            ),
        )
    if not (strip or edges_px or columns_px):
        return flat(
            "unknown",
            Notice(
                "curve-unknown",
                "Nothing shows which way the arm runs, so the skin was measured as flat, which makes "
                "wheals read small. Retake with the arm's edges against a plain background, "
                "or give --corners.",
            ),
        )
    pose = fit_pose(photo, sighting, Arm(radius_mm, setup.arm_mm is not None, edges_px, columns_px))
    if setup.arm_mm:
        return Skin(pose.surface, "given", sighting, pose, edges_px)
    message = (
        f"The arm's edges weren't both found, so a forearm {2 * np.pi / pose.surface.curvature_per_mm:.0f} "
        "mm round was assumed, and the size intervals are wider. Give --arm-mm, "
        "or --body-site back for a back."
    )
    return Skin(pose.surface, "assumed", sighting, pose, edges_px, (Notice("arm-assumed", message),))


def _is_plausible(skin: Skin) -> bool:
    """A plain patch of colour is a tag only if a square could look like it."""
    assert skin.sighting and skin.pose
    facing = float(skin.surface.facing(np.zeros(1), np.zeros(1))[0])
    if skin.sighting.paper != Tag(coded=False):
        return facing > 0.1 and skin.pose.misfit_mm < 4 * _MOST_MISFIT_MM
    return (
        facing > np.cos(_MOST_TILT) and skin.pose.misfit_mm < 2 * _MOST_MISFIT_MM and skin.pose.surprise < 4.5
    )


def _one_tag(photo: Photo, skins: list[Skin]) -> Skin:
    scales = [skin.surface.px_per_mm(np.zeros(2))[0] for skin in skins]
    if max(scales) > 1.1 * min(scales):
        raise SkinreadError(
            "several-tags",
            "The photo shows green or blue squares of different sizes, and either could be the tag. "
            "Retake it with only one.",
        )
    middle_px = np.array(photo.size_px) / 2
    return min(skins, key=lambda skin: float(np.linalg.norm(skin.surface.to_px(np.zeros(2)) - middle_px)))
