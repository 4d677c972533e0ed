"""A piece of skin, unwrapped, with the maps that its wheals and sites are judged by."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from edge.arrays import Array
from edge.imaging.photo import Photo
from edge.imaging.skin import Skin
from edge.imaging.unwrap import unwrap
from edge.imaging.visibility import Visibility
from edge.inference.runtimes import Run
from edge.prick import flare
from edge.prick.segment import Evidence, NetworkSpec, segment
from edge.timing import stage


@dataclass(frozen=True)
class Method:
    run: Run
    spec: NetworkSpec
    pen: bool = False


class Window:
    def __init__(self, photo: Photo, skin: Skin, extent_mm: Array, method: Method) -> None:
        self.skin, self.extent_mm, self.method = skin, extent_mm, method
        with stage("unwrap"):
            self.view = Visibility(photo, skin, unwrap(photo, skin.surface, extent_mm, method.spec.px_per_mm))
        with stage("network"):
            self.evidence: Evidence = segment(self.view.flat, method.run, method.spec)
        self.redness = flare.Redness(self.view)

    @cached_property
    def covered(self) -> Array:
        """What the network takes for fingers and the like, on the view's grid."""
        return cv2.resize(self.evidence.cover, self.view.seen.shape[::-1], interpolation=cv2.INTER_AREA) > 0

    @cached_property
    def hidden(self) -> Array:
        hidden: Array = self.covered | self.view.paper | ~self.view.seen
        return hidden

    def strongest(self, centre_mm: Array, radius_mm: float) -> float:
        return float(self.evidence.grid.disc(self.evidence.wheal, centre_mm, radius_mm).max(initial=-np.inf))
