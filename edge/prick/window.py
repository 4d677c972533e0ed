"""A piece of skin, unwrapped, with the maps that its wheals and sites are judged by."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice, pairwise, product

import cv2
import numpy as np

from edge.arrays import Array
from edge.imaging.photo import Photo
from edge.imaging.skin import Skin
from edge.imaging.unwrap import unwrap
from edge.imaging.visibility import Visibility
from edge.inference.network import Network
from edge.prick import flare
from edge.prick.segment import Evidence, NetworkSpec, Tiles
from edge.timing import stage

_WINDOW_MM = 400.0  # more skin than this is read in pieces, to bound memory
_CONTEXT_MM = 40.0


@dataclass(frozen=True)
class Method:
    network: Network
    spec: NetworkSpec
    pen: bool = False


@dataclass(frozen=True)
class Plan:
    """`core_mm` is a window's share of the skin to be read. It sees some way beyond, to `extent_mm`."""

    skin: Skin
    core_mm: Array
    extent_mm: Array


class Window:
    def __init__(self, plan: Plan, method: Method, view: Visibility, evidence: Evidence) -> None:
        self.skin, self.extent_mm, self._core_mm = plan.skin, plan.extent_mm, plan.core_mm.tolist()
        self.method, self.view, self.evidence = method, view, evidence
        self.redness = flare.Redness(view)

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


def plan_windows(skin: Skin, extent_mm: Array) -> list[Plan]:
    cuts = [
        np.linspace(low, high, max(0, int(np.ceil((high - low) / _WINDOW_MM))) + 1)
        for low, high in extent_mm.T
    ]
    cores_mm = [np.transpose(spans) for spans in product(*map(pairwise, cuts))]
    context_mm = np.array([[-_CONTEXT_MM], [_CONTEXT_MM]])
    return [Plan(skin, core_mm, np.clip(core_mm + context_mm, *extent_mm)) for core_mm in cores_mm]


def opened(photo: Photo, plans: Sequence[Plan], method: Method) -> Iterator[Window]:
    """While one is in use, the network runs on enough of the next to keep the cores busy."""
    ahead: deque[_Begun] = deque()
    for plan in plans:
        ahead.append(_Begun(photo, plan, method, among_others=len(plans) > 1))
        while sum(len(later.tiles.inputs) or 1 for later in islice(ahead, 1, None)) >= method.network.threads:
            yield ahead.popleft().finish()
    while ahead:
        yield ahead.popleft().finish()


class _Begun:
    def __init__(self, photo: Photo, plan: Plan, method: Method, among_others: bool) -> None:
        with stage("unwrap"):
            flat = unwrap(photo, plan.skin.surface, plan.extent_mm, method.spec.px_per_mm)
        with stage("network"):
            self.tiles = Tiles(flat, method.spec)
            self._outputs = method.network.run_all(self.tiles.inputs, among_others)
        self._window = partial(Window, plan, method, Visibility(photo, plan.skin, flat))

    def finish(self) -> Window:
        with stage("network"):
            return self._window(self.tiles.join(self._outputs))
