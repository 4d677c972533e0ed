"""Render the practice patch test's photos: python -m train.simulate.practice_patch"""

import json

import numpy as np

from edge.practice.patch import CORNERS, PHOTOS, practice_panel
from train.simulate import patch_scene
from train.simulate.camera import Shot
from train.simulate.patch import Course
from train.simulate.skin import Materials

REACTIONS = {
    1: Course("allergic", 1.5, 110, 1),
    4: Course("irritant", 0.5, 36, 4),
    6: Course("allergic", 2.8, 110, 2),
}
SHOTS = (
    Shot((1000, 1250), 150, tilt=4, tilt_towards=30, roll=2, aim_mm=(0, -18)),
    Shot((1000, 1250), 154, tilt=6, tilt_towards=200, roll=-3, aim_mm=(3, -16)),
)


def main(seed: int = 3) -> None:
    rng, materials, panel = np.random.default_rng(seed), Materials.load(), practice_panel()
    courses = [REACTIONS.get(index, Course("negative", seed=index)) for index in range(len(panel.sites))]
    tone = materials.tones.draw(rng, "light")
    back = patch_scene.tested_back(rng, materials, tone, panel, courses, (220, 280))
    for (hours, path), shot in zip(PHOTOS.items(), SHOTS, strict=True):
        patch_scene.photograph_back(rng, back, hours, shot).save(path)
    corners_px = np.round(patch_scene.corners_px(panel, SHOTS[0])[0], 1)
    CORNERS.write_text(json.dumps(corners_px.tolist()) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
