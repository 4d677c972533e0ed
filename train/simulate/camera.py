"""Photographing a canvas that is wrapped round an arm, with tags and strips lying on it."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image

from edge.arrays import Array, Point, rotated
from edge.imaging.paper import Paper
from edge.imaging.photo import Photo, sample
from edge.imaging.surface import Surface, bend
from edge.imaging.unwrap import visible_extent
from edge.reports.artwork import artwork
from train.simulate.canvas import Canvas
from train.simulate.covers import backdrop
from train.simulate.fields import Rng, blur, coloured, heading
from train.simulate.light import Light, shade
from train.simulate.sensor import Sensor, expose
from train.simulate.tones import Tone

GREEN, BLUE = (0.04, 0.45, 0.1), (0.02, 0.12, 0.55)
_PAPER_PX_PER_MM = 20
_WHITE, _BLACK = 0.85, 0.04


@dataclass(frozen=True)
class Shot:
    """Where the camera is. Angles are in degrees, and the skin is flat unless it has a radius."""

    size_px: tuple[int, int] = (2000, 1500)
    distance_mm: float = 200.0
    focal_35mm: int = 28
    tilt: float = 0.0
    tilt_towards: float = 0.0
    roll: float = 0.0
    aim_mm: Point = (0.0, 0.0)
    radius_mm: float | None = None
    mirrored: bool = False
    records_focal: bool = True

    @property
    def surface(self) -> Surface:
        width, height = self.size_px
        focal_px = self.focal_35mm * np.hypot(width, height) / np.hypot(36, 24)
        lens = np.array(
            [
                [-focal_px if self.mirrored else focal_px, 0, (width - 1) / 2],
                [0, focal_px, (height - 1) / 2],
                [0, 0, 1],
            ]
        )
        tilt = np.append(heading(np.radians(self.tilt_towards + 90)), 0) * np.radians(self.tilt)
        rotation = cv2.Rodrigues(np.array([0, 0, np.radians(self.roll)]))[0] @ cv2.Rodrigues(tilt)[0]
        shift = np.array([0, 0, self.distance_mm]) - rotation @ np.append(self.aim_mm, 0)
        return Surface(
            lens @ np.column_stack([rotation, shift]), 1 / self.radius_mm if self.radius_mm else 0.0
        )


@dataclass(frozen=True)
class Laid:
    """A tag or strip on the skin."""

    paper: Paper
    at_mm: Point = (0.0, 0.0)
    angle: float = 0.0  # degrees
    hug: float = 1.0  # 0 is stiff card, and 1 bends with the arm
    print_scale: float = 1.0
    plain_rgb: tuple[float, float, float] = GREEN

    def on_skin(self, paper_mm: Array) -> Array:
        placed: Array = rotated(paper_mm * self.print_scale, np.radians(self.angle)) + self.at_mm
        return placed


@dataclass(frozen=True)
class Picture:
    rgb: Array
    shot: Shot
    jpeg_quality: int

    def jpeg(self) -> bytes:
        exif, file = Image.Exif(), io.BytesIO()
        if self.shot.records_focal:
            exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = self.shot.focal_35mm
        Image.fromarray(self.rgb).save(file, "JPEG", quality=self.jpeg_quality, exif=exif)
        return file.getvalue()

    def save(self, path: Path) -> Path:
        path.write_bytes(self.jpeg())
        return path


def canvas_in_view(shot: Shot, tone: Tone, px_per_mm: float) -> Canvas:
    """A blank canvas just large enough for all the skin that the camera sees."""
    low, high = visible_extent(Photo(np.empty(0), shot.size_px), shot.surface) + np.array([[-4], [4]])
    if shot.radius_mm:
        low, high = (
            end + sign * np.array([0.08 * shot.distance_mm, 0.3 * shot.radius_mm])
            for end, sign in ((low, -1), (high, 1))
        )
    width, height = ((high - low) * px_per_mm).astype(int)
    return Canvas.blank(tone, (height, width), px_per_mm, (low[0], low[1]))


def photograph(
    rng: Rng, canvas: Canvas, shot: Shot, light: Light, sensor: Sensor, papers: Sequence[Laid] = ()
) -> Picture:
    surface, (width, height) = shot.surface, shot.size_px
    skin = blur(
        shade(canvas, light, surface.curvature_per_mm),
        0.4 * canvas.px_per_mm / surface.px_per_mm(np.zeros(2))[0],
    )
    radiance: Array = np.zeros((height, width, 3), np.float32)
    if shot.radius_mm:
        behind = backdrop(rng, (height // 4, width // 4), surface.px_per_mm(np.zeros(2))[0] / 5)
        radiance = cv2.resize(behind * 0.7, (width, height))
    for top in range(0, height, 256):
        rows = radiance[top : top + 256]
        points_mm = surface.to_mm(_pixels(0, top, width, len(rows))).astype(np.float32)
        on_skin = np.isfinite(points_mm[..., 0])
        cv2.copyTo(sample(skin, canvas.to_px(np.nan_to_num(points_mm))), on_skin.view(np.uint8), rows)
    for laid in papers:
        _lay_paper(radiance, canvas, surface, light, laid)
    return Picture(expose(rng, radiance, sensor), shot, sensor.jpeg_quality)


def _pixels(left: int, top: int, width: int, height: int) -> Array:
    return np.stack(np.meshgrid(np.arange(left, left + width), np.arange(top, top + height)), axis=-1)


def _lay_paper(radiance: Array, canvas: Canvas, surface: Surface, light: Light, laid: Laid) -> None:
    """The paper is a surface of its own, which touches the arm along its middle."""
    (u_mm, v_mm), curvature = laid.at_mm, surface.curvature_per_mm
    turn = v_mm * curvature
    pose = np.eye(4)
    pose[:3, :3] = cv2.Rodrigues(np.array([turn, 0, 0]))[0]
    pose[:3, 3] = np.append(u_mm, bend(np.array(v_mm), curvature))
    own = Surface(surface.projection @ pose, curvature * laid.hug)

    centred = replace(laid, at_mm=(0, 0))
    corners_px = own.to_px(centred.on_skin(laid.paper.outline_mm))
    px_per_mm = own.px_per_mm(np.zeros(2))[0]
    limit = radiance.shape[1::-1]
    (left, top), (right, bottom) = (
        np.clip(end, 0, limit).astype(int)
        for end in (corners_px.min(0) - 7 * px_per_mm, corners_px.max(0) + 7 * px_per_mm)
    )
    if right == left or bottom == top:
        return
    points_mm = np.nan_to_num(own.to_mm(_pixels(left, top, right - left, bottom - top)), nan=1e3)
    paper_mm = rotated(points_mm, -np.radians(laid.angle)) / laid.print_scale
    half_mm = laid.paper.outline_mm.max(axis=0)
    opacity = ((half_mm - np.abs(paper_mm)).min(axis=-1) * px_per_mm + 0.5).clip(0, 1)
    opacity *= 1 - sample(canvas.cover, canvas.to_px(points_mm + laid.at_mm))

    roll = turn + points_mm[..., 1] * own.curvature_per_mm
    lit = light.level(np.sin(roll) * light.direction[1] + np.cos(roll) * light.direction[2]).astype(
        np.float32
    )
    colour = coloured(lit, np.ones(3)) + (light.ambient * light.ambient_rgb).astype(np.float32)
    if laid.paper.markers:
        printed = blur(_printed(laid.paper), 0.4 * _PAPER_PX_PER_MM / px_per_mm)
        colour *= sample(printed, (paper_mm + half_mm) * _PAPER_PX_PER_MM - 0.5)[..., None]
    else:
        colour *= np.array(laid.plain_rgb, np.float32)
    window = radiance[top:bottom, left:right]
    window += opacity[..., None].astype(np.float32) * (colour - window)


@cache
def _printed(paper: Paper) -> Array:
    """The paper's reflectance."""
    fine = 4 * _PAPER_PX_PER_MM
    half_mm = paper.outline_mm.max(axis=0)
    image = np.full(np.rint(2 * half_mm[::-1] * fine).astype(int), 255, np.uint8)
    shapes, labels = artwork(paper)
    for shape in shapes:
        for polygon in shape.polygons_mm:
            points = (polygon + half_mm) * fine - 0.5
            # OpenCV includes both ends of a span.
            points -= 0.49 * np.sign(points - points.mean(axis=0))
            cv2.fillPoly(image, [np.rint(points).astype(np.int32)], round(255 * shape.grey**2.2))
    upright = np.ascontiguousarray(np.rot90(image, -1))
    for label in labels:
        size, weight = label.height_mm * fine / 22, round(0.14 * label.height_mm * fine)
        (width, _), _ = cv2.getTextSize(label.text, cv2.FONT_HERSHEY_SIMPLEX, size, weight)
        x, y = (
            (half_mm[1] - label.centre_mm[1]) * fine - width / 2,
            (half_mm[0] + label.centre_mm[0] + label.height_mm / 2) * fine,
        )
        cv2.putText(upright, label.text, (round(x), round(y)), cv2.FONT_HERSHEY_SIMPLEX, size, 0, weight)
    share = (
        cv2.resize(np.rot90(upright), None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA).astype(np.float32)
        / 255
    )
    return _BLACK + (_WHITE - _BLACK) * share
