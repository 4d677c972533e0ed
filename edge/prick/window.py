"""A piece of skin, unwrapped, with the maps that its wheals and sites are judged by."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise, product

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

_WINDOW_MM = 400.0  # more skin than this is read in pieces, to bound memory
_CONTEXT_MM = 40.0


@dataclass(frozen=True)
class Method:
    run: Run
    spec: NetworkSpec
    pen: bool = False


class Window:
    """`core_mm` is its share of the skin to be read, `whole_mm`. It sees some way beyond."""

    def __init__(self, photo: Photo, skin: Skin, core_mm: Array, whole_mm: Array, method: Method) -> None:
        extent_mm = np.clip(core_mm + np.array([[-_CONTEXT_MM], [_CONTEXT_MM]]), *whole_mm)
        self.skin, self.extent_mm, self.method, self._core_mm = skin, extent_mm, method, core_mm.tolist()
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

    def owns(self, point_mm: Array) -> bool:
        return all(low <= at < high for at, low, high in zip(point_mm.tolist(), *self._core_mm, strict=True))

    def strongest(self, centre_mm: Array, radius_mm: float) -> float:
        return float(self.evidence.grid.disc(self.evidence.wheal, centre_mm, radius_mm).max(initial=-np.inf))


def plan_windows(photo: Photo, skin: Skin, extent_mm: Array, method: Method) -> list[Callable[[], Window]]:
    cuts = [
        np.linspace(low, high, max(0, int(np.ceil((high - low) / _WINDOW_MM))) + 1)
        for low, high in extent_mm.T
    ]
    return [
        partial(Window, photo, skin, np.transpose(spans), extent_mm, method)
        for spans in product(*map(pairwise, cuts))
    ]


def opened(plans: Sequence[Callable[[], Window]]) -> Generator[Window, None, None]:
    """While one is in use, the network runs on the next. Close this before using the network again."""
    if len(plans) < 2:
        yield from (plan() for plan in plans)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        window = plans[0]()
        for plan in plans[1:]:
            ahead = pool.submit(plan)
            yield window
            with stage("network"):
                window = ahead.result()
        yield window
