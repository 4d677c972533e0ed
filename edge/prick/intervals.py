"""How far a wheal's true size may be from the measured one."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edge.arrays import Array, distances
from edge.imaging.skin import Skin
from edge.prick.measure import Measures, measure
from edge.prick.site import Size

# The factors by which the arm's curvature may differ from the one used.
_CURVATURES = {"given": (0.93, 1.07), "edges": (0.88, 1.12), "assumed": (0.0, 1.35)}
_SCALE_ERROR = 0.015
_SCALE_ERROR_PER_MM = 0.0003  # away from the nearest marker or tag
_THIN_ARM_MM = 22.0
_MOST_TURN = np.radians(55)


def size_of(outline_mm: Array, measures: Measures, edge_doubt_mm: float, skin: Skin) -> Size:
    """`edge_doubt_mm` is what the outline's own uncertainty adds to a diameter."""
    away_mm = distances(skin.landmarks_mm, measures.centre_mm).min() if skin.sighting else 0.0
    scale_error = (
        _SCALE_ERROR + _SCALE_ERROR_PER_MM * away_mm + (skin.pose.misfit_mm / 10 if skin.pose else 0)
    )

    def interval(sizes_mm: Sequence[float]) -> tuple[float, float]:
        best = sizes_mm[0]
        less, more = (
            math.hypot(edge_doubt_mm, scale_error * best, other - best)
            for other in (min(sizes_mm), max(sizes_mm))
        )
        return max(best - less, 0.0), best + more

    best = (measures.longest_mm, measures.mean_mm)
    longest, mean = map(interval, zip(best, *_under_other_curves(outline_mm, measures, skin), strict=True))
    return Size(measures.longest_mm, measures.perpendicular_mm, measures.area_mm2, longest, mean)


def _under_other_curves(outline_mm: Array, measures: Measures, skin: Skin) -> list[tuple[float, float]]:
    """The longest and mean diameters if the skin were curved otherwise than was taken."""
    surface, few_mm = skin.surface, outline_mm[:: max(1, len(outline_mm) // 32)]
    if skin.curve == "flat":
        return []
    if skin.curve == "unknown":
        # At worst this is a thin arm, with the tag on its crest and the wheal straight across from it.
        turn = np.arcsin(min(np.linalg.norm(measures.centre_mm) / _THIN_ARM_MM, np.sin(_MOST_TURN)))
        stretch = 1 / np.cos(turn)
        longest_mm = measures.longest_mm * stretch
        return [(longest_mm, (longest_mm + measures.perpendicular_mm) / 2)]
    sizes, few_px = [], surface.to_px(few_mm)
    for factor in _CURVATURES[skin.curve]:
        moved_mm = replace(surface, curvature_per_mm=surface.curvature_per_mm * factor).to_mm(few_px)
        if np.isfinite(moved_mm).all():
            other = measure(moved_mm)
            sizes.append((other.longest_mm, other.mean_mm))
        else:
            sizes.append((measures.longest_mm / np.cos(_MOST_TURN), measures.mean_mm / np.cos(_MOST_TURN)))
    return sizes
