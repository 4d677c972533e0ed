"""Training crops: unwrapped skin as the network will see it, with exact labels."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array
from train.simulate import covers, marks, pen
from train.simulate.canvas import Canvas
from train.simulate.fields import Rng, blob, chance, heading, log_uniform
from train.simulate.light import Light, shade
from train.simulate.sensor import Sensor, compressed, expose
from train.simulate.skin import Materials, add_skin_texture, add_whole_photo
from train.simulate.wheal import add_flare, add_wheal, wheal_outline

LABELS = ("wheal", "cover", "tag")
_RENDER_PX_PER_MM = 5.0


@dataclass(frozen=True)
class Crop:
    rgb: Array
    labels: Array  # how much of each pixel is each of LABELS, from 0 to 255
    whole_outlines_mm: tuple[Array, ...]  # of the wheals in full view, from the centre of the first pixel


def render_crop(rng: Rng, materials: Materials, size_px: int, px_per_mm: float) -> Crop:
    size_mm = size_px / px_per_mm
    render_px = round(size_mm * max(_RENDER_PX_PER_MM, px_per_mm))
    half_step_mm = (size_mm / render_px - 1 / px_per_mm) / 2
    canvas = Canvas.blank(
        materials.tones.draw(rng), (render_px, render_px), render_px / size_mm, (half_step_mm, half_step_mm)
    )

    if materials.lesions and chance(rng, 0.2):
        photo = materials.lesions[rng.integers(len(materials.lesions))]
        centre_mm, width_mm = canvas.somewhere(rng) / 2 + size_mm / 4, rng.uniform(0.6, 1.3) * size_mm
        add_whole_photo(rng, canvas, photo, centre_mm, width_mm)
        # Wheals go on these too, or the network would learn that real photos have none.
        outlines = _add_sites(rng, canvas, blob(rng, 0.22 * width_mm, 0) + centre_mm)
    else:
        add_skin_texture(rng, canvas, materials)
        outlines = _add_sites(rng, canvas)
        add_clutter(rng, canvas)
    tag = _add_cover(rng, canvas)

    wheal = np.zeros(canvas.shape, np.float32)
    for outline in outlines:
        np.maximum(wheal, canvas.inside(outline), out=wheal)
    labels = cv2.convertScaleAbs(cv2.merge([wheal * (1 - canvas.cover), canvas.cover, tag]), alpha=255)
    whole = tuple(outline for outline in outlines if _in_full_view(canvas, outline))
    rgb = _photograph(rng, canvas)
    size = (size_px, size_px)
    return Crop(cv2.resize(rgb, size), cv2.resize(labels, size, interpolation=cv2.INTER_AREA), whole)


def _add_sites(rng: Rng, canvas: Canvas, *keep_clear_mm: Array) -> list[Array]:
    """Pricked sites, most with a wheal. Flares go down first, because wheals blanch them."""
    flare = log_uniform(rng, 0.12, 0.8) if chance(rng, 0.8) else 0.0
    if flare and chance(rng, 0.25):
        add_flare(rng, canvas, canvas.somewhere(rng), rng.uniform(15, 35), flare)
    outlines: list[Array] = []
    centres = []
    for _ in range(rng.poisson(canvas.size_mm.prod() / 400)):
        longest_mm = (rng.uniform(1, 3), rng.uniform(3, 7), rng.uniform(6, 13), rng.uniform(12, 25))[
            rng.choice(4, p=[0.07, 0.33, 0.33, 0.27])
        ]
        centre = canvas.origin_mm + canvas.size_mm * rng.uniform(0.05, 0.95, 2)
        outline = wheal_outline(rng, longest_mm) + centre
        if any(_gap_mm(outline, other) < 0.2 for other in (*outlines, *keep_clear_mm)):
            continue
        if flare and chance(rng, 0.9):
            radius_mm = longest_mm * rng.uniform(0.5, 1.1) + rng.uniform(0.5, 8)
            add_flare(
                rng,
                canvas,
                centre + rng.normal(0, 0.15 * radius_mm, 2),
                radius_mm,
                flare * rng.uniform(0.6, 1.2),
            )
        outlines.append(outline)
        centres.append(centre)
    for _ in range(rng.poisson(canvas.size_mm.prod() / 1000)):
        centres.append(canvas.somewhere(rng))
        if chance(rng, 0.75):
            add_flare(rng, canvas, centres[-1], log_uniform(rng, 1, 7), log_uniform(rng, 0.06, 0.5))
    for outline in outlines:
        add_wheal(rng, canvas, outline, flare)

    unblotted, ringed, ink = chance(rng, 0.2), chance(rng, 0.05), str(rng.choice(list(pen.INKS)))
    for index, centre in enumerate(centres):
        if chance(rng, 0.5):
            marks.add_puncture(rng, canvas, centre + rng.normal(0, 0.4, 2))
        if chance(rng, 0.05 if index < len(outlines) else 0.2):
            marks.add_imprint(rng, canvas, centre + rng.normal(0, 0.4, 2))
        if chance(rng, 0.06):
            marks.add_blood(rng, canvas, centre)
        if unblotted and chance(rng, 0.8):
            marks.add_drop(rng, canvas, centre + rng.normal(0, 0.6, 2))
    if ringed:
        empty = [wheal_outline(rng, rng.uniform(3, 12)) + centre for centre in centres[len(outlines) :]]
        for outline in outlines + empty:
            pen.add_ring(rng, canvas, outline, ink, rng.uniform(0.3, 1))
    return outlines


def _in_full_view(canvas: Canvas, outline_mm: Array) -> bool:
    x, y = canvas.to_px(outline_mm).astype(int).T
    inside = min(x.min(), y.min()) > 0 and max(x.max(), y.max()) < len(canvas.cover)
    return bool(inside and canvas.cover[y, x].max() < 0.5)


def _gap_mm(one: Array, other: Array) -> float:
    """The distance between two outlines, or 0 where they overlap."""
    for inner, outer in ((one, other), (other, one)):
        if cv2.pointPolygonTest(outer.astype(np.float32), inner[0].tolist(), False) >= 0:
            return 0.0
    return max(0.0, float(np.linalg.norm(one[:, None] - other, axis=-1).min()) - 0.3)


def add_clutter(rng: Rng, canvas: Canvas, amount: float = 1.0) -> None:
    """Marks that people have on their skin, and a nurse's pen."""
    expected = amount * canvas.size_mm.prod() / 1600
    for add, rate in (
        (marks.add_mole, 0.5),
        (marks.add_pale_patch, 0.15),
        (marks.add_scar, 0.08),
        (marks.add_folds, 0.15),
        (marks.add_vein, 0.15),
        (marks.add_tattoo, 0.03),
    ):
        for _ in range(rng.poisson(rate * expected)):
            add(rng, canvas, canvas.somewhere(rng))
    if chance(rng, 0.25):
        marks.add_freckles(rng, canvas)
    if chance(rng, 0.25):
        marks.add_hair(rng, canvas)
    if chance(rng, 0.3 * amount):
        ink, strength = str(rng.choice(list(pen.INKS))), log_uniform(rng, 0.08, 1.1)
        for _ in range(rng.poisson(1.5 * expected)):
            pen.add_number(rng, canvas, canvas.somewhere(rng), str(rng.integers(21)), ink, strength)
        for _ in range(rng.poisson(expected)):
            pen.add_dash(rng, canvas, canvas.somewhere(rng), ink, strength)


def _add_cover(rng: Rng, canvas: Canvas) -> Array:
    """Perhaps hide a part of the crop. Returns where a plain tag is."""
    kind = rng.choice(
        ["none", "edge", "finger", "cloth", "paper", "tag"], p=[0.68, 0.12, 0.11, 0.03, 0.04, 0.02]
    )
    angle = rng.uniform(0, 2 * np.pi)
    point = canvas.origin_mm + canvas.size_mm * (0.5 + heading(angle) * rng.uniform(-0.05, 0.48))
    if kind == "edge":
        covers.add_arm_edge(rng, canvas, point + heading(angle) * rng.uniform(0, 8), angle)
    elif kind == "finger":
        tip = point + heading(angle) * rng.uniform(0, 8)  # often only just in the frame
        covers.add_finger(rng, canvas, tip, angle + rng.normal(0, 0.6))
    elif kind == "cloth":
        covers.add_cloth(rng, canvas, point, angle)
    elif kind == "paper":
        covers.add_paper(
            rng,
            canvas,
            point,
            rng.uniform([9, 12], [20, 90]),
            angle,
            "printed" if chance(rng, 0.6) else "gauze",
        )
    elif kind == "tag":
        return covers.add_paper(rng, canvas, point + 8 * heading(angle), np.full(2, 30.0), angle, "tag")
    return np.zeros(canvas.shape, np.float32)


def _photograph(rng: Rng, canvas: Canvas) -> Array:
    """Light and expose the canvas. Tilt and distance are undone by unwrapping, but they cost resolution."""
    x_mm, y_mm = canvas.origin_mm
    canvas.origin_mm = (x_mm, y_mm - canvas.size_mm[1] * rng.uniform(0.1, 0.9))
    radiance = shade(canvas, Light.draw(rng, shadows=True), 1 / log_uniform(rng, 28, 250))
    if chance(rng, 0.25):
        shadow = np.tanh(canvas.noise(rng, rng.uniform(20, 45)) * rng.uniform(1, 6))
        radiance *= np.exp(shadow * rng.uniform(0.05, 0.4))[..., None]
    sensor = Sensor.draw(
        rng, np.median(radiance[::8, ::8].reshape(-1, 3), axis=0) * 0.7 + canvas.tone.rgb * 0.3
    )
    size = canvas.shape[::-1]
    if chance(rng, 0.3):
        coarse = np.array(size) * rng.uniform(0.45, 1) * [1, rng.uniform(0.6, 1)]
        radiance = cv2.resize(radiance, coarse.astype(int).tolist(), interpolation=cv2.INTER_AREA)
    rgb = expose(rng, radiance, sensor)
    return cv2.resize(compressed(rgb, sensor.jpeg_quality) if chance(rng, 0.5) else rgb, size)
