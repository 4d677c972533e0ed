"""One simulated photo, read and compared with its truth."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from edge.arrays import Array
from edge.panels import Panel
from edge.prick.measure import Measures, measure
from edge.prick.reader import PrickReader
from edge.prick.reading import Reading, Wheal
from edge.prick.site import Site
from train.simulate.fields import Rng, chance
from train.simulate.scene import Rendered, Scene, render_scene
from train.simulate.skin import Materials
from train.simulate.tones import SKIN_GROUPS
from train.wheal.matching import match

_FROM_SCORING = {"control-doubtful", "control-failed", "controls-invalid", "rules-disagree", "near-threshold"}


@dataclass(frozen=True)
class Bench:
    reader: PrickReader
    materials: Materials

    def render(self, rng: Rng, scene: Scene) -> Rendered:
        return render_scene(rng, self.materials, scene)

    def read(self, rendered: Rendered, panel: Panel | None = None, **options: Any) -> Reading:
        with tempfile.TemporaryDirectory() as folder:
            return self.reader.read(rendered.picture.save(Path(folder, "scene.jpg")), panel, **options)


@dataclass(frozen=True)
class Planted:
    """A true wheal, and the reading's wheal that overlaps it best, if any does well."""

    prick: int
    truth: Measures
    view_degrees: float  # 0 where the camera is square to the skin
    wheal: Wheal | None


def planted(rendered: Rendered, reading: Reading) -> list[Planted]:
    """Those that lie wholly in the photo."""
    shot = rendered.picture.shot
    outlines_px: dict[int, Array] = {
        index: outline_px
        for index, outline_mm in enumerate(rendered.outlines_mm)
        if outline_mm is not None
        and ((outline_px := shot.surface.to_px(outline_mm)) > 10).all()
        and (outline_px < np.array(shot.size_px) - 10).all()
    }
    matches = match(list(outlines_px.values()), [np.array(wheal.outline_px) for wheal in reading.wheals])
    found = []
    for index, best in zip(outlines_px, matches, strict=True):
        truth = measure(np.asarray(rendered.outlines_mm[index]))
        degrees = float(np.degrees(np.arccos(shot.surface.facing(*truth.centre_mm[:, None])[0])))
        found.append(
            Planted(
                index,
                truth,
                degrees,
                reading.wheals[best.predicted] if best.found and best.predicted is not None else None,
            )
        )
    return found


def is_flagged(site: Site) -> bool:
    """By what the photo shows there. Flags from the controls or the rule would hide a silent error."""
    return bool(set(site.reasons) - _FROM_SCORING)


def draw_radius_mm(rng: Rng) -> float | None:
    """From a child's arm to a flat back."""
    return None if chance(rng, 0.2) else rng.uniform(20, 48)


def skin_group(index: int) -> str:
    return list(SKIN_GROUPS)[index % len(SKIN_GROUPS)]
