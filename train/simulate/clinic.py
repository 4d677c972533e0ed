"""Random scenes as a clinic would photograph them."""

from dataclasses import replace

import numpy as np

from edge.imaging.paper import Strip, Tag
from train.simulate.camera import BLUE, GREEN, Laid, Shot
from train.simulate.fields import Rng, chance
from train.simulate.scene import Prick, Scene, strip_sites_mm

MOST_TILT = 30.0
_CHILD_BELOW_MM = 28.0


def draw_shot(rng: Rng, radius_mm: float | None, field_mm: float, size_px: tuple[int, int]) -> Shot:
    """Any roll and tilt, from far enough that a length of `field_mm` is in the photo."""
    focal_35mm, roll = int(rng.integers(24, 32)), rng.uniform(0, 360)
    room_35mm = min(
        34.6 / (abs(np.cos(np.radians(roll))) + 0.25), 26 / (abs(np.sin(np.radians(roll))) + 0.25)
    )
    return Shot(
        size_px=size_px,
        distance_mm=focal_35mm * field_mm / room_35mm * rng.uniform(1.0, 1.15),
        focal_35mm=focal_35mm,
        tilt=rng.uniform(0, MOST_TILT),
        tilt_towards=rng.uniform(0, 360),
        roll=roll,
        aim_mm=(rng.normal(0, 3), rng.normal(0, 3)),
        radius_mm=radius_mm,
        records_focal=chance(rng, 0.8),
    )


def draw_size_mm(rng: Rng, blank: float = 0.4) -> float:
    return 0.0 if chance(rng, blank) else float(np.clip(rng.lognormal(np.log(5.5), 0.42), 2, 13))


def strip_scene(
    rng: Rng, radius_mm: float | None, size_px: tuple[int, int] = (2000, 1500), off_mm: float = 1.0
) -> Scene:
    """Ten pricks beside the strip, each typically `off_mm` from its site in each direction."""
    strip = Strip(1, child=radius_mm is not None and radius_mm < _CHILD_BELOW_MM)
    laid = Laid(strip, (0, rng.normal(0, 1.5)), rng.normal(0, 1), rng.uniform(0.5, 1))
    offsets_mm = rng.normal(0, off_mm, (10, 2)).clip(-2.5 * off_mm, 2.5 * off_mm)
    pricks = [Prick((u, v), draw_size_mm(rng)) for u, v in (strip_sites_mm(laid) + offsets_mm).tolist()]
    return Scene(pricks, [laid], draw_shot(rng, radius_mm, 6.2 * strip.pitch_mm, size_px))


def tag_scene(rng: Rng, radius_mm: float | None, size_px: tuple[int, int] = (2000, 1500)) -> Scene:
    """A plain or coded tag, turned any way, between two blocks of four pricks."""
    across_mm = min(15.0, 0.55 * (radius_mm or np.inf))
    pricks = [
        Prick((u + rng.normal(), v + rng.normal() / 2), draw_size_mm(rng, 0.1))
        for v in (across_mm, -across_mm)
        for u in (-58, -33, 33, 58)
    ]
    laid = Laid(
        Tag(coded=chance(rng, 0.4)),
        (rng.normal(0, 1), rng.normal(0, 1.5)),
        rng.uniform(0, 360),
        float(rng.choice([0, 0.6, 1, 1])),
    )
    laid = replace(laid, plain_rgb=GREEN if chance(rng, 0.5) else BLUE)
    return Scene(pricks, [laid], draw_shot(rng, radius_mm, 145, size_px))
