"""What lies on skin or in it, and is no wheal."""

import numpy as np

from edge.arrays import Array, rotated
from train.simulate.canvas import Canvas
from train.simulate.fields import Rng, blob, chance, heading, log_uniform, smoothstep, wander

_BLOOD = np.array([0.25, 1.0, 0.95])


def _spot(
    rng: Rng, canvas: Canvas, centre_mm: Array, radius_mm: float, roughness: float = 0.1
) -> tuple[Canvas, Array]:
    outline = blob(rng, radius_mm, roughness, points=24) + centre_mm
    near = canvas.around(outline, 1 + 0.6 * radius_mm)
    return near, near.inside(outline)


def add_puncture(rng: Rng, canvas: Canvas, centre_mm: Array) -> None:
    """A lancet's dot, or a multi-tine head's circle of dots."""
    near = canvas.around(centre_mm, 6)
    distance = near.distance_mm(centre_mm)
    near.blood += np.exp(-((distance / rng.uniform(0.2, 0.6)) ** 2)) * rng.uniform(0.05, 0.8)
    near.height_mm -= np.exp(-((distance / rng.uniform(0.4, 0.9)) ** 2)) * rng.uniform(0, 0.12)
    if chance(rng, 0.15):
        reach_mm = rng.uniform(0.6, 1.4)
        for angle in rng.uniform(0, 2 * np.pi, rng.integers(2, 8)):
            dot = near.distance_mm(centre_mm + reach_mm * heading(angle))
            near.stain(np.exp(-((dot / 0.22) ** 2)) * rng.uniform(0.4, 1.8), _BLOOD)


def add_imprint(rng: Rng, canvas: Canvas, centre_mm: Array) -> None:
    """The thin red ring that an applicator presses into flat skin."""
    near = canvas.around(centre_mm, 7)
    along, across = near.offsets_mm(centre_mm, rng.uniform(0, np.pi))
    off_ring = np.hypot(along, across * rng.uniform(1, 1.6)) - rng.uniform(1.5, 4.5)
    ring = np.exp(-((off_ring / rng.uniform(0.2, 0.55)) ** 2)) * (1 + 0.35 * near.noise(rng, 2))
    near.blood += ring * rng.uniform(0.05, 0.4) + smoothstep(-off_ring) * rng.uniform(0, 0.15)
    near.stain(ring * rng.uniform(0, 0.25), np.ones(3))
    near.height_mm -= ring * rng.uniform(0, 0.08)


def add_blood(rng: Rng, canvas: Canvas, centre_mm: Array) -> None:
    radius_mm = log_uniform(rng, 0.25, 1.4)
    near, spot = _spot(rng, canvas, centre_mm, radius_mm, 0.15)
    near.stain(spot * rng.uniform(0.8, 3), _BLOOD)
    near.height_mm += near.blur(spot, 0.4 * radius_mm) * radius_mm * rng.uniform(0, 0.4)
    near.wet += spot * rng.random()


def add_drop(rng: Rng, canvas: Canvas, centre_mm: Array) -> None:
    """Extract: a clear or amber lens with a hard edge, a glint and a bright focus, or a wiped film."""
    radius_mm = rng.uniform(0.8, 2.8)
    near, spot = _spot(rng, canvas, centre_mm, radius_mm, rng.uniform(0.02, 0.15))
    near.stain(spot * log_uniform(rng, 0.03, 0.5), np.array([0.3, 0.5, rng.uniform(0.5, 1.6)]))
    near.wet += spot
    if chance(rng, 0.35):
        near.grain_mm += spot * near.noise(rng, 0.5) * 0.06
        return
    lens = np.sqrt(np.maximum(near.blur(spot, 0.5 * radius_mm) - 0.4, 0)) * spot
    near.grain_mm += lens * radius_mm * rng.uniform(0.3, 0.8) - near.grain_mm * spot
    rim = near.blur(spot, 0.2)
    along, _ = near.offsets_mm(centre_mm, rng.uniform(0, 2 * np.pi))
    side = along / radius_mm
    near.stain(4 * rim * (1 - rim) * (0.6 + 0.5 * side) * rng.uniform(0.05, 0.45), np.ones(3))
    near.stain(spot * side * rng.uniform(0, 0.2), np.ones(3))
    glint = near.distance_mm(centre_mm + rng.normal(0, 0.3 * radius_mm, 2)) / rng.uniform(0.15, 0.45)
    near.lay(np.exp(-(glint**2)) * spot * rng.random(), np.full(3, 1.6))


def add_mole(rng: Rng, canvas: Canvas, centre_mm: Array) -> None:
    """Brown, or a cherry-red angioma; flat or raised."""
    radius_mm = log_uniform(rng, 0.3, 3.5)
    near, spot = _spot(rng, canvas, centre_mm, radius_mm)
    spot = near.blur(spot, rng.uniform(0.1, 0.4))
    raised = chance(rng, 0.4)
    depth = spot * rng.uniform(0.45 if raised else 0.15, 1.6) * (1 + 0.15 * near.noise(rng, 0.6))
    if chance(rng, 0.2):
        near.blood += depth * 1.3
    else:
        near.melanin += depth
    near.height_mm += near.blur(spot, 0.3 * radius_mm) * radius_mm * rng.uniform(0.1, 0.35) * raised


def add_freckles(rng: Rng, canvas: Canvas) -> None:
    """Freckles, or red or raised follicles."""
    dots = np.maximum(canvas.noise(rng, rng.uniform(0.5, 1.4)) - rng.uniform(1.1, 2), 0)
    kind = rng.integers(3)
    if kind == 0:
        canvas.melanin += dots * rng.uniform(0.1, 0.6)
    elif kind == 1:
        canvas.blood += dots * rng.uniform(0.1, 0.4)
    else:
        canvas.height_mm += np.maximum(canvas.noise(rng, 0.6) - 1.3, 0) * rng.uniform(0.03, 0.12)


def add_pale_patch(rng: Rng, canvas: Canvas, centre_mm: Array) -> None:
    """Flat loss of pigment, often under white scale."""
    near, spot = _spot(rng, canvas, centre_mm, log_uniform(rng, 0.8, 7), 0.22)
    spot = near.blur(spot, log_uniform(rng, 0.15, 1.2))
    near.melanin -= spot * rng.uniform(0.05, 0.3)
    if chance(rng, 0.5):
        near.blood += near.blur(spot, 1.0) * rng.uniform(0, 0.3)
        near.lay(spot * smoothstep(near.noise(rng, 0.4)) * rng.uniform(0.1, 0.6), np.array([0.75, 0.7, 0.62]))


def add_scar(rng: Rng, canvas: Canvas, centre_mm: Array) -> None:
    """A thin line, pale or pink, or a scratch."""
    path = wander(rng, centre_mm, rng.uniform(0, 2 * np.pi), rng.uniform(10, 40), 0.3)
    near = canvas.around(path, 3)
    line = near.blur(near.strokes([path], rng.uniform(0.3, 1.5)), 0.25)
    near.melanin -= line * rng.uniform(-0.1, 0.35)
    near.blood += line * rng.uniform(-0.1, 0.35)
    near.height_mm += line * rng.uniform(-0.1, 0.12)


def add_folds(rng: Rng, canvas: Canvas, centre_mm: Array) -> None:
    """Creases, or the ridge of a tendon."""
    angle = rng.uniform(0, 2 * np.pi)
    paths = [
        wander(rng, centre_mm + rng.normal(0, 6, 2) - 25 * heading(angle), angle, rng.uniform(30, 70), 0.25)
        for _ in range(rng.integers(1, 5))
    ]
    near = canvas.around(np.concatenate(paths), 8)
    width_mm = log_uniform(rng, 0.3, 2.5)
    near.height_mm += (
        near.blur(near.strokes(paths, 2 * width_mm), width_mm) * width_mm * rng.uniform(-0.4, 0.3)
    )


def add_vein(rng: Rng, canvas: Canvas, centre_mm: Array) -> None:
    angle = rng.uniform(0, 2 * np.pi)
    paths = [wander(rng, centre_mm, angle + turn, 45, 0.7) for turn in (0, np.pi, 0.7)[: rng.integers(2, 4)]]
    near = canvas.around(np.concatenate(paths), 6)
    vein = near.blur(
        near.strokes([np.vstack([centre_mm, p]) for p in paths], rng.uniform(1.2, 3.5)), rng.uniform(0.6, 1.3)
    )
    near.stain(vein * rng.uniform(0.04, 0.22), np.array([1.0, 0.6, 0.35]))
    near.height_mm += vein * rng.uniform(0, 0.5) * chance(rng, 0.4)


def add_hair(rng: Rng, canvas: Canvas) -> None:
    count = int(log_uniform(rng, 0.003, 0.07) * canvas.size_mm.prod()) + 1
    angle, length_mm = rng.uniform(0, 2 * np.pi), rng.uniform(3, 14)
    shapes = [
        wander(rng, np.zeros(2), rng.normal(0, 0.4), length_mm * rng.uniform(0.5, 1.3), 0.8, 6)
        for _ in range(12)
    ]
    hairs = [rotated(shapes[index % 12], angle) + canvas.somewhere(rng) for index in range(count)]
    colour = (
        canvas.tone.rgb * np.array([1.5, 1.8, 1.9])
        if chance(rng, 0.3)
        else np.array([1.0, 0.7, 0.5]) * rng.uniform(0.01, 0.1)
    )
    canvas.lay(canvas.strokes(hairs, rng.uniform(0.02, 0.07)), colour)


def add_tattoo(rng: Rng, canvas: Canvas, centre_mm: Array) -> None:
    lines = [
        wander(rng, centre_mm + rng.normal(0, 5, 2), rng.uniform(0, 7), rng.uniform(8, 30), 3, 24)
        for _ in range(4)
    ]
    near = canvas.around(np.concatenate(lines), 10)
    ink = near.strokes(lines, rng.uniform(0.5, 2))
    near.stain(near.blur(ink, 0.25) * rng.uniform(0.6, 2.2), np.array([1.0, 0.85, 0.7]))
    fill = near.inside(blob(rng, rng.uniform(2, 7), 0.25) + centre_mm)
    near.stain(near.blur(fill, 0.3) * rng.uniform(0.5, 1.5), rng.uniform(0.2, 1, 3))
