import json
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from edge.cli import main
from edge.imaging.paper import Strip
from edge.prick.reader import PrickReader
from train.simulate.camera import Laid, Shot
from train.simulate.light import Light
from train.simulate.scene import Prick, Rendered, Scene, render_scene, strip_sites_mm
from train.simulate.skin import Materials

SIDE_LIGHT = Light(np.array([0.7, 0.1, 0.7]), 0.45, np.ones(3), 0.3, 0.02, 20)


@dataclass(frozen=True)
class Taken:
    path: Path
    scene: Scene
    rendered: Rendered

    def px(self, *points_mm):
        return [tuple(point) for point in self.scene.shot.surface.to_px(np.array(points_mm, float)).tolist()]


@pytest.fixture(scope="session")
def reader():
    return PrickReader()


@pytest.fixture(scope="session")
def materials():
    return Materials.load()


@pytest.fixture(scope="session")
def shoot(materials, tmp_path_factory):
    """Photograph a scene of clear, light skin in good light."""
    folder, numbers = tmp_path_factory.mktemp("photos"), count()

    def shoot(pricks=(), papers=(), seed=1, ink=None, skin_group="light", gauze_mm=(), **shot):
        scene = Scene(
            pricks=pricks,
            papers=papers,
            shot=replace(Shot(size_px=(1600, 1200), distance_mm=165), **shot),
            skin_group=skin_group,
            ink=ink,
            gauze_mm=gauze_mm,
            clutter=0,
            harshness=0,
            light=SIDE_LIGHT,
            px_per_mm=8 if ink else 5,
        )
        rendered = render_scene(np.random.default_rng(seed), materials, scene)
        return Taken(rendered.picture.save(folder / f"{next(numbers)}.jpg"), scene, rendered)

    return shoot


@pytest.fixture(scope="session")
def shoot_strip(shoot):
    """Photograph an arm with a strip. `sizes_mm` and `hidden` are by site, counted from 1."""

    def shoot_strip(sizes_mm, number=1, child=False, hidden=None, moved_mm=None, extra=(), **options):
        laid = Laid(Strip(number, child), print_scale=options.pop("print_scale", 1.0))
        pricks = [
            Prick(
                tuple(np.add(at, (moved_mm or {}).get(site, 0))),
                sizes_mm.get(site, 0),
                (hidden or {}).get(site),
            )
            for site, at in enumerate(strip_sites_mm(laid), 1)
        ]
        return shoot([*pricks, *extra], [laid], **{"radius_mm": 24 if child else 36} | options)

    return shoot_strip


@dataclass(frozen=True)
class Ran:
    status: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def refused(self, words):
        return self.status == 2 and len(self.err.splitlines()) == 1 and words in self.err


@pytest.fixture
def skinread(capfd):
    def skinread(*args):
        capfd.readouterr()
        return Ran(main([str(arg) for arg in args]), *capfd.readouterr())

    return skinread
