"""Simulated photos of the sizes that phones take."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from edge.imaging.paper import COLUMNS, ROWS, Strip, Tag
from edge.panels import Panel, PanelSite
from train.simulate.camera import Laid, Shot
from train.simulate.clinic import draw_size_mm
from train.simulate.scene import Prick, Scene, render_scene, strip_sites_mm
from train.simulate.sensor import Sensor
from train.simulate.skin import Materials

MP12, MP48 = (4032, 3024), (8064, 6048)
# Grain and quality that give a 12 MP file of about 3 MB, as a phone's are.
PHONE = Sensor(gain=1.2, noise=0.01, noise_grain_px=0.6, sharpening=0.4, jpeg_quality=95)


@dataclass(frozen=True)
class Case:
    scene: Scene
    panel: Panel | None
    options: dict[str, Any] = field(default_factory=dict)


def _strips(papers: list[Laid], shot: Shot, ink: str | None = None, **options: Any) -> Case:
    rng = np.random.default_rng(0)
    sites_mm = [at for laid in papers for at in strip_sites_mm(laid)]
    names = ["histamine", *(f"allergen {number}" for number in range(2, len(sites_mm))), "saline"]
    sites = [
        PanelSite(name, i % ROWS + 1, i // ROWS % COLUMNS + 1, i // (ROWS * COLUMNS) + 1)
        for i, name in enumerate(names)
    ]
    pricks = [Prick(at, draw_size_mm(rng)) for at in sites_mm]
    return Case(
        Scene(pricks, papers, shot, ink=ink), Panel("benchmark", tuple(sites), names_strips=True), options
    )


def cases() -> dict[str, Case]:
    arm = Shot(MP12, distance_mm=190, tilt=12, tilt_towards=30, roll=15, radius_mm=36)
    on_arm = _strips([Laid(Strip(1))], arm)
    back = [Laid(Strip(n + 1), (165.0 * (n // 4 - 0.5), 56.0 * (n % 4 - 1.5))) for n in range(8)]
    beside_tag = [Prick((u, v), 7) for u in (-60, -35, 35, 60) for v in (-14, 14)]
    return {
        "12 MP arm, strip": on_arm,
        "12 MP arm, plain tag": Case(Scene(beside_tag, [Laid(Tag(coded=False), angle=20)], arm), None),
        "12 MP back, plain tag": Case(
            Scene(beside_tag, [Laid(Tag(coded=False))], replace(arm, radius_mm=None)), None
        ),
        "12 MP arm, pen": _strips([Laid(Strip(1))], arm, "blue", pen=True),
        "12 MP back, 80 sites": _strips(back, Shot(MP12, distance_mm=310, tilt=5), body_site="back"),
        "48 MP arm, strip": _strips([Laid(Strip(1))], replace(arm, size_px=MP48)),
    }


def take(case: Case, seed: int, path: Path) -> Path:
    scene = replace(case.scene, sensor=PHONE, skin_group="intermediate")
    return render_scene(np.random.default_rng(seed), Materials.load(), scene).picture.save(path)
