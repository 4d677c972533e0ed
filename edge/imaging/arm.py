"""Finding the two edges of the arm that a tag or strip lies on.

Rays go out from the paper. An edge is a long straight line at which most rays meet the same abrupt, lasting
change of colour. No colour is assumed for the skin or for what lies behind it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import cv2
import numpy as np

from edge.arrays import Array, median, percentile
from edge.imaging.colour import to_opponents
from edge.imaging.paper import Strip
from edge.imaging.photo import Photo
from edge.imaging.sighting import Sighting

_STEP_MM = 0.5
_RADII_MM = np.arange(0, 130, _STEP_MM, dtype=np.float32)
_WEIGHTS = np.array([1.0, 2.5, 2.0], np.float32)  # shade changes lightness a great deal, and colour little
_LEAST_STEP = 0.28
_ON_LINE_MM = 1.3
_MOST_TAPER = np.radians(24)
_HALF_WIDTHS_MM = (12.0, 70.0)
_BROADEST_ARM_MM = 130.0


def _directions(count: int) -> Array:
    angles = np.arange(count, dtype=np.float32) * 2 * np.pi / count
    return np.column_stack([np.cos(angles), np.sin(angles)])


_RAYS, _NORMALS = _directions(180), _directions(240)


@dataclass(frozen=True)
class Silhouette:
    edges_px: list[Array]  # up to two, each as the ends of a line
    too_broad: bool  # across a strip, unbroken skin runs on further than on any forearm


@dataclass(frozen=True)
class _Fan:
    """Arrays of (rays, samples along each)."""

    change: Array  # of colour, from just before each sample to just after it
    stepped: Array
    reaches_mm: Array  # how far each ray stays in the photo


@dataclass(frozen=True)
class _Line:
    normal: Array  # away from the paper
    distance_mm: float
    ends_mm: Array
    support: float


def find_silhouette(photo: Photo, sighting: Sighting, others: Sequence[Sighting] = ()) -> Silhouette:
    centre_mm = sighting.squares_mm.mean(axis=(0, 1))
    centre_px = sighting.roughly_px(centre_mm)
    fan = _fan(photo, sighting, others, centre_px)
    lines, too_broad = _lines(fan), False
    if isinstance(sighting.paper, Strip):
        along = sighting.roughly_px(centre_mm + np.array([10, 0])) - centre_px
        across = along[::-1] * [1, -1] / np.linalg.norm(along)
        lines = [line for line in lines if abs(line.normal @ across) > np.cos(0.7 * _MOST_TAPER)]
        clear_mm = np.where(fan.stepped.any(axis=1), fan.stepped.argmax(axis=1) * _STEP_MM, fan.reaches_mm)
        sides = (_RAYS @ across, -_RAYS @ across)
        too_broad = sum(percentile((clear_mm * side)[side > 0.8], 70) for side in sides) > _BROADEST_ARM_MM
    pairs = [
        pair
        for pair in combinations(lines, 2)
        if pair[0].normal @ pair[1].normal < -np.cos(_MOST_TAPER)
        and _HALF_WIDTHS_MM[0] < (pair[0].distance_mm + pair[1].distance_mm) / 2 < _HALF_WIDTHS_MM[1]
    ]
    chosen = max(pairs, key=lambda pair: pair[0].support + pair[1].support) if pairs else lines[:1]
    return Silhouette([centre_px + line.ends_mm * sighting.px_per_mm for line in chosen], bool(too_broad))


def _size(changes: Array) -> Array:
    return np.sqrt(cv2.transform(changes * changes, np.ones((1, 3))))


def _is_edge(change: Array) -> Array:
    """A shadow's edge changes lightness alone, and not by much."""
    coloured = cv2.magnitude(change[..., 1], change[..., 2]) > 0.16
    found: Array = (_size(change) > _LEAST_STEP) & (coloured | (np.abs(change[..., 0]) > 1.0))
    return found


def _fan(photo: Photo, sighting: Sighting, others: Sequence[Sighting], centre_px: Array) -> _Fan:
    points_px = _RAYS[:, None] * (_RADII_MM[:, None] * sighting.px_per_mm) + centre_px.astype(np.float32)
    # The median removes hairs and pen lines, and keeps steps.
    rgb = cv2.medianBlur(photo.reduced(sighting.px_per_mm * _STEP_MM).sample(points_px), 5)
    colours = cv2.transform(to_opponents(rgb), np.diag(_WEIGHTS))
    in_frame = photo.contains(points_px)
    usable = in_frame.copy()
    for seen in (sighting, *others):
        half_mm = seen.place(seen.paper.outline_mm).max(axis=0) + 0.5
        usable &= cv2.inRange(seen.roughly_mm(points_px), -half_mm, half_mm) == 0

    def change(samples: int) -> Array:
        kernel = np.array([[-1.0] * samples + [0.0] + [1.0] * samples], np.float32) / samples
        return cv2.filter2D(colours, -1, kernel, borderType=cv2.BORDER_REPLICATE)

    sharp, lasting, nearby = _size(change(2)), change(8), np.ones((1, 9))
    # Shade deepens gradually, and an edge is abrupt.
    abrupt = (sharp >= cv2.dilate(sharp, nearby)) & (sharp > 0.55 * _size(lasting))
    stepped = abrupt & _is_edge(lasting) & (cv2.erode(usable.view(np.uint8), nearby) > 0)
    return _Fan(lasting, stepped, in_frame.sum(axis=1) * _STEP_MM)


def _lines(fan: _Fan) -> list[_Line]:
    """Best first. A ray's earlier steps count for more, since what lies beyond the arm has edges too."""
    order = np.cumsum(fan.stepped, axis=1)
    rays, samples = np.nonzero(fan.stepped & (order <= 6))
    points_mm = _RAYS[rays] * _RADII_MM[samples, None]
    weights = 0.8 ** (order[rays, samples] - 1) * np.linalg.norm(fan.change[rays, samples], axis=1).clip(0, 1)
    bins = int(_RADII_MM[-1]) + 1
    cells = (_NORMALS @ points_mm.T).clip(0).astype(int) + np.arange(len(_NORMALS))[:, None] * bins

    def votes_of(which: Array) -> Array:
        cast = np.tile(weights[which], len(_NORMALS))
        return np.bincount(cells[:, which].ravel(), cast, len(_NORMALS) * bins).reshape(-1, bins)[:, 4:]

    left = np.ones(len(rays), bool)
    votes, lines = votes_of(left), []
    for _ in range(8):
        direction, cell = divmod(int((votes[:, 1:] + votes[:, :-1]).argmax()), votes.shape[1] - 1)
        near = left & (np.abs(points_mm @ _NORMALS[direction] - (cell + 5)) < _ON_LINE_MM)
        if near.sum() < 12:
            break
        fitted = cv2.fitLine(points_mm[near], cv2.DIST_HUBER, 0.4, 0.01, 0.01).ravel()
        along, through = fitted[:2], fitted[2:]
        normal = along[::-1] * [1, -1] * np.sign((along[::-1] * [1, -1]) @ through)
        distance_mm = float(normal @ through)
        near |= left & (np.abs(points_mm @ normal - distance_mm) < _ON_LINE_MM)
        spread_mm = np.array([percentile(points_mm[near] @ along, end) for end in (3, 97)])
        if np.ptp(spread_mm) > 40 and _holds_all_along(fan, normal, distance_mm, rays[near]):
            ends_mm = normal * distance_mm + np.outer(spread_mm, along)
            lines.append(_Line(normal, distance_mm, ends_mm, weights[near].sum()))
        votes = votes - votes_of(near)
        left &= ~near
    return lines


def _holds_all_along(fan: _Fan, normal: Array, distance_mm: float, hit: Array) -> bool:
    """Marks that merely line up have the same skin on both sides of them."""
    squareness = _RAYS @ normal
    crossing = np.flatnonzero((squareness > 0.55) & (fan.reaches_mm * squareness > distance_mm + 3))
    if len(crossing) <= 10 or np.isin(crossing, hit).mean() < 0.45:
        return False
    changes = fan.change[crossing, np.rint(distance_mm / squareness[crossing] / _STEP_MM).astype(int)]
    return bool(_is_edge(median(changes, axis=0)[None, None]).all())
