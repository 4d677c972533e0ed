"""The light on the skin, from the white and grey of the printed tag or strip."""

import numpy as np

from edge.arrays import Array, median
from edge.imaging.colour import to_linear
from edge.imaging.paper import Strip, rectangle
from edge.imaging.photo import Photo
from edge.imaging.sighting import Sighting

PAPER_REFLECTANCE = 0.85
_CLIPPED = 250


def light_rgb(photo: Photo, sighting: Sighting | None) -> Array | None:
    """Linear RGB of a perfect white in the paper's light: a colour divided by this is a reflectance.

    It is `None` for a plain tag, or where every neutral part is burnt out.
    """
    if sighting is None or not sighting.paper.markers:
        return None

    def colour(points_mm: Array) -> Array:
        return np.asarray(
            median(photo.sample(sighting.roughly_px(points_mm.reshape(1, -1, 2)))[0], axis=0), np.uint8
        )

    # The margin round a marker is bare paper, whose white no printer changes.
    paper = sighting.paper
    margin_mm = rectangle((0, 0), (paper.marker_mm + 1.6) * sighting.print_scale)
    margin_mm = np.vstack([margin_mm, (margin_mm + np.roll(margin_mm, 1, axis=0)) / 2])
    neutrals = [(colour(sighting.squares_mm.mean(axis=1)[:, None] + margin_mm), 1.0)]
    if not isinstance(paper, Strip):
        for patch_mm, grey in zip(paper.patches_mm[1:], paper.patch_greys[1:], strict=True):
            inner_mm = (patch_mm + patch_mm.mean(axis=0)) / 2
            neutrals.append((colour(sighting.place(inner_mm)), grey**2.2))
    for rgb, reflectance in neutrals:
        if rgb.max() < _CLIPPED:
            light: Array = to_linear(rgb[None, None]).ravel().clip(1e-3) / (reflectance * PAPER_REFLECTANCE)
            return light
    return None
