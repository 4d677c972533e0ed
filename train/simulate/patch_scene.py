"""One patient's skin on each day of a patch test: a whole back, or a single chamber's tile."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array, Point
from edge.imaging.paper import Tag
from edge.panels import Panel
from edge.patch.features import PX_PER_MM, TILE_MM
from edge.patch.layout import strips_of
from train.simulate import pen
from train.simulate.camera import Laid, Picture, Shot, photograph
from train.simulate.canvas import Canvas
from train.simulate.crops import add_clutter
from train.simulate.fields import Rng, chance, log_uniform
from train.simulate.light import Light, shade
from train.simulate.patch import Back, Course, add_blotches, add_chamber
from train.simulate.sensor import Sensor, compressed, expose
from train.simulate.skin import Materials, add_skin_texture
from train.simulate.tones import Tone

# Casts that a phone leaves uncorrected: red against blue differs by a factor of 2.2 between them.
WARM, COOL = (1.22, 1.0, 0.82), (0.82, 1.0, 1.22)
PITCH_MM = 20.0
_STRIP_PITCH_MM = 60.0
_TILE_PX_PER_MM = 5
_CALM_BACK = Back(tape_redness=0.04)
_AIM_MM = 0.8  # how far off a chamber's centre a person's corners typically are


@dataclass(frozen=True)
class Tested:
    """Skin before the test, and the chambers that were put on it."""

    canvas: Canvas
    back: Back
    chambers: Sequence[tuple[Array, Course]]

    def at(self, hours: float) -> Canvas:
        canvas = deepcopy(self.canvas)
        for centre_mm, course in self.chambers:
            add_chamber(canvas, centre_mm, self.back, course, hours)
        return canvas


def chamber_centres_mm(panel: Panel) -> Array:
    """Strips side by side, centred on the origin."""
    centres = np.array(
        [[site.strip * _STRIP_PITCH_MM + site.column * PITCH_MM, site.row * PITCH_MM] for site in panel.sites]
    )
    centred: Array = centres - (centres.min(axis=0) + centres.max(axis=0)) / 2
    return centred


def corners_px(panel: Panel, shot: Shot) -> list[list[Point]]:
    """What a person would give as `--corners` for this shot."""
    centres = dict(zip(panel.sites, chamber_centres_mm(panel), strict=True))
    strips = []
    for sites in strips_of(panel).values():
        own = np.array([centres[site] for site in sites])
        (left, top), (right, bottom) = own.min(axis=0), own.max(axis=0)
        corners_mm = np.array([[left, top], [right, top], [right, bottom], [left, bottom]])
        strips.append([(x, y) for x, y in shot.surface.to_px(corners_mm).tolist()])
    return strips


def tested_back(
    rng: Rng,
    materials: Materials,
    tone: Tone,
    panel: Panel,
    courses: Sequence[Course],
    size_mm: Point,
    back: Back = _CALM_BACK,
) -> Tested:
    width, height = (round(side * PX_PER_MM) for side in size_mm)
    canvas = Canvas.blank(tone, (height, width), PX_PER_MM, (-size_mm[0] / 2, -size_mm[1] / 2))
    add_skin_texture(rng, canvas, materials)
    add_blotches(rng, canvas, back)
    add_clutter(rng, canvas, 0.3)
    centres_mm = chamber_centres_mm(panel)
    for number, (site, centre_mm) in enumerate(zip(panel.sites, centres_mm, strict=True), 1):
        beside_mm = centre_mm + np.array([-13 if site.column == 1 else 13, 0])
        pen.add_number(rng, canvas, beside_mm, str(number), "blue", 0.6)
    return Tested(canvas, back, list(zip(centres_mm, courses, strict=True)))


def visit_shot(rng: Rng, size_px: tuple[int, int], distance_mm: float) -> Shot:
    """A hand-held photo, never taken from quite the same place twice."""
    x_mm, y_mm = rng.uniform(-8, 8, 2)
    return Shot(
        size_px,
        distance_mm * rng.uniform(0.95, 1.05),
        tilt=rng.uniform(0, 10),
        tilt_towards=rng.uniform(0, 360),
        roll=rng.uniform(-8, 8),
        aim_mm=(x_mm, y_mm - 15),
    )


def photograph_back(
    rng: Rng, tested: Tested, hours: float, shot: Shot, sensor: Sensor | None = None
) -> Picture:
    """The tag is laid afresh, somewhere above the strips."""
    top_mm = min(centre_mm[1] for centre_mm, _ in tested.chambers)
    tag = Laid(Tag(coded=True), (rng.uniform(-20, 20), top_mm - 34), rng.uniform(-20, 20))
    return photograph(rng, tested.at(hours), shot, Light.draw(rng), sensor or Sensor(), [tag])


def tested_tile(rng: Rng, materials: Materials, tone: Tone, back: Back, course: Course) -> Tested:
    """A chamber in the middle, with a reacting neighbour now and then."""
    side_px, corner_mm = TILE_MM * _TILE_PX_PER_MM, (1 / _TILE_PX_PER_MM - TILE_MM) / 2
    canvas = Canvas.blank(tone, (side_px, side_px), _TILE_PX_PER_MM, (corner_mm, corner_mm))
    add_skin_texture(rng, canvas, materials)
    add_blotches(rng, canvas, back)
    add_clutter(rng, canvas, 0.8)
    chambers = [(np.zeros(2), course)]
    if chance(rng, 0.25):
        way = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])[rng.integers(4)]
        chambers.append((way * rng.uniform(15, 21), Course.draw(rng, "allergic")))
    return Tested(canvas, back, chambers)


def tile_photo(rng: Rng, canvas: Canvas, light: Light, sensor: Sensor) -> Array:
    """The tile as the reader unwraps it: a little off centre, and at the reader's resolution."""
    radiance = shade(canvas, light, 1 / log_uniform(rng, 90, 600))
    photo_px = round(TILE_MM * log_uniform(rng, 6, 12))
    rgb = compressed(expose(rng, cv2.resize(radiance, (photo_px, photo_px)), sensor), sensor.jpeg_quality)
    side_px = TILE_MM * PX_PER_MM
    move = np.column_stack([np.eye(2), (rng.normal(0, _AIM_MM, 2) * PX_PER_MM).round()])
    tile = cv2.resize(rgb, (side_px, side_px), interpolation=cv2.INTER_AREA)
    return cv2.warpAffine(tile, move, (side_px, side_px), borderMode=cv2.BORDER_REFLECT)
