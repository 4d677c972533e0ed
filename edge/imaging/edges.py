"""The sides of a square in a photo, to a fraction of a pixel. They may be curved, as on a bent tag."""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Array, median
from edge.imaging.colour import to_linear
from edge.imaging.photo import Photo

_ALONG = np.linspace(-0.86, 0.86, 16)  # where a side is probed, from -1 to 1, clear of the corners
_REPORTED = np.array([-0.8, -0.3, 0.3, 0.8])
_PROFILE = 33
_DEGREE = 3
# An edge's width and the blur that gives it, as shares of the reach. The width levels off, because a
# blurred edge runs past the reach and into the marker's next edge.
_SPREADS, _BLURS = (0, 0.1, 0.305, 0.395, 0.495, 0.54, 0.6), (0, 0.085, 0.285, 0.37, 0.535, 0.7, 1.0)


@dataclass(frozen=True)
class Sides:
    """Arrays whose first axis is the square."""

    corners_px: Array  # (squares, 4, 2)
    points_px: Array  # (squares, 4, points, 2), on each side
    normals: Array  # like the points: unit vectors out of the square
    bow_px: Array  # (squares, 4, probes): how far a side lies outside the line between its corners
    scatter_px: Array  # (squares, 4): how far a side strays from a smooth curve
    blur_px: Array  # (squares,): the standard deviation of the blur, on the most blurred pair of sides

    def __getitem__(self, squares: slice) -> "Sides":
        return Sides(*(values[squares] for values in vars(self).values()))


def trace_sides(photo: Photo, corners_px: Array, reach: float, bow_px: Array | None = None) -> Sides:
    """From rough corners, clockwise in the photo. An edge is sought within `reach` of a side's length."""
    start, end = corners_px, np.roll(corners_px, -1, axis=1)
    middle, half = (start + end) / 2, (end - start) / 2
    length_px = 2 * np.linalg.norm(half, axis=-1)
    outward = half[..., ::-1] * [1, -1] / (length_px[..., None] / 2)
    offsets_px = np.linspace(-1, 1, _PROFILE) * (reach * np.roll(length_px, 1, axis=1))[..., None]

    def on_side(along: Array, out_px: Array) -> Array:
        points: Array = (
            middle[:, :, None] + along[:, None] * half[:, :, None] + out_px[..., None] * outward[:, :, None]
        )
        return points

    expected_px = np.zeros(1) if bow_px is None else bow_px
    # As complex numbers, since NumPy is slow over an axis of two.
    probes_px = on_side(_ALONG, expected_px).view(complex) + (offsets_px * outward.view(complex))[:, :, None]
    colours = to_linear(photo.sample(probes_px.view(float).reshape(-1, _PROFILE, 2))).reshape(
        *probes_px.shape, 3
    )
    # The colour step of the whole side, so that a shadow or a hair across it counts for little.
    profile = colours.mean(axis=2)
    step = (profile[:, :, -4:] - profile[:, :, :4]).mean(axis=2)
    along_step = (colours.reshape(*step.shape[:2], -1, 3) @ step[..., None]).reshape(probes_px.shape)
    slope = np.diff(along_step).clip(0) + 1e-12
    peak = slope.max(axis=-1, keepdims=True)
    weight = (slope - 0.3 * peak).clip(0)
    between_px = (offsets_px[..., 1:] + offsets_px[..., :-1])[:, :, None] / 2
    out_px = expected_px + (weight * between_px).sum(axis=-1) / weight.sum(axis=-1)

    curve, scatter_px = _smooth_curve(out_px)
    gradient = curve[..., 1:] * np.arange(1, _DEGREE + 1)

    def points_and_tangents(along: Array) -> tuple[Array, Array]:
        powers = np.vander(along, _DEGREE + 1, increasing=True).T
        tangents = half[:, :, None] + (gradient @ powers[:-1])[..., None] * outward[:, :, None]
        return on_side(along, curve @ powers), tangents / np.linalg.norm(tangents, axis=-1, keepdims=True)

    points_px, tangents = points_and_tangents(_REPORTED)
    spread = median(weight.sum(axis=-1) / peak[..., 0], axis=-1) * 2 / (_PROFILE - 1)
    blur_px = np.interp(spread, _SPREADS, _BLURS) * offsets_px[..., -1]
    return Sides(
        corners_px=_meet(*points_and_tangents(np.array([-1.0, 1.0]))),
        points_px=points_px,
        normals=tangents[..., ::-1] * [1, -1],
        bow_px=curve[..., 2:3] * (_ALONG**2 - 1) + curve[..., 3:] * (_ALONG**3 - _ALONG),
        scatter_px=scatter_px,
        blur_px=np.minimum(blur_px[:, :2], blur_px[:, 2:]).max(axis=1),
    )


def _smooth_curve(out_px: Array) -> tuple[Array, Array]:
    """Polynomial coefficients for each side, ignoring stray probes, and the typical distance from it."""
    powers = np.vander(_ALONG, _DEGREE + 1, increasing=True)
    weight = np.ones_like(out_px)
    for _ in range(4):
        weighted = powers.T * weight[:, :, None]
        curve = np.linalg.solve(weighted @ powers, weighted @ out_px[..., None])[..., 0]
        miss_px = np.abs(out_px - curve @ powers.T)
        weight = 1 / (1 + (miss_px / (2 * miss_px.mean(axis=-1, keepdims=True) + 0.05)) ** 4)
    return curve, np.sort(miss_px, axis=-1)[..., -4]


def _meet(ends_px: Array, tangents: Array) -> Array:
    """Where each side's start meets the end of the side before it."""
    here, heading = ends_px[:, :, 0], tangents[:, :, 0]
    there, arriving = np.roll(ends_px[:, :, 1], 1, axis=1), np.roll(tangents[:, :, 1], 1, axis=1)
    across = arriving[..., ::-1] * [1, -1]
    corners: Array = (
        here + heading * (((there - here) * across).sum(-1) / (heading * across).sum(-1))[..., None]
    )
    return corners
