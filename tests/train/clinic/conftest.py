import json
from itertools import count

import cv2
import numpy as np
import pytest

from edge.imaging.paper import Tag
from train.clinic.folder import check_folder, load_folder
from train.clinic.geometry import circle
from train.simulate.camera import Laid
from train.simulate.scene import Prick


class Clinic:
    """A folder of blank 800×600 photos. Shapes are given as x, y and radius, in pixels."""

    def __init__(self, folder):
        self.folder, self._shades = folder, count()

    def photo(self, name, discs=(), size_px=(800, 600)):
        image = np.full((*size_px[::-1], 3), (140, 160, 200), np.uint8)
        image[0, 0] = next(self._shades)
        for x, y, radius in discs:
            cv2.circle(image, (x, y), radius, (255, 255, 255), -1)
        cv2.imwrite(str(self.folder / name), image)

    def json(self, name, document):
        (self.folder / name).write_text(json.dumps(document))

    def labelme(self, name, discs=(), more=(), size_px=(800, 600), **fields):
        shapes = [
            {"label": "wheal", "points": (circle(np.array([x, y]), radius) + 0.5).tolist()}
            for x, y, radius in discs
        ]
        self.json(
            name, {"shapes": [*shapes, *more], "imageWidth": size_px[0], "imageHeight": size_px[1], **fields}
        )

    def index(self, *lines):
        (self.folder / "index.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
        return self.folder

    def cases(self, *lines):
        return load_folder(self.index(*lines), need_outlines=False).cases

    def faults(self, *lines):
        return " ".join(map(str, check_folder(self.index(*lines), need_outlines=False).faults))

    def add(self, name, taken):
        """A simulated photo, with its true outlines."""
        (self.folder / f"{name}.jpg").write_bytes(taken.path.read_bytes())
        to_px = taken.scene.shot.surface.to_px
        shapes = [
            {"label": "wheal", "points": (to_px(outline) + 0.5).tolist()}
            for outline in taken.rendered.outlines_mm
            if outline is not None
        ]
        self.labelme(f"{name}.json", more=shapes, size_px=taken.scene.shot.size_px)


@pytest.fixture
def clinic(tmp_path):
    (tmp_path / "clinic").mkdir()
    return Clinic(tmp_path / "clinic")


@pytest.fixture(scope="session")
def tagged(shoot):
    """Wheals of 6 to 9 mm round a tag: square on to flat skin, and tilted on an arm."""
    pricks = [Prick(at, 6 + index) for index, at in enumerate([(-35, 14), (35, 14), (-35, -14), (35, -14)])]
    papers = [Laid(Tag(coded=True))]
    return [
        shoot(pricks, papers, seed=1, radius_mm=None, tilt=0),
        shoot(pricks, papers, seed=2, radius_mm=36, tilt=20),
    ]


@pytest.fixture(scope="session")
def on_strip(shoot_strip):
    return shoot_strip({1: 7, 3: 9, 8: 6})
