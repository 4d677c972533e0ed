"""This product's own readings as labels, once a person has corrected or signed them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edge.arrays import Array
from edge.errors import Notice
from edge.imaging.skin import Setup
from edge.imaging.surface import Surface
from train.clinic.geometry import circle, on_skin_mm, surface_at
from train.clinic.index import Ruler
from train.clinic.label import Label, bad_label
from train.clinic.polygons import shared_parts

UNLABELLED_MM = 15.0
# The reader looks further than these, so skin within them was certainly read and shown.
_ROUND_SITE_MM, _ROUND_WHEAL_MM, _BESIDE_STRIP_MM = 12.0, 3.0, 20.0
_ANCHORED = Notice(
    "label-from-reading",
    "The outlines began as a model's own, so figures against them flatter that model.",
)
_PEN = Notice(
    "label-from-pen",
    "The wheals are ringed in pen, which a network can find without seeing the wheal. Add photos with no "
    "rings.",
)


def reading_label(reading: dict[str, Any], photo: Path) -> Label:
    if not (reading.get("signed") is True or reading.get("corrections")):
        raise bad_label(
            "is a reading that nobody corrected or signed, so it is the model's own output. Review and "
            "sign it"
        )
    index = _photo_index(reading["photos"], photo)
    scales, (width, height) = (reading["photos"][index][key] for key in ("scales", "size_px"))
    surfaces = tuple(
        Surface(np.reshape(scale["projection"], (3, 4)), scale["curvature_per_mm"]) for scale in scales
    )
    wheals = [np.array(wheal["outline_px"], float) for wheal in reading["wheals"] if wheal["photo"] == index]
    sites = [
        site
        for site in reading["sites"]
        if site["photo"] == index and site["at_px"] and site["state"] != "not-tested"
    ]
    unlabelled = [np.array(point, float) for point in reading.get("unlabelled_px", [])]

    def is_unlabelled(site: dict[str, Any]) -> bool:
        return any(np.linalg.norm(point - site["at_px"]) < 2 for point in unlabelled)

    typed = [s for s in sites if s["state"] == "measured" and (s["wheal"] is None or is_unlabelled(s))]
    unlabelled += [np.array(site["at_px"]) for site in sites if site["state"] == "unreadable"]
    unknown = [
        *((point, UNLABELLED_MM) for point in unlabelled),
        *((np.array(site["at_px"]), max(UNLABELLED_MM, 0.75 * site["longest_mm"])) for site in typed),
    ]
    return Label(
        "reading",
        (width, height),
        tuple(wheals),
        sites_px=tuple(np.array(site["at_px"]) for site in sites if site["state"] == "flat"),
        unknown_px=tuple(_around(surfaces, point[None], radius_mm) for point, radius_mm in unknown),
        read_px=_skin_read(surfaces, scales, [np.array(site["at_px"]) for site in sites], wheals, reading),
        surfaces=surfaces,
        paper_px=np.array(scales[0]["paper_px"], float) if scales[0]["paper_px"] else None,
        setup=_setup(scales[0], surfaces[0]),
        rulers=tuple(Ruler(s["longest_mm"], s["perpendicular_mm"], tuple(s["at_px"])) for s in typed),
        notices=(_PEN if reading.get("method") == "pen" else _ANCHORED,),
    )


def _photo_index(photos: Sequence[dict[str, Any]], photo: Path) -> int:
    named = [index for index, read in enumerate(photos) if shared_parts(read["file"], photo)]
    if len(photos) > 1 and len(named) != 1:
        raise bad_label(
            f"is a reading of {len(photos)} photos, and doesn't say which is {photo.name}. Export it again"
        )
    return named[0] if named else 0


def _around(surfaces: Sequence[Surface], points_px: Array, margin_mm: float) -> Array:
    """The outline, in the photo, of the skin within a margin of the points."""
    ring_mm = on_skin_mm(surfaces, points_px)[:, None] + circle(np.zeros(2), margin_mm, 32)
    ring_px = surface_at(surfaces, points_px.mean(axis=0)).to_px(ring_mm.reshape(-1, 2))
    return cv2.convexHull(ring_px.astype(np.float32)).reshape(-1, 2).astype(float)


def _skin_read(
    surfaces: Sequence[Surface],
    scales: Sequence[dict[str, Any]],
    sites_px: Sequence[Array],
    wheals_px: Sequence[Array],
    reading: dict[str, Any],
) -> tuple[Array, ...] | None:
    """With a panel or a strip, only the skin near the sites is read."""
    strips_px = [np.array(scale["paper_px"]) for scale in scales if scale["source"] == "strip"]
    if not reading["sites"] and not strips_px:
        return None
    return (
        *(_around(surfaces, site[None], _ROUND_SITE_MM) for site in sites_px),
        *(_around(surfaces, wheal, _ROUND_WHEAL_MM) for wheal in wheals_px),
        *(
            _around(surfaces, _shortened(strip), _BESIDE_STRIP_MM)
            for strip in strips_px
            if not reading["sites"]
        ),
    )


def _shortened(strip_px: Array) -> Array:
    """The middle of a strip, so that a margin round it ends where the strip does."""
    middle: Array = strip_px.mean(axis=0) + 0.65 * (strip_px - strip_px.mean(axis=0))
    return middle


def _setup(scale: dict[str, Any], surface: Surface) -> Setup:
    """What the user said when the photo was first read, so that a model is tried on the same terms."""
    if scale["source"] == "given":
        return Setup(mm_per_px=1 / surface.px_per_mm(np.zeros(2))[0])
    # An assumed arm came from the patient's age, which a reading leaves out.
    if scale["curve"] in ("given", "assumed"):
        return Setup(arm_mm=scale["arm_mm"])
    return Setup(body_site="back" if scale["curve"] == "flat" else "forearm" if scale["arm_mm"] else None)
