"""Finding the same skin in another day's photo, from its moles, pores and pen marks.

The tag gives only the scale: it is laid afresh each day, so it says nothing about where the chambers are.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array
from edge.imaging.colour import to_log
from edge.imaging.photo import Photo
from edge.imaging.skin import Skin
from edge.imaging.unwrap import unwrap, visible_extent

_PX_PER_MM = 1.6
_MOST_PX = 640
_MARKS = 900
_PATCH_PX = 25
_POSTURE_MM = 5.0  # how far skin may slide from a rigid match when the patient sits differently
_LOCAL_MM = 1.5
_NEAR_MM = 35.0
_LEAST_PLACES = 6
_MOST_STRETCH = 0.2


@dataclass(frozen=True)
class Marks:
    points_mm: Array
    descriptors: Array


@dataclass(frozen=True)
class Match:
    """Points of one photo's skin, and where they are on the other's."""

    from_mm: Array
    to_mm: Array

    def carry(self, corners_mm: Array) -> Array | None:
        """Where a strip's corners went, by the marks near it alone, or `None` if they are too few."""
        low, high = corners_mm.min(axis=0) - _NEAR_MM, corners_mm.max(axis=0) + _NEAR_MM
        near = ((self.from_mm > low) & (self.from_mm < high)).all(axis=1)
        fit = _fit(self.from_mm[near], self.to_mm[near], _LOCAL_MM)
        return None if fit is None else corners_mm @ fit[0][:, :2].T + fit[0][:, 2]


def find_marks(photo: Photo, skin: Skin) -> Marks:
    extent_mm = visible_extent(photo, skin.surface)
    px_per_mm = min(_PX_PER_MM, _MOST_PX / float(np.ptp(extent_mm, axis=0).max()))
    flat = unwrap(photo, skin.surface, extent_mm, px_per_mm)
    log = to_log(cv2.extractChannel(flat.rgb, 1))
    detail = cv2.GaussianBlur(log, (0, 0), 0.8) - cv2.blur(log, (11, 11))
    usual = float(np.median(np.abs(detail[::4, ::4]))) + 1e-3
    image = cv2.convertScaleAbs(np.clip(detail * (14 / usual) + 128, 0, 255))
    bare = flat.seen & (1 - flat.grid.fill(image.shape, skin.paper_outlines_mm))
    # The scale is known, so one level of the pyramid is enough.
    orb = cv2.ORB.create(_MARKS, nlevels=1, edgeThreshold=_PATCH_PX // 2 + 4, patchSize=_PATCH_PX)
    found, descriptors = orb.detectAndCompute(image, cv2.erode(bare, np.ones((_PATCH_PX, _PATCH_PX))))
    return Marks(flat.grid.to_mm(np.array([mark.pt for mark in found]).reshape(-1, 2)), descriptors)


def match_marks(first: Marks, second: Marks) -> Match:
    """The match is empty where the two show no skin in common."""
    nothing = Match(np.empty((0, 2)), np.empty((0, 2)))
    if min(len(first.points_mm), len(second.points_mm)) < _LEAST_PLACES:
        return nothing
    candidates = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(first.descriptors, second.descriptors, 2)
    # Chambers all look alike, and would match one row off. So the best match must stand out.
    pairs = [
        (best.queryIdx, best.trainIdx) for best, rival in candidates if best.distance < 0.85 * rival.distance
    ]
    ours, theirs = np.array(pairs, int).reshape(-1, 2).T
    from_mm, to_mm = first.points_mm[ours], second.points_mm[theirs]
    fit = _fit(from_mm, to_mm, _POSTURE_MM)
    return nothing if fit is None else Match(from_mm[fit[1]], to_mm[fit[1]])


def _fit(from_mm: Array, to_mm: Array, within_mm: float) -> tuple[Array, Array] | None:
    """A turn, shift and slight zoom that marks in enough separate places agree on, and which marks do."""
    if len(from_mm) < _LEAST_PLACES:
        return None
    move, agreeing = cv2.estimateAffinePartial2D(from_mm, to_mm, ransacReprojThreshold=within_mm)
    if move is None or abs(np.hypot(*move[0, :2]) - 1) > _MOST_STRETCH:
        return None
    agree = agreeing.ravel() > 0
    places = min(len(np.unique(points[agree] // 12, axis=0)) for points in (from_mm, to_mm))
    return (move, agree) if places >= _LEAST_PLACES else None
