"""With several strips in a photo, the same wheal is seen from each one near it. The nearest reports it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge.arrays import Array
from edge.imaging.skin import Skin


@dataclass(frozen=True)
class Territory:
    """One strip's share of a photo. Another strip's wheal within `reach_mm` of a site casts doubt on it."""

    skin: Skin
    skins: Sequence[Skin]
    sites_mm: Array
    reach_mm: float

    def are_anothers(self, points_mm: Array) -> Array:
        away_mm = self._from_each_strip_mm(points_mm)
        anothers: Array = away_mm.argmin(axis=0) != self._place
        return anothers

    def ignores(self, boxes_mm: Array) -> Array:
        """For each box, given as its lowest and highest corner, whether all of it is only another's."""
        low_mm, high_mm = boxes_mm[:, :1], boxes_mm[:, 1:]
        away_mm = self._from_each_strip_mm(boxes_mm.mean(axis=1))
        # Within the box, neither distance changes by more than half of its diagonal.
        anothers = away_mm[self._place] > away_mm.min(axis=0) + np.linalg.norm(high_mm - low_mm, axis=(1, 2))
        gaps_mm = np.linalg.norm(self.sites_mm.clip(low_mm, high_mm) - self.sites_mm, axis=-1)
        ignored: Array = anothers & (gaps_mm > self.reach_mm).all(axis=1)
        return ignored

    @property
    def _place(self) -> int:
        return [skin is self.skin for skin in self.skins].index(True)

    def _from_each_strip_mm(self, points_mm: Array) -> Array:
        if len(self.skins) == 1:
            return np.zeros((1, len(points_mm)))
        points_px = self.skin.surface.to_px(points_mm)
        on_each_mm = np.array([skin.surface.to_mm(points_px) for skin in self.skins])
        halves_mm = np.abs([skin.paper_outlines_mm[0] for skin in self.skins]).max(axis=1, keepdims=True)
        away_mm = np.linalg.norm((np.abs(on_each_mm) - halves_mm).clip(0), axis=-1)
        return np.where(np.isnan(away_mm), np.inf, away_mm)
