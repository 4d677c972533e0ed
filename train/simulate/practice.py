"""Render the photo that `skinread demo` reads: python -m train.simulate.practice"""

import numpy as np

from edge.imaging.paper import Strip
from edge.practice import PHOTO
from train.simulate.camera import Laid, Picture, Shot
from train.simulate.light import Light
from train.simulate.scene import Prick, Scene, render_scene, strip_sites_mm
from train.simulate.skin import Materials

SIZES_MM = (6.4, 0, 5.2, 10.5, 0, 7.6, 0, 0, 0, 0)


def practice_picture(seed: int = 10) -> Picture:
    rng, laid = np.random.default_rng(seed), Laid(Strip(1))
    sites_mm = (strip_sites_mm(laid) + rng.normal(0, 0.8, (10, 2))).tolist()
    scene = Scene(
        pricks=[Prick((u, v), size_mm) for (u, v), size_mm in zip(sites_mm, SIZES_MM, strict=True)],
        papers=[laid],
        shot=Shot((2000, 1300), distance_mm=142, tilt=7, tilt_towards=20, roll=-3, radius_mm=35),
        skin_group="light",
        harshness=0.1,
        light=Light(np.array([-0.66, -0.15, 0.74]), 0.5, np.ones(3), 0.35, 0.03, 25),
        px_per_mm=10,
    )
    return render_scene(rng, Materials.load(), scene).picture


if __name__ == "__main__":
    practice_picture().save(PHOTO)
