"""An observation's size as shown, and how far it could be off."""

from dataclasses import dataclass

from edge.prick.rules import Diameters
from edge.prick.site import Observation, ruler_interval_mm, shown

NO_WHEAL = Diameters(0.0, 0.0)


@dataclass(frozen=True)
class Estimate:
    best: Diameters
    low: Diameters
    high: Diameters
    perpendicular_mm: float | None
    area_mm2: float | None


def estimate(observation: Observation) -> Estimate | None:
    """`None` where nothing was read."""
    if observation.state == "flat":
        return Estimate(NO_WHEAL, NO_WHEAL, NO_WHEAL, 0.0, 0.0)
    if size := observation.size:
        longest = (size.longest_mm, *size.longest_interval_mm)
        mean = (size.mean_mm, *size.mean_interval_mm)
        best, low, high = map(Diameters, map(shown, longest), map(shown, mean))
        return Estimate(best, low, high, shown(size.perpendicular_mm), shown(size.area_mm2))
    if (only_mm := observation.longest_only_mm) is not None:
        best, low, high = (Diameters(shown(mm), None) for mm in (only_mm, *ruler_interval_mm(only_mm)))
        return Estimate(best, low, high, None, None)
    return None
