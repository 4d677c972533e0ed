"""A quick look at a camera's preview frame, to say whether a photo taken now would be read."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Array, Point, median
from edge.errors import Notice, SkinreadError
from edge.imaging.markers import find_markers
from edge.imaging.photo import Photo
from edge.imaging.plain_tag import find_plain_tags
from edge.imaging.quality import BLUR_MM, advice

_SEARCH_PX = 600
_NO_TAG = Notice("no-tag", "No tag is seen. Bring the whole strip or tag into view.")
_LENS_BLUR_PX = 0.9  # a sharp frame has this much, and the photo will have more pixels


@dataclass(frozen=True)
class Preview:
    """`outlines_px` are of the tags and strips seen. `notice` says what to change, if anything."""

    outlines_px: tuple[tuple[Point, ...], ...]
    sharp: bool
    notice: Notice | None


def check_frame(rgb: Array) -> Preview:
    frame = Photo(rgb, (rgb.shape[1], rgb.shape[0]))
    search = frame.reduced(max(frame.size_px) / _SEARCH_PX)
    try:
        found = find_markers(frame, search, 1.0) or find_plain_tags(frame, 1.0, quickly=True)
    except SkinreadError as error:
        return Preview((), False, Notice(error.code, error.message))
    if not found:
        return Preview((), False, _NO_TAG)
    sharp = all(
        median(seen.sides.blur_px) <= np.hypot(BLUR_MM * seen.px_per_mm, _LENS_BLUR_PX) for seen in found
    )
    outlines_px = (seen.roughly_px(seen.place(seen.paper.outline_mm)).tolist() for seen in found)
    return Preview(
        tuple(tuple(map(tuple, one)) for one in outlines_px), sharp, None if sharp else advice("blur")
    )
