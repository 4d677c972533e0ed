"""Outlines given in a photo's pixels, measured on the skin that its reading found."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.arrays import Array, Point
from edge.errors import SkinreadError
from edge.imaging.skin import Skin
from edge.imaging.surface import Surface
from edge.imaging.unwrap import GRAZING
from edge.prick.finding import Found
from edge.prick.intervals import size_of
from edge.prick.measure import has_pseudopods, measure
from edge.prick.observe import describe_wheal
from edge.prick.reading import Reading, Scale, Wheal
from edge.prick.ruler import MAX_WHEAL_MM
from edge.prick.site import RULER_ERROR_MM, Size

_LEAST_AREA_MM2 = 0.2
_LEAST_SOLIDITY = 0.3  # a stroke or a figure of eight encloses less of its hull than this


def skin_at(reading: Reading, photo: int, at_px: Point) -> Skin:
    """The surface of the strip or tag that is nearest to a point."""

    def nearness(scale: Scale) -> float:
        paper_px = np.array(scale.paper_px, np.float32)
        return cv2.pointPolygonTest(paper_px, at_px, True) if len(paper_px) else 0.0

    scale = max(reading.photos[photo].scales, key=nearness)
    return Skin(Surface(np.reshape(scale.projection, (3, 4)), scale.curvature_per_mm), scale.curve)


def on_skin_mm(reading: Reading, photo: int, skin: Skin, points_px: Array) -> Array:
    points_mm = skin.surface.to_mm(points_px)
    in_frame = (points_px >= -0.5) & (points_px <= reading.photos[photo].size_px)
    if not (in_frame.all() and (skin.surface.facing(*points_mm.T) > GRAZING).all()):
        raise SkinreadError(
            "off-the-skin", "That is beyond the skin that this photo can measure. Type a ruler value."
        )
    return points_mm


def measure_drawn(
    reading: Reading, photo: int, outline_px: Sequence[Point], number: int, site_px: Point | None
) -> tuple[Wheal, Size]:
    """A drawn edge is taken to be as sure as a ruler's."""
    refusal = SkinreadError("bad-outline", "That outline is no wheal. Draw once round the wheal's edge.")
    if len(set(outline_px)) < 3:
        raise refusal
    skin = skin_at(reading, photo, site_px or outline_px[0])
    outline_mm = on_skin_mm(reading, photo, skin, np.array(outline_px))
    points = outline_mm.astype(np.float32)
    area_mm2, hull_mm2 = cv2.contourArea(points), cv2.contourArea(cv2.convexHull(points))
    # An outline that goes round twice has more area than its hull.
    if not max(_LEAST_AREA_MM2, _LEAST_SOLIDITY * hull_mm2) <= area_mm2 <= 1.1 * hull_mm2:
        raise refusal
    measures = measure(outline_mm)
    if measures.longest_mm > MAX_WHEAL_MM:
        raise refusal
    size = size_of(outline_mm, measures, RULER_ERROR_MM, skin)
    found = Found(outline_mm, measures, size, (), has_pseudopods(outline_mm))
    return describe_wheal(found, skin, number, photo), size


def nearest_site(reading: Reading, photo: int, points_px: Sequence[Point]) -> int | None:
    """The index of the site nearest to a tap, or to the middle of an outline."""
    middle_px = (np.min(points_px, axis=0) + np.max(points_px, axis=0)) / 2
    away_px = {
        index: float(np.linalg.norm(middle_px - site.at_px))
        for index, site in enumerate(reading.sites)
        if site.photo == photo and site.at_px
    }
    return min(away_px, key=away_px.__getitem__, default=None)


def overlap(one: Wheal, other: Wheal) -> bool:
    """Whether the middle of either lies inside the other."""
    return any(
        cv2.pointPolygonTest(
            np.array(a.outline_px, np.float32), np.mean(b.longest_px, axis=0).tolist(), False
        )
        > 0
        for a, b in ((one, other), (other, one))
    )
