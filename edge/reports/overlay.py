"""A photo with the reading drawn on it. A result is always told in words as well as by colour."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from PIL import Image, ImageDraw

from edge.arrays import Array, Point, distances
from edge.imaging.photo import Photo
from edge.prick.reading import Reading
from edge.prick.site import Site
from edge.reports.fonts import image_font, printable

_OUTLINE, _GUIDE = (0, 255, 200), (120, 200, 255)
_BACKGROUNDS = {"positive": (170, 20, 40), "negative": (25, 70, 60)}
_REVIEW, _PLAIN = (150, 90, 0), (40, 40, 48)
_SMALLEST_PX = 1000  # a smaller photo is enlarged, so that the text can be read
_SITE_MM = 1.6


def draw_overlay(photo: Photo, reading: Reading, index: int = 0) -> Image.Image:
    """`index` says which of the reading's photos this is."""
    sheet = Sheet(photo, max(scale.px_per_mm for scale in reading.photos[index].scales))
    for scale in reading.photos[index].scales:
        sheet.line(scale.paper_px + scale.paper_px[:1], _GUIDE)
        for edge in scale.arm_edges_px:
            sheet.line(edge, _GUIDE)
    wheals = {wheal.number: wheal for wheal in reading.wheals if wheal.photo == index}
    for wheal in wheals.values():
        sheet.line(wheal.outline_px + wheal.outline_px[:1], _OUTLINE)
        for diameter in (wheal.longest_px, wheal.perpendicular_px):
            sheet.line(diameter, (255, 255, 255), thin=True)

    sites = [site for site in reading.sites if site.photo == index and site.at_px]
    for site in sites:
        assert site.at_px
        own = wheals.pop(site.wheal) if site.wheal else None
        if own is None:
            sheet.cross(site.at_px)
        middle_px = np.mean(
            [
                other.at_px
                for other in sites
                if other.strip == site.strip and other.row == site.row and other.at_px
            ],
            axis=0,
        )
        colour = _REVIEW if site.review else _BACKGROUNDS.get(site.result or "", _PLAIN)
        sheet.label(_site_text(site), own.outline_px if own else [site.at_px], site.at_px - middle_px, colour)
    for wheal in wheals.values():
        sheet.label(
            f"#{wheal.number}  {wheal.longest_mm} mm",
            wheal.outline_px,
            (0, -1),
            _REVIEW if wheal.reasons else _PLAIN,
        )

    simulated = any(warning.code == "simulated" for warning in reading.warnings)
    sheet.footer(("Simulated photo. " if simulated else "") + reading.model.limits)
    return sheet.image


def _site_text(site: Site) -> str:
    if site.state in ("unreadable", "not-tested"):
        return f"{site.allergen}\n{'NOT READ' if site.state == 'unreadable' else 'not tested'}"
    return f"{site.allergen}\n{site.longest_mm} mm\n{site.result}" + (", review" if site.review else "")


class Sheet:
    def __init__(self, photo: Photo, px_per_mm: float) -> None:
        enlarge = max(1, -(-_SMALLEST_PX // max(photo.rgb.shape)))
        self.image = Image.fromarray(photo.rgb)
        self.image = self.image.resize(
            (self.image.width * enlarge, self.image.height * enlarge), Image.Resampling.BICUBIC
        )
        self.zoom = enlarge / photo.reduction
        self.mm = px_per_mm * self.zoom
        self.text_px = int(np.clip(2.4 * self.mm, 12, max(self.image.size) / 45))
        self.draw = ImageDraw.Draw(self.image, "RGBA")
        self.taken: list[Array] = []

    def _at(self, points_px: Sequence[Point]) -> Array:
        at: Array = (np.array(points_px) + 0.5) * self.zoom - 0.5
        return at

    def line(self, points_px: Sequence[Point], colour: tuple[int, int, int], thin: bool = False) -> None:
        if points_px:
            width = 1 if thin else max(2, self.text_px // 9)
            self.draw.line(
                self._at(points_px).ravel().round().tolist(), (*colour, 170 if thin else 255), width, "curve"
            )

    def cross(self, at_px: Point) -> None:
        (x, y), arm = at_px, _SITE_MM * self.mm / self.zoom
        for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            self.line([(x + dx * arm, y + dy * arm), (x + 2 * dx * arm, y + 2 * dy * arm)], _GUIDE)

    def label(
        self, text: str, round_px: Sequence[Point], outward: Point, colour: tuple[int, int, int]
    ) -> None:
        """Beside the points and joined to them, in the direction `outward` if no other label is there."""
        text, font, pad = printable(text), image_font(self.text_px), self.text_px * 0.3
        points = self._at(round_px)
        centre = (points.min(axis=0) + points.max(axis=0)) / 2
        half = np.array(self.draw.multiline_textbbox((0, 0), text, font)[2:]) / 2 + pad
        first = np.arctan2(outward[1], outward[0])
        boxes = []
        for turns in ((0,), (0.7, -0.7), (np.pi,)):
            for gap_mm, turn in product((4, 8, 14, 22), turns):
                way = np.array([np.cos(first + turn), np.sin(first + turn)])
                reach = (
                    ((points - centre) @ way).max() + gap_mm * self.mm + (half / (np.abs(way) + 1e-9)).min()
                )
                middle = np.clip(centre + way * reach, half, np.array(self.image.size) - half)
                boxes.append(np.array([middle - half, middle + half]))
        self.taken.append(np.array([points.min(axis=0), points.max(axis=0)]))
        box = next(
            (b for b in boxes if not any((b[0] < t[1]).all() and (t[0] < b[1]).all() for t in self.taken)),
            boxes[0],
        )
        self.taken.append(box)
        foot = np.clip(centre, *box)
        tip = points[distances(points, foot).argmin()]
        self.draw.line([*foot, *tip], (255, 255, 255, 200), 2)
        self.draw.rounded_rectangle(box.ravel().tolist(), pad, (*colour, 225))
        self.draw.multiline_text((box[0] + [pad, pad * 0.6]).tolist(), text, "white", font)

    def footer(self, text: str) -> None:
        width, height = self.image.size
        size_px = max(8, int(min(self.text_px, 18 * (width - 16) / image_font(18).getlength(text))))
        self.draw.rectangle((0, height - 1.8 * size_px, width, height), (0, 0, 0, 190))
        self.draw.text((8, height - 0.9 * size_px), text, "white", image_font(size_px), "lm")
