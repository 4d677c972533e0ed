"""Warnings about a photo, each saying how to retake it."""

from collections.abc import Iterator

import numpy as np

from edge.arrays import median
from edge.errors import Notice
from edge.imaging.visibility import Visibility

BLUR_MM = 0.35
_PX_PER_MM = 4.0
_TILT_DEGREES = 40
_MISFIT_MM = 0.2

ADVICE = {
    "blur": "The photo is blurred. Rest the arm, tap the skin to focus, and retake it.",
    "glare": (
        "There is glare on the skin. Blot the drops, turn off the flash, light the skin from one side, "
        "and retake the photo."
    ),
    "dark": (
        "The skin is too dark in the photo. Add light from one side, keep your shadow off the skin, "
        "and retake it."
    ),
    "overexposed": (
        "The skin is overexposed, which hides pale wheals. Tap the skin to set the exposure, "
        "and retake the photo."
    ),
    "tilt": (
        "Skin is seen from too far to the side. "
        "Hold the camera square to it and retake the photo; on a thin arm, take one photo for each column."
    ),
    "low-resolution": (
        "The photo has too few pixels on the skin. Retake it from closer, "
        "and use the original file and not a messenger's copy."
    ),
    "no-colour": (
        "The photo is in black and white, which hides redness and makes wheals read wrongly. "
        "Don't rely on this reading. Use the colour original, or retake the photo with no filter."
    ),
    "tag-partly-hidden": (
        "Some of the strip's markers weren't seen, so sizes far from the rest are less sure. "
        "Retake the photo with the whole strip in view."
    ),
    "tag-distorted": (
        "The tag or strip is creased, lifted or cut out of true, so sizes are less sure. "
        "Lay a new one smoothly on the skin, and retake the photo."
    ),
    "mirrored": "The photo is mirrored, and was read with that undone. Use the rear camera to avoid it.",
    "out-of-frame": "Some sites are outside the photo. Retake it from further away, or add a photo of them.",
    "no-edge": (
        "A site is red, but shows no edge and no fine detail. Retake the photo in focus with light from one "
        "side, or draw round the wheal in pen."
    ),
    "open-ring": "Ink goes round a site, but makes no clear ring. Close or redraw it, and retake the photo.",
    "tag-off-skin": (
        "The tag doesn't seem to lie on the skin. One on the table makes every wheal read large. "
        "Lay it beside the sites, and retake the photo."
    ),
    "covered": "Some sites are covered. Move fingers, sleeves and the tag off them, and retake the photo.",
}


def advice(code: str) -> Notice:
    """The warning for a fault of the photo, or for the reason that a site is unreadable."""
    code = "tilt" if code == "oblique" else code
    return Notice(code, ADVICE[code])


def photo_warnings(view: Visibility) -> list[Notice]:
    return [advice(code) for code in _faults(view)]


def _faults(view: Visibility) -> Iterator[str]:
    skin, origin_mm = view.skin, np.zeros(2)
    if median(view.blur_mm) > BLUR_MM:
        yield "blur"
    if np.ptp(view.rgb[::4, ::4], axis=2).max() <= 1:
        yield "no-colour"
    if view.skin_rgb.max() < 55:
        yield "dark"
    if view.skin_rgb.max() >= 253:
        yield "overexposed"
    elif view.bare.any() and view.burnt[view.bare].mean() > 0.01:
        yield "glare"
    if skin.surface.facing(origin_mm[:1], origin_mm[1:])[0] < np.cos(np.radians(_TILT_DEGREES)):
        yield "tilt"
    if skin.surface.px_per_mm(origin_mm)[0] < _PX_PER_MM:
        yield "low-resolution"
    if skin.sighting and skin.pose:
        if len(skin.sighting.squares_mm) < len(skin.sighting.paper.markers):
            yield "tag-partly-hidden"
        if skin.pose.misfit_mm > _MISFIT_MM:
            yield "tag-distorted"
        if skin.sighting.mirrored:
            yield "mirrored"
