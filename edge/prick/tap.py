"""Outlining a wheal that the reader missed, once a person has pointed at it."""

import cv2
import numpy as np

from edge.arrays import Array, Point
from edge.errors import SkinreadError
from edge.imaging.photo import Photo
from edge.imaging.unwrap import unwrap
from edge.prick.corrections import Correction
from edge.prick.drawn import nearest_site, on_skin_mm, skin_at
from edge.prick.outlines import find_regions
from edge.prick.reader import PrickReader
from edge.prick.reading import Reading
from edge.prick.segment import logit, segment

_REACH_MM = 32.0
_FINGER_MM = 2.5
_LEAST = logit(0.02)


def outline_tapped(
    reader: PrickReader, image: Photo, reading: Reading, photo: int, at_px: Point, site: int | None = None
) -> Correction:
    """The network's outline at a lower threshold, for `site` or the nearest. It is flagged until accepted."""
    site = nearest_site(reading, photo, [at_px]) if site is None else site
    if site is None:
        raise SkinreadError("bad-correction", "No site is placed in this photo. Choose the site first.")
    skin, spec = skin_at(reading, photo, at_px), reader.method.spec
    (at_mm,) = on_skin_mm(reading, photo, skin, np.array([at_px]))
    flat = unwrap(image, skin.surface, np.array([at_mm - _REACH_MM, at_mm + _REACH_MM]), spec.px_per_mm)
    evidence = segment(flat, reader.method.network.run, spec)
    peak = float(evidence.grid.disc(evidence.wheal, at_mm, _FINGER_MM).max())

    def depth_mm(outline_mm: Array) -> float:
        return cv2.pointPolygonTest(outline_mm.astype(np.float32), at_mm.tolist(), True)

    # A faint wheal's edge is taken where its probability has fallen to half of its peak.
    level = logit(0.5 / (1 + np.exp(-max(peak, _LEAST))))
    outlines_mm = [region.outline_mm for region in find_regions(evidence.wheal - level, evidence.grid)]
    best_mm = max(outlines_mm, key=depth_mm, default=None)
    if (
        peak < _LEAST
        or best_mm is None
        or depth_mm(best_mm) < -_FINGER_MM
        or np.ptp(best_mm, axis=0).max() > _REACH_MM
    ):
        raise SkinreadError(
            "no-edge", "No edge can be seen there. Draw round the wheal, or type a ruler value."
        )
    outline_px = skin.surface.to_px(best_mm).round(2).tolist()
    return Correction("tap", (site,), photo, tuple((x, y) for x, y in outline_px))
