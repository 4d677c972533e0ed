"""The paper's label images: magenta wheals and a black tag on red."""

from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Array
from edge.imaging.paper import TAG_MM
from edge.imaging.photo import Photo, load_photo
from edge.imaging.unwrap import Grid
from edge.prick.outlines import find_regions
from train.clinic.geometry import area
from train.clinic.label import Label, bad_label

WHEAL_RGB, TAG_RGB, OTHER_RGB = (255, 0, 255), (0, 0, 0), (255, 0, 0)
_NEAR = 70  # levels; a colour picked by eye or shifted by JPEG stays within this
_USUAL_FIELD_MM = 160.0
_SMOOTHING_PX = 0.6
_LEAST_TAG_SHARE = 0.1  # of the largest black shape; anything smaller is a stray mark


def read_label_image(path: Path) -> Label:
    return label_of_image(load_photo(path))


def label_of_image(image: Photo) -> Label:
    """Red is all that separates the tag from the rest, and blue the wheals, so a blend unmixes exactly."""
    _check_colours(image)
    red, _, blue = (plane.astype(np.float32) / 255 for plane in cv2.split(image.rgb))
    if (red < 0.5).mean() > 0.5:
        raise bad_label("is mostly black or transparent. Fill all that is neither wheal nor tag with red")
    black = _outlines(1 - red, max(red.shape) / _USUAL_FIELD_MM)
    tag_px2 = max(map(area, black), default=0.0)
    tags = [outline for outline in black if area(outline) > _LEAST_TAG_SHARE * tag_px2]
    wheals = _outlines(blue, np.sqrt(tag_px2) / TAG_MM or max(red.shape) / _USUAL_FIELD_MM)
    return Label(
        "label image",
        image.size_px,
        tuple(map(image.from_working, wheals)),
        tuple(map(image.from_working, tags)),
    )


def _outlines(share: Array, px_per_mm: float) -> list[Array]:
    """Where half of a pixel has the colour. The rough scale only helps to part wheals that touch."""
    grid = Grid(np.zeros(2), px_per_mm)
    regions = find_regions(cv2.GaussianBlur(share, (0, 0), _SMOOTHING_PX) - 0.5, grid)
    return [grid.from_mm(region.outline_mm) for region in regions]


def _check_colours(image: Photo) -> None:
    """Smoothing leaves thin seams of blends. Any other colour would be read as a guess."""
    pure: Array = np.zeros(image.rgb.shape[:2], np.uint8)
    for colour in (WHEAL_RGB, TAG_RGB, OTHER_RGB):
        pure = cv2.max(pure, cv2.inRange(image.rgb, np.subtract(colour, _NEAR), np.add(colour, _NEAR)))
    red, green, blue = cv2.split(image.rgb)
    no_blend = (cv2.max(green, cv2.subtract(blue, red)) > 127).view(np.uint8)
    wrong = cv2.max(cv2.erode(~pure, np.ones((7, 7))), cv2.erode(no_blend, np.ones((3, 3))))
    if wrong.any():
        y, x = np.argwhere(wrong)[0]
        raise bad_label(
            f"has the colour {tuple(image.rgb[y, x].tolist())} at "
            f"{x * image.reduction},{y * image.reduction}. "
            f"Use only magenta {WHEAL_RGB} for wheals, black for the tag and red {OTHER_RGB} for the rest"
        )
