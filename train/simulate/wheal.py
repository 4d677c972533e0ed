"""A wheal: its exact outline, its relief and blanching, and the flare round it."""

import cv2
import numpy as np

from edge.arrays import Array, rotated
from edge.prick.measure import smooth_outline
from train.simulate.canvas import Canvas
from train.simulate.fields import Rng, blob, chance, coloured, log_uniform, smoothstep, wander

_SHAPE_PX = 128


def wheal_outline(rng: Rng, longest_mm: float) -> Array:
    """An outline round the origin with exactly this longest diameter. Larger wheals are more irregular."""
    wildness = float(np.clip(longest_mm / 12, 0.25, 1.2))
    irregular = chance(rng, 0.42 * wildness)
    body = blob(rng, 1.0, rng.uniform(0.01, 0.16 if irregular else 0.06) * wildness)
    body[:, 1] /= 1 + rng.exponential((0.6 if irregular else 0.3) * wildness)
    if irregular and chance(rng, 0.35):
        # A wheal spreads along the lymphatics, which draws one end out to a tail.
        body[:, 0] += np.maximum(body[:, 0], 0) ** 3 * rng.uniform(0.2, 0.8)

    if irregular and chance(rng, 0.6):
        body = _with_pseudopods(rng, body, finest=1.8 / longest_mm)
    # Swelling rounds off corners.
    body = smooth_outline(body, rng.uniform(0.7, 1.4) * 2 / longest_mm, 64)
    body = rotated(body, rng.uniform(0, 2 * np.pi))
    body -= body.mean(axis=0)
    scaled: Array = body * longest_mm / np.linalg.norm(body[:, None] - body, axis=-1).max()
    return scaled


def _with_pseudopods(rng: Rng, body: Array, finest: float) -> Array:
    mask = np.zeros((_SHAPE_PX, _SHAPE_PX), np.uint8)
    unit_px, middle = _SHAPE_PX / 7, _SHAPE_PX / 2
    cv2.fillPoly(mask, [np.rint(body * unit_px + middle).astype(np.int32)], 255)
    count = int(rng.choice([1, 1, 2, 3, 5, 7]))
    for root in body[rng.integers(len(body), size=count)]:
        angle = np.arctan2(root[1], root[0]) + rng.normal(0, 0.4)
        path = wander(rng, 0.75 * root, angle, rng.uniform(0.3, 0.5 + 1.3 / count), 0.6)
        radii = np.linspace(rng.uniform(0.18, 0.45), rng.uniform(0.1, 0.25), len(path)).clip(finest)
        for point, radius in zip(np.rint(path * unit_px + middle), radii, strict=True):
            cv2.circle(mask, (int(point[0]), int(point[1])), round(radius * unit_px), 255, -1)
    smooth = cv2.resize(cv2.GaussianBlur(mask, (0, 0), 1.8), None, fx=3, fy=3)
    contours, _ = cv2.findContours((smooth > 127).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return max(contours, key=len).reshape(-1, 2)[::5].astype(float)


def add_flare(rng: Rng, canvas: Canvas, centre_mm: Array, radius_mm: float, strength: float) -> None:
    """Flat redness with a ragged, mottled edge. It is at half strength `radius_mm` from its centre."""
    near = canvas.around(centre_mm, 2.4 * radius_mm)
    along, across = near.offsets_mm(centre_mm, rng.uniform(0, np.pi))
    stretch = rng.uniform(1, 1.3)
    reach: Array = cv2.magnitude(along / stretch, across * stretch) / radius_mm
    reach *= 1 + rng.uniform(0.03, 0.16) * near.noise(rng, radius_mm * 0.6)
    mottle = near.noise(rng, rng.uniform(0.8, 3.5), log_uniform(rng, 0.5, 2)) * log_uniform(rng, 0.03, 0.32)
    flare = smoothstep(0.5 + (1 - reach * (1 + 0.6 * mottle)) / rng.uniform(0.6, 1.7)) * (1 + 0.6 * mottle)
    # Vessels open only so far, so overlapping flares don't add up.
    near.blood += flare * np.maximum(strength - near.blur(near.blood, 2.0), 0.2 * strength)


def add_wheal(rng: Rng, canvas: Canvas, outline_mm: Array, flare: float) -> None:
    """Raise and blanch the skin inside the outline, which runs near the foot of the slope."""
    radius_mm = float(np.sqrt(cv2.contourArea(outline_mm.astype(np.float32)) / np.pi))
    near = canvas.around(outline_mm, 3 + radius_mm)
    inside = near.inside(outline_mm)

    # Seen by its colour, by its relief, or by both: never by neither.
    pale_only = flare > 0.15 and chance(rng, 0.1)
    height_mm = log_uniform(rng, 0.45, 1.9) * min(1.4, (radius_mm / 3.5) ** 0.6) * (0.2 if pale_only else 1)
    near.height_mm += height_mm * _relief(rng, near, inside, outline_mm, radius_mm)
    body = near.blur(inside, min(rng.uniform(0.25, 1.0), 0.3 * radius_mm)).clip(0)
    _colour(rng, near, inside, body, radius_mm, pale_only)
    _surface(rng, near, body)

    heart_mm = outline_mm.mean(axis=0) + rng.normal(0, 0.12 * radius_mm, 2)
    heart = body * np.exp(-((near.distance_mm(heart_mm) / (radius_mm * rng.uniform(0.2, 0.55))) ** 2))
    if chance(rng, 0.25):
        near.blood += heart * rng.uniform(0.03, 0.3)
    if chance(rng, 0.25):
        # Extract or serum pools in the dimple that the lancet leaves.
        near.stain(heart * rng.uniform(0.05, 0.6), np.array([0.2, 0.3, 1.0]))
        near.height_mm -= heart * height_mm * rng.uniform(0, 0.3)
    if chance(rng, 0.2):
        glints = np.maximum(near.noise(rng, rng.uniform(0.5, 1.1)) - rng.uniform(0.3, 1.3), 0)
        near.lay(np.minimum(glints * np.sqrt(heart) * rng.uniform(0.2, 1), 1), np.full(3, 1.3))


def _colour(rng: Rng, near: Canvas, inside: Array, body: Array, radius_mm: float, pale_only: bool) -> None:
    """Swelling presses the blood out of a wheal, though a young or mild one is pinker than the skin."""
    if chance(rng, 0.55):
        halo = near.blur(inside, rng.uniform(0.7, 3.0))
        near.blood += (
            np.minimum(3 * halo, 1)
            * rng.uniform(0.03, 0.3)
            * (1 + near.noise(rng, rng.uniform(1.5, 3.5)) * rng.uniform(0, 0.5))
        )
    if pale_only or chance(rng, 0.72):
        # The rim often stays pink, so that the pale part is smaller than the wheal.
        core = body ** rng.uniform(0.7, 2.4) * (1 + near.noise(rng, radius_mm) * rng.uniform(0, 0.25))
        share = rng.uniform(0.6 if pale_only else 0.1, 1.0)
        near.blood -= core * (near.blood * share + rng.uniform(-0.02, 0.08))
        near.stain(core * rng.uniform(-0.04, 0.06), np.array([0, 0.1, 1.0]))
    else:
        near.blood += body * rng.uniform(-0.02, 0.16)
    near.stain(body**1.5 * rng.uniform(-0.16, 0.03), np.ones(3))


def _surface(rng: Rng, near: Canvas, body: Array) -> None:
    """Stretched smooth, or pitted like orange peel where the pores hold the skin down."""
    if chance(rng, 0.5):
        near.texture *= 1 - coloured(body, np.full(3, rng.uniform(0, 0.5)))
        near.grain_mm *= 1 - body * rng.uniform(0, 0.7)
    else:
        rough = near.blur(body, rng.uniform(0, 1.2))
        pits = np.maximum(near.noise(rng, rng.uniform(0.5, 1.3)) - rng.uniform(-0.5, 0.8), 0)
        near.height_mm -= rough * pits * log_uniform(rng, 0.02, 0.16)
        near.blood += rough * pits * rng.uniform(0, 0.1)
    near.wet += body * (rng.uniform(0, 0.45) if chance(rng, 0.35) else 0)


def _relief(rng: Rng, near: Canvas, inside: Array, outline_mm: Array, radius_mm: float) -> Array:
    """A plateau, a dome or a bell, about 1 at its top, lumpy, and often lower on one side."""
    slope_mm = min(rng.uniform(0.4, 1.1 + 0.13 * radius_mm), 0.45 * radius_mm)
    relief = smoothstep((near.blur(inside, slope_mm) - 0.22) / 0.76)
    if chance(rng, 0.35):
        # A bell's shaded side is broad, and lies well inside its outline.
        depth_mm = cv2.distanceTransform((inside > 0.5).view(np.uint8), cv2.DIST_L2, 5) / near.px_per_mm
        rise_mm = min(rng.uniform(0.55, 1.1) * float(depth_mm.max()), 5.0) + 0.1
        bell = near.blur(smoothstep(depth_mm / rise_mm) ** 0.7, 0.2 * rise_mm)
        relief = rng.uniform(0, 0.3) * relief + rng.uniform(1.0, 1.6) * bell
    else:
        dome = np.maximum(near.blur(inside, 0.45 * radius_mm) - 0.15, 0) * smoothstep(2.5 * relief) / 0.54
        relief += rng.random() * (dome - relief)
    relief *= 1 + near.noise(rng, rng.uniform(1.5, 4.5)) * rng.uniform(0, 0.2)
    along, _ = near.offsets_mm(outline_mm.mean(axis=0), rng.uniform(0, 2 * np.pi))
    relief *= 1 + np.tanh(along / radius_mm) * rng.uniform(0, 0.7)
    if chance(rng, 0.4):
        relief += near.blur(inside, 0.4 * radius_mm + 0.3) * rng.uniform(0, 0.9)
    if chance(rng, 0.35):
        # The skin round a wheal is puckered, in low ridges that are no pseudopods.
        puckers = near.noise(rng, rng.uniform(1.5, 3.5), log_uniform(rng, 0.4, 2.5))
        relief += near.blur(inside, 0.3 * radius_mm + 1) * puckers * rng.uniform(0.05, 0.3)
    return near.blur(relief, 0.15)
