"""Simulated photos of the sizes that phones take."""

from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edge.imaging.paper import COLUMNS, ROWS, Strip, Tag
from edge.panels import Panel, PanelSite
from train.simulate.camera import Laid, Picture, Shot
from train.simulate.clinic import draw_size_mm
from train.simulate.fields import Rng
from train.simulate.scene import Prick, Scene, render_scene, strip_sites_mm
from train.simulate.sensor import Sensor
from train.simulate.skin import Materials

MAIN = "12 MP arm, strip"
MP12, MP48 = (4032, 3024), (8064, 6048)
_DRAFT_PX = (2016, 1512)
_GRAIN = 6
PHONE = Sensor(gain=1.2, noise=0.006, noise_grain_px=0.6, sharpening=0.4, jpeg_quality=95)


@dataclass(frozen=True)
class Case:
    scene: Scene
    panel: Panel | None
    options: dict[str, Any] = field(default_factory=dict)
    limit: float | None = None  # the target, as a multiple of `cv2.imread`

    def arguments(self, panel_file: Path) -> list[object]:
        """The same for the command line."""
        words: list[object] = []
        for name, value in self.options.items():
            words.append(f"--{name.replace('_', '-')}")
            if name == "corners":
                words += [f"{x},{y}" for x, y in value[0]]
            elif value is not True:
                words.append(value)
        if not self.panel:
            return words
        rows = (f"{site.allergen},{site.row},{site.column},{site.strip}\n" for site in self.panel.sites)
        panel_file.write_text("allergen,row,column,strip\n" + "".join(rows), encoding="utf-8")
        return [*words, "--panel", panel_file]


def _strips(papers: list[Laid], shot: Shot, ink: str | None = None, **options: Any) -> Case:
    rng = np.random.default_rng(0)
    sites_mm = [at for laid in papers for at in strip_sites_mm(laid)]
    sites = [
        PanelSite(name, i % ROWS + 1, i // ROWS % COLUMNS + 1, i // (ROWS * COLUMNS) + 1)
        for i, name in enumerate(_names(len(sites_mm)))
    ]
    pricks = [Prick(at, draw_size_mm(rng)) for at in sites_mm]
    return Case(
        Scene(pricks, papers, shot, ink=ink), Panel("benchmark", tuple(sites), names_strips=True), options
    )


def _grid(rows: int, columns: int, pitch_mm: float, tag: Laid, shot: Shot, **options: Any) -> Case:
    """Sites with no strip, placed by their corners."""
    rng, places = np.random.default_rng(0), list(product(range(rows), range(columns)))
    sites_mm = pitch_mm * (np.array(places) - np.mean(places, axis=0))
    corners_px = shot.surface.to_px(sites_mm[[0, columns - 1, -1, -columns]]).round().tolist()
    sites = (PanelSite(name, r + 1, c + 1) for name, (r, c) in zip(_names(len(places)), places, strict=True))
    scene = Scene([Prick((u, v), draw_size_mm(rng)) for u, v in sites_mm], [tag], shot)
    return Case(scene, Panel("benchmark", tuple(sites)), options | {"corners": [corners_px]})


def _names(count: int) -> list[str]:
    return ["histamine", *(f"allergen {number}" for number in range(2, count)), "saline"]


def cases() -> dict[str, Case]:
    arm = Shot(MP12, distance_mm=190, tilt=12, tilt_towards=30, roll=15, radius_mm=36)
    wide = Shot(MP12, distance_mm=310, tilt=5)
    on_arm = _strips([Laid(Strip(1))], arm)
    back = [Laid(Strip(n + 1), (165.0 * (n // 4 - 0.5), 56.0 * (n % 4 - 1.5))) for n in range(8)]
    beside_tag = [Prick((u, v), 7) for u in (-60, -35, 35, 60) for v in (-14, 14)]
    return {
        MAIN: replace(on_arm, limit=1.5),
        "12 MP arm, corners": replace(
            _grid(5, 2, 30, Laid(Tag(coded=False), (-92, 0)), replace(arm, distance_mm=230)), limit=1.5
        ),
        "12 MP arm, plain tag": Case(Scene(beside_tag, [Laid(Tag(coded=False), angle=20)], arm), None),
        "12 MP back, plain tag": Case(
            Scene(beside_tag, [Laid(Tag(coded=False))], replace(arm, radius_mm=None)), None
        ),
        "12 MP arm, pen": _strips([Laid(Strip(1))], arm, "blue", pen=True),
        "12 MP back, 80 sites": replace(_strips(back, wide, body_site="back"), limit=3),
        "12 MP back, 80 by corners": replace(
            _grid(10, 8, 25, Laid(Tag(coded=True), (-145, 0)), wide, body_site="back"), limit=3
        ),
        "48 MP arm, strip": replace(_strips([Laid(Strip(1))], replace(arm, size_px=MP48)), limit=3),
    }


def take(case: Case, seed: int, path: Path) -> Path:
    rng, shot = np.random.default_rng(seed), case.scene.shot
    scene = replace(case.scene, shot=draft_of(shot), sensor=PHONE, skin_group="intermediate")
    return enlarged(rng, render_scene(rng, Materials.load(), scene).picture, shot).save(path)


def draft_of(shot: Shot) -> Shot:
    """Rendering at a phone's size would take more memory than a small device has."""
    return replace(shot, size_px=_DRAFT_PX)


def enlarged(rng: Rng, draft: Picture, shot: Shot) -> Picture:
    """With the grain that makes 12 MP a file of about 3 MB, as a phone's is."""
    rgb = cv2.resize(draft.rgb, shot.size_px, interpolation=cv2.INTER_CUBIC)
    for rows in np.array_split(rgb, 24):
        grain = cv2.cvtColor(rng.integers(0, _GRAIN + 1, rows.shape[:2], np.uint8), cv2.COLOR_GRAY2RGB)
        cv2.addWeighted(rows, 1, grain, 1, -_GRAIN / 2, rows)
    return replace(draft, rgb=rgb, shot=shot)
