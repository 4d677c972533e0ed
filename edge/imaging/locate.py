"""From a photo to the pieces of skin that it gives a scale for."""

from collections.abc import Sequence

import numpy as np

from edge.arrays import Array
from edge.errors import SkinreadError
from edge.imaging.curve import MOST_MISFIT_MM, fit_skin
from edge.imaging.markers import find_markers
from edge.imaging.paper import TAG_MM, Strip, Tag
from edge.imaging.photo import Photo, PhotoSource, load_photo
from edge.imaging.plain_tag import find_plain_tags
from edge.imaging.sighting import Sighting
from edge.imaging.skin import Setup, Skin, check_scale
from edge.imaging.surface import Surface
from edge.timing import stage

_SEARCH_PX = 900
_MOST_TILT = np.radians(62)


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
            fit_skin(photo, found, sightings, setup, () if strips else columns_px)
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
        check_scale(1 / skin.surface.px_per_mm(np.zeros(2))[0])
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


def _is_plausible(skin: Skin) -> bool:
    """A plain patch of colour is a tag only if a square could look like it."""
    assert skin.sighting and skin.pose
    facing = float(skin.surface.facing(np.zeros(1), np.zeros(1))[0])
    if skin.sighting.paper != Tag(coded=False):
        return facing > 0.1 and skin.pose.misfit_mm < 4 * MOST_MISFIT_MM
    return (
        facing > np.cos(_MOST_TILT) and skin.pose.misfit_mm < 2 * MOST_MISFIT_MM and skin.pose.surprise < 4.5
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
