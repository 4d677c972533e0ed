"""A close-up of one site, for reports and for review."""

import numpy as np
from PIL import Image, ImageDraw

from edge.arrays import Point
from edge.imaging.photo import Photo
from edge.imaging.unwrap import unwrap
from edge.patch.features import CHAMBER_RADIUS_MM
from edge.patch.reading import Visit
from edge.prick.drawn import skin_at
from edge.prick.reading import Reading, Wheal

BAR_MM = 5
SIDE_MM = 18.0
_OUTLINE = (0, 255, 200)


def wheal_of(reading: Reading, index: int) -> Wheal | None:
    return next((wheal for wheal in reading.wheals if wheal.number == reading.sites[index].wheal), None)


def prick_crop(
    image: Photo, reading: Reading, photo: int, at_px: Point, wheal: Wheal | None, side_px: int = 160
) -> Image.Image | None:
    """The skin laid flat, with the wheal's outline. It is `SIDE_MM` across, or more for a large wheal."""
    surface = skin_at(reading, photo, at_px).surface
    points_mm = surface.to_mm(np.array([at_px, *(wheal.outline_px if wheal else ())]))
    if not np.isfinite(points_mm).all():
        return None
    middle_mm = (points_mm.min(axis=0) + points_mm.max(axis=0)) / 2
    side_mm = max(SIDE_MM, 1.3 * float(np.ptp(points_mm, axis=0).max()))
    flat = unwrap(image, surface, middle_mm + np.array([[-side_mm], [side_mm]]) / 2, side_px / side_mm)
    crop = Image.fromarray(np.where(flat.seen[..., None] > 0, flat.rgb, np.uint8(128)))
    if wheal:
        outline = flat.grid.from_mm(np.vstack([points_mm[1:], points_mm[1]]))
        ImageDraw.Draw(crop).line(outline.round().ravel().tolist(), _OUTLINE, max(1, side_px // 80), "curve")
    return _with_bar(crop, side_mm)


def patch_crop(image: Photo, visit: Visit, side_px: int = 160) -> Image.Image | None:
    """`SIDE_MM` of skin, as the photo shows it, with the chamber in the middle."""
    if not (visit.at_px and visit.radius_px):
        return None
    half_px = SIDE_MM / 2 * visit.radius_px / CHAMBER_RADIUS_MM
    steps = np.linspace(-half_px, half_px, side_px)
    points_px = np.stack(np.meshgrid(steps, steps), axis=-1) + visit.at_px
    rgb = image.reduced(2 * half_px / side_px).sample(points_px)
    return _with_bar(
        Image.fromarray(np.where(image.contains(points_px)[..., None], rgb, np.uint8(128))), SIDE_MM
    )


def _with_bar(crop: Image.Image, side_mm: float) -> Image.Image:
    unit = crop.width / 20
    box = (unit, 18.4 * unit, unit + crop.width * BAR_MM / side_mm, 19 * unit)
    ImageDraw.Draw(crop).rectangle(box, "white", "black")
    return crop
