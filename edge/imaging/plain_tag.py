"""Finding a plain green or blue square on the skin, and not a sleeve or a glove."""

from dataclasses import replace

import cv2
import numpy as np

from edge.arrays import Array, median, percentile
from edge.imaging.colour import could_be_skin, to_linear, to_srgb
from edge.imaging.edges import Sides, trace_sides
from edge.imaging.paper import TAG_MM, Tag, rectangle
from edge.imaging.photo import Photo
from edge.imaging.sighting import Sighting

_SEARCH_PX = 500
_SMALLEST_PX = 10
_SHADED_MM = 0.3
# Hues from and to, in OpenCV's half degrees, and the least saturation.
_GREEN_AND_BLUE = ((33, 92, 60), (85, 135, 60))
# These part a tag from skin in blue light, or from a gown of another blue that it touches.
_NARROWER = ((33, 92, 130), (85, 135, 130), *((hue, hue + 12, 60) for hue in range(33, 125, 6)))


def find_plain_tags(photo: Photo, print_scale: float, quickly: bool = False) -> list[Sighting]:
    search = photo.reduced(max(photo.size_px) / _SEARCH_PX)
    hsv = cv2.cvtColor(search.stored, cv2.COLOR_RGB2HSV)
    found: list[Sighting] = []
    for colours in (_GREEN_AND_BLUE, _NARROWER):
        for quad in (quad for colour in colours for quad in _rough_squares(hsv, *colour)):
            quad_px = search.from_working(quad)
            known = any(np.abs(other.roughly_mm(quad_px.mean(axis=0))).max() < TAG_MM / 2 for other in found)
            if not known and (sighting := _sighting(photo, quad_px, print_scale)):
                found.append(sighting)
        if found or quickly:
            break
    return found


def _rough_squares(hsv: Array, low_hue: int, high_hue: int, saturation: int) -> list[Array]:
    mask = cv2.inRange(hsv, (low_hue, saturation, 25), (high_hue, 255, 255))
    mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return [quad for contour in contours if (quad := _rough_square(contour)) is not None]


def _rough_square(contour: Array) -> Array | None:
    """The corners, clockwise, of a blob that could be a square seen at a slant or bent."""
    area = -cv2.contourArea(contour, oriented=True)  # a hole's is negative
    if area < _SMALLEST_PX**2:
        return None
    hull = cv2.convexHull(contour).reshape(-1, 2).astype(float)
    apart = np.linalg.norm(hull[:, None] - hull, axis=-1)
    first, third = hull[list(np.unravel_index(apart.argmax(), apart.shape))]
    aside = (hull - first) @ ((third - first)[::-1] * [1, -1])
    quad = np.array([first, hull[aside.argmax()], third, hull[aside.argmin()]])
    lengths = np.linalg.norm(quad - np.roll(quad, 1, axis=0), axis=1)
    fills = 0.82 < area / max(cv2.contourArea(quad.astype(np.float32)), 1) < 1.25
    return quad if fills and lengths.min() > 0.45 * lengths.max() else None


def _unshaded(photo: Photo, quad_px: Array) -> Photo:
    """A view that shows each pixel's share of the tag's colour against the skin's, in light or in shade."""
    centre_px = quad_px.mean(axis=0)
    rim_px = np.vstack([quad_px, (quad_px + np.roll(quad_px, 1, axis=0)) / 2]) - centre_px
    colours = median(to_linear(photo.sample(centre_px + np.array([0.6 * rim_px, 1.2 * rim_px]))), axis=1)
    unmix = np.linalg.pinv(colours).astype(np.float32)

    def share(stored: Array) -> Array:
        amounts = (to_linear(photo.to_srgb(stored)) @ unmix).clip(1e-4)
        levels = 255 * to_srgb(amounts[..., :1] / amounts.sum(axis=-1, keepdims=True))
        grey: Array = np.rint(levels).astype(np.uint8).repeat(3, axis=-1)
        return grey

    return replace(photo, to_srgb=share)


def _trace(photo: Photo, quad_px: Array) -> Sides | None:
    # The first pass is wide enough for a side that bows round a child's arm.
    rough = trace_sides(photo, quad_px[None], 0.2)
    if not np.isfinite(rough.corners_px).all():
        return None
    return trace_sides(photo, rough.corners_px, 0.07, rough.bow_px)


def _sides(photo: Photo, quad_px: Array) -> Sides | None:
    """By brightness, which a photo records most sharply, unless a shadow's edge has displaced a side."""
    sharp, by_colour = _trace(photo, quad_px), _trace(_unshaded(photo, quad_px), quad_px)
    if not (sharp and by_colour):
        return sharp or by_colour
    # Coarse colour moves all four sides alike, and a shadow only one or two.
    apart_px = ((sharp.points_px - by_colour.points_px) * by_colour.normals).sum(axis=-1)
    side_px = np.linalg.norm(quad_px - np.roll(quad_px, 1, axis=0), axis=1).max()
    shaded = np.ptp(apart_px) > max(_SHADED_MM / TAG_MM * side_px, 1.5 * photo.reduction)
    return by_colour if shaded and by_colour.scatter_px.max() < side_px / 150 else sharp


def _sighting(photo: Photo, quad_px: Array, print_scale: float) -> Sighting | None:
    if (sides := _sides(photo, quad_px)) is None:
        return None
    corners_px = sides.corners_px[0]
    # The photo's own border must not pass for a side.
    wider_px = corners_px + 0.06 * (corners_px - corners_px.mean(axis=0))
    if not photo.contains(wider_px).all() or not cv2.isContourConvex(corners_px.astype(np.float32)):
        return None
    tag = Tag(coded=False)
    sighting = Sighting(tag, tag.outline_mm[None] * print_scale, sides, print_scale)
    straight = sides.scatter_px.max() < max(0.2 * sighting.px_per_mm, 0.5)

    def colours(points_mm: Array) -> Array:
        rgb: Array = photo.sample(sighting.roughly_px(points_mm)[None])[0]
        return rgb

    inside = (
        colours(np.vstack([rectangle((0, 0), size * print_scale) for size in (4, 10, 16, 22)])).astype(float)
        + 5
    )
    shares = inside / inside.sum(axis=1, keepdims=True)
    plain = percentile(np.abs(shares - median(shares, axis=0)).sum(axis=1), 75) < 0.12
    # Rounded shapes leave skin where the traced corners would be.
    tips = colours(rectangle((0, 0), 27 * print_scale)).astype(float) + 5
    pointed = (
        np.sort(np.abs(tips / tips.sum(axis=1, keepdims=True) - median(shares, axis=0)).sum(axis=1))[2] < 0.15
    )
    on_skin = could_be_skin(colours(sighting.skin_beside_mm())).mean() > 0.45
    return sighting if straight and plain and pointed and on_skin else None
