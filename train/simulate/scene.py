"""Whole photos of a prick test, with the truth behind them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import cv2
import numpy as np

from edge.arrays import Array, Point
from edge.imaging.paper import COLUMNS, ROWS, Strip
from edge.prick.measure import smooth_outline
from train.simulate import covers, marks, pen
from train.simulate.camera import Laid, Picture, Shot, canvas_in_view, photograph
from train.simulate.canvas import Canvas
from train.simulate.crops import add_clutter
from train.simulate.fields import Rng, blur, chance, log_uniform, smoothstep
from train.simulate.light import Light
from train.simulate.sensor import Sensor
from train.simulate.skin import Materials, add_skin_texture
from train.simulate.wheal import add_flare, add_wheal, wheal_outline

_HAND_MM = 1.8  # a hand with a pen follows no turn much tighter than this
Hidden = Literal["finger", "gauze", "blur", "dark", "glare"]


@dataclass(frozen=True)
class Prick:
    at_mm: Point
    longest_mm: float = 0.0  # 0 for no wheal
    hidden: Hidden | None = None


@dataclass(frozen=True)
class Scene:
    pricks: Sequence[Prick]
    papers: Sequence[Laid] = ()
    shot: Shot = field(default_factory=Shot)
    skin_group: str | None = None
    ink: str | None = None  # rings round the wheals, and a number and a dash at each site
    gauze_mm: Sequence[Point] = ()  # further places to cover
    clutter: float = 0.3
    harshness: float = 0.3
    light: Light | None = None
    sensor: Sensor | None = None
    px_per_mm: float = 5.0  # of the skin's layers


@dataclass(frozen=True)
class Rendered:
    picture: Picture
    outlines_mm: list[Array | None]  # one for each prick
    skin_group: str


def strip_sites_mm(laid: Laid) -> list[Point]:
    """In the order of the printed numbers."""
    assert isinstance(laid.paper, Strip)
    sites = [
        laid.paper.site_mm(row, column) for column in range(1, COLUMNS + 1) for row in range(1, ROWS + 1)
    ]
    return [(u, v) for u, v in laid.on_skin(np.array(sites)).tolist()]


def render_scene(rng: Rng, materials: Materials, scene: Scene) -> Rendered:
    canvas = canvas_in_view(scene.shot, materials.tones.draw(rng, scene.skin_group), scene.px_per_mm)
    add_skin_texture(rng, canvas, materials)
    outlines = [wheal_outline(rng, p.longest_mm) + p.at_mm if p.longest_mm else None for p in scene.pricks]
    if scene.ink:
        outlines = [None if outline is None else smooth_outline(outline, _HAND_MM) for outline in outlines]
    _add_reactions(rng, canvas, scene, outlines)
    if scene.clutter:
        add_clutter(rng, canvas, scene.clutter)
    if scene.ink:
        _add_pen(rng, canvas, scene, outlines)
    for prick in scene.pricks:
        if prick.hidden == "finger":
            covers.add_finger(
                rng,
                canvas,
                prick.at_mm + rng.normal(0, 1, 2),
                np.copysign(np.pi / 2, prick.at_mm[1]) + rng.normal(0, 0.3),
            )
    for at_mm in (*scene.gauze_mm, *(prick.at_mm for prick in scene.pricks if prick.hidden == "gauze")):
        near = canvas.around(np.array(at_mm), 20)
        covers.add_paper(rng, near, np.array(at_mm), rng.uniform(12, 17, 2), rng.uniform(0, np.pi), "gauze")

    sensor = scene.sensor or Sensor.draw(rng, canvas.tone.rgb, scene.harshness)
    if any(laid.paper.markers for laid in scene.papers):
        # A phone holds the exposure down when there is white paper in view.
        sensor = replace(sensor, gain=min(sensor.gain, 2.2))
    picture = photograph(
        rng, canvas, scene.shot, scene.light or Light.draw(rng, shadows=True), sensor, scene.papers
    )
    for prick in scene.pricks:
        if prick.hidden in ("blur", "dark", "glare"):
            _spoil(picture, prick)
    return Rendered(picture, outlines, canvas.tone.group)


def _add_reactions(rng: Rng, canvas: Canvas, scene: Scene, outlines: list[Array | None]) -> None:
    flare = log_uniform(rng, 0.12, 0.6)
    for prick in scene.pricks:
        radius_mm = prick.longest_mm * rng.uniform(0.6, 1.1) + rng.uniform(
            0.5, 4 if prick.longest_mm else 1.5
        )
        if prick.longest_mm or chance(rng, 0.3):
            add_flare(
                rng,
                canvas,
                np.array(prick.at_mm),
                radius_mm,
                flare * (rng.uniform(0.6, 1.2) if prick.longest_mm else 0.4),
            )
    for prick, outline in zip(scene.pricks, outlines, strict=True):
        if outline is not None:
            add_wheal(rng, canvas, outline, flare)
        if chance(rng, 0.6):
            marks.add_puncture(rng, canvas, np.array(prick.at_mm))


def _add_pen(rng: Rng, canvas: Canvas, scene: Scene, outlines: list[Array | None]) -> None:
    assert scene.ink
    strength = rng.uniform(0.6, 1.1)
    for number, (prick, outline) in enumerate(zip(scene.pricks, outlines, strict=True), 1):
        if outline is not None:
            pen.add_ring(rng, canvas, outline, scene.ink, strength, rng.uniform(0.3, 1.2) * chance(rng, 0.4))
        u_mm, v_mm = prick.at_mm
        pen.add_number(
            rng,
            canvas,
            np.array([u_mm, v_mm + np.copysign(prick.longest_mm / 2 + 8, v_mm)]),
            str(number),
            scene.ink,
            strength,
        )
        if prick.longest_mm < 8:
            pen.add_dash(rng, canvas, np.array([u_mm + 12, v_mm]), scene.ink, strength)


def _spoil(picture: Picture, prick: Prick) -> None:
    """Blur, shade or burn out the photo round one site."""
    surface, at_mm = picture.shot.surface, np.array(prick.at_mm)
    px_per_mm = surface.px_per_mm(at_mm)[0]
    x, y = surface.to_px(at_mm)
    reach = 13 * px_per_mm
    left, top = max(0, int(x - reach)), max(0, int(y - reach))
    window = picture.rgb[top : max(0, int(y + reach)), left : max(0, int(x + reach))]
    if window.size:
        rows, columns = np.indices(window.shape[:2])
        share = smoothstep((11 - np.hypot(columns + left - x, rows + top - y) / px_per_mm) / 3)[..., None]
        image = window.astype(np.float32)
        spoilt = {"blur": blur(image, 1.5 * px_per_mm), "dark": image * 0.12, "glare": image * 0.1 + 245}[
            str(prick.hidden)
        ]
        window[:] = cv2.convertScaleAbs(image + share * (spoilt - image))
