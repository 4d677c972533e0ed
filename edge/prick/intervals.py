"""How far a wheal's true size may be from the measured one."""

from dataclasses import replace

import numpy as np

from edge.arrays import Array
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
    best = np.array([measures.longest_mm, measures.mean_mm])
    away_mm = np.linalg.norm(skin.landmarks_mm - measures.centre_mm, axis=1).min() if skin.sighting else 0.0
    scale_error = (
        _SCALE_ERROR + _SCALE_ERROR_PER_MM * away_mm + (skin.pose.misfit_mm / 10 if skin.pose else 0)
    )
    spread = np.hypot(edge_doubt_mm, scale_error * best)
    others = np.array([best, *_under_other_curves(outline_mm, measures, skin)])
    low = (best - np.hypot(spread, best - others.min(axis=0))).clip(0).tolist()
    high = (best + np.hypot(spread, others.max(axis=0) - best)).tolist()
    return Size(
        measures.longest_mm,
        measures.perpendicular_mm,
        measures.area_mm2,
        (low[0], high[0]),
        (low[1], high[1]),
    )


def _under_other_curves(outline_mm: Array, measures: Measures, skin: Skin) -> list[Array]:
    """The longest and mean diameters if the skin were curved otherwise than was taken."""
    surface, few_mm = skin.surface, outline_mm[:: max(1, len(outline_mm) // 32)]
    if skin.curve == "flat":
        return []
    if skin.curve == "unknown":
        # At worst this is a thin arm, with the tag on its crest and the wheal straight across from it.
        turn = np.arcsin(min(np.linalg.norm(measures.centre_mm) / _THIN_ARM_MM, np.sin(_MOST_TURN)))
        stretch = 1 / np.cos(turn)
        longest_mm = measures.longest_mm * stretch
        return [np.array([longest_mm, (longest_mm + measures.perpendicular_mm) / 2])]
    sizes = []
    for factor in _CURVATURES[skin.curve]:
        moved_mm = replace(surface, curvature_per_mm=surface.curvature_per_mm * factor).to_mm(
            surface.to_px(few_mm)
        )
        if np.isfinite(moved_mm).all():
            other = measure(moved_mm)
            sizes.append(np.array([other.longest_mm, other.mean_mm]))
        else:
            sizes.append(np.array([measures.longest_mm, measures.mean_mm]) / np.cos(_MOST_TURN))
    return sizes
