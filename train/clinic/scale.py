"""Where a labelled photo's millimetres come from: the index, a reading, the photo's tag or the label's."""

from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np

from edge.arrays import Array
from edge.errors import Notice, SkinreadError
from edge.imaging.locate import locate_skin, open_and_locate
from edge.imaging.photo import Photo, load_photo
from edge.imaging.skin import Setup, Skin
from edge.imaging.surface import Surface
from train.clinic.geometry import area
from train.clinic.index import Entry
from train.clinic.label import Label, bad_label, fitted
from train.wheal.matching import dice

Source = Literal["index", "reading", "photo's tag", "label's tag"]
_LOCATE_PX_PER_MM = 3.2
_SAME_PAPER_DICE = 0.8
_SAME_SCALE = 0.01
_FROM_LABEL = Notice(
    "scale-from-label",
    "The tag wasn't found, so the label's tag gave the scale, as for flat skin. skinread prick refuses "
    "such a photo.",
)


@dataclass(frozen=True)
class Scaled:
    """`setup` is what a reader must be told about the photo to find the same scale."""

    photo: Photo
    skins: list[Skin]
    surfaces: tuple[Surface, ...]
    setup: Setup
    source: Source

    @property
    def notices(self) -> list[Notice]:
        own = [_FROM_LABEL] if self.source == "label's tag" else []
        return [*(notice for skin in self.skins for notice in skin.notices), *own]

    @property
    def tags_px(self) -> tuple[Array, ...]:
        return tuple(_tag_outline_px(skin) for skin in self.skins if skin.sighting and not skin.strip)


def find_scale(entry: Entry, label: Label | None) -> Scaled:
    if label and label.setup and entry.setup == Setup(tag_mm=entry.setup.tag_mm):
        return _as_read(entry, label, replace(label.setup, tag_mm=entry.setup.tag_mm))
    try:
        return _located(entry, entry.setup, "index" if entry.setup.mm_per_px else "photo's tag")
    except SkinreadError as error:
        if error.code not in ("no-tag", "several-tags"):
            raise
    photo = load_photo(entry.photo)
    mm_per_px = _mm_per_px_of_tag(label and fitted(label, photo.size_px), photo, entry.setup.tag_mm)
    skins = locate_skin(photo, setup := Setup(mm_per_px, entry.setup.tag_mm))
    return Scaled(photo, skins, (skins[0].surface,), setup, "label's tag")


def _located(entry: Entry, setup: Setup, source: Source) -> Scaled:
    photo, skins = open_and_locate(entry.photo, setup, _LOCATE_PX_PER_MM)
    return Scaled(photo, skins, tuple(skin.surface for skin in skins), setup, source)


def _as_read(entry: Entry, label: Label, setup: Setup) -> Scaled:
    scaled = _located(entry, setup, "reading")
    fitted(label, scaled.photo.size_px)
    if label.paper_px is None:
        return scaled
    overlaps = [dice(label.paper_px, skin.surface.to_px(skin.paper_outlines_mm[0])) for skin in scaled.skins]
    if max(overlaps) < _SAME_PAPER_DICE:
        raise bad_label("is a reading whose tag lies elsewhere, so it is another photo's. Export it again")
    # A reading doesn't record --tag-mm and the index may lack it, but the reading's scale shows it.
    found, read = scaled.surfaces[int(np.argmax(overlaps))], label.surfaces[0]
    printed = found.px_per_mm(np.zeros(2))[0] / read.px_per_mm(np.zeros(2))[0]
    if abs(printed - 1) > _SAME_SCALE:
        scaled = _located(entry, replace(setup, tag_mm=setup.tag_mm * printed), "reading")
    return replace(scaled, surfaces=label.surfaces)


def _tag_outline_px(skin: Skin) -> Array:
    """With points along the sides, which bow on an arm."""
    corners_mm = skin.paper_outlines_mm[0]
    sides_mm = np.linspace(corners_mm, np.roll(corners_mm, -1, axis=0), 8, endpoint=False, axis=1)
    return skin.surface.to_px(sides_mm.reshape(-1, 2))


def is_whole(tag_px: Array, size_px: tuple[int, int]) -> bool:
    return bool((tag_px > 0.5).all() and (tag_px < np.subtract(size_px, 1.5)).all())


def _mm_per_px_of_tag(label: Label | None, photo: Photo, tag_mm: float) -> float:
    if label is None or len(label.tags_px) != 1:
        raise SkinreadError(
            "no-tag", "no single tag was found in it or in a label, so it has no scale. Give its mm_per_px."
        )
    tag_px = label.tags_px[0]
    short_px, long_px = sorted(cv2.minAreaRect(tag_px.astype(np.float32))[1])
    square = short_px >= 0.85 * long_px and area(tag_px) >= 0.85 * short_px * long_px
    if not (square and is_whole(tag_px, photo.size_px)):
        raise bad_label(
            "has a tag that is cut off or not square, so it gives no scale. Give the photo's mm_per_px"
        )
    return float(tag_mm / np.sqrt(area(tag_px)))
