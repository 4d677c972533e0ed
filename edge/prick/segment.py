"""Running the wheal network over unwrapped skin of any size."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import compress, product

import cv2
import numpy as np

from edge.arrays import Array
from edge.imaging.unwrap import Grid, Unwrapped
from edge.inference.normalise import NORMALISATIONS
from edge.inference.runtimes import Run
from edge.prick.measure import outward_normals
from edge.prick.outlines import Blob, Region, find_blobs

KIND = "wheal"
# Tiles start at multiples of the network's coarsest step, so that overlapping tiles pool the same pixels.
_ALIGN_PX = 16
_OVERLAP_PX = 80
_SIDE_STEP_PX = 32  # VGG's coarsest step; it also lets like photos share a size
_LARGEST_TILE_PX = 280_000
_DISTRUSTED_PX = 20  # a tile's rim, which lacks context
_NOTHING = -8.0


@dataclass(frozen=True)
class NetworkSpec:
    """A wheal bundle's `spec`. The network takes (1, height, width, 3) and gives a logit for each class."""

    stride: int  # input pixels per output pixel
    px_per_mm: float
    normalisation: str
    classes: list[str]
    threshold: float  # the probability at which a wheal is traced
    confidence: float  # the probability that a wheal must reach somewhere; below it, it is only a faint sign
    # Tracing above 0.5 leaves out doubtful spurs, which would add to the longest diameter. It also takes this
    # much off a sure edge, which is given back.
    margin_mm: float = 0.0
    size_offsets: dict[str, list[int]] = field(default_factory=dict)  # for `resized`, by file


@dataclass(frozen=True)
class Evidence:
    """Logits on the skin."""

    wheal: Array
    cover: Array
    grid: Grid


def logit(probability: float) -> float:
    return float(np.log(probability / (1 - probability)))


class Tiles:
    """A piece of skin, cut up for the network."""

    def __init__(self, skin: Unwrapped, spec: NetworkSpec) -> None:
        height, width = skin.seen.shape
        tile_height, tile_width = _tile_px(height, width)
        rows, columns = _shares(height, tile_height, spec.stride), _shares(width, tile_width, spec.stride)
        image = NORMALISATIONS[spec.normalisation](skin.rgb, spec.px_per_mm)
        below, beside = rows[-1][0] + tile_height - height, columns[-1][0] + tile_width - width
        image = cv2.copyMakeBorder(image, 0, below, 0, beside, cv2.BORDER_REFLECT)

        self._skin, self._spec, self._places = skin, spec, list(product(rows, columns))
        cuts = [
            np.s_[top : top + tile_height, left : left + tile_width] for (top, _), (left, _) in self._places
        ]
        self._seen = [skin.seen[cut].any() for cut in cuts]
        self.inputs = [image[cut][None] for cut in compress(cuts, self._seen)]

    def join(self, outputs: Iterable[Array]) -> Evidence:
        """From the network's output for each of `inputs`."""
        spec, stride, remaining = self._spec, self._spec.stride, iter(outputs)
        total = np.zeros((len(spec.classes), *(side // stride for side in self._skin.seen.shape)), np.float32)
        for ((top, down), (left, across)), seen in zip(self._places, self._seen, strict=True):
            share = total[:, top // stride :, left // stride :][:, : len(down), : len(across)]
            _, height, width = share.shape
            logits = next(remaining)[0, :height, :width].transpose(2, 0, 1) if seen else _NOTHING
            share += np.multiply(logits, np.outer(down[:height], across[:width]), order="C")

        planes = dict(zip(spec.classes, total, strict=True))
        cover = planes.get("cover", planes.get("tag", np.full_like(planes["wheal"], _NOTHING)))
        return Evidence(planes["wheal"], cover, Grid(self._skin.grid.corner_mm, spec.px_per_mm / stride))


def segment(skin: Unwrapped, run: Run, spec: NetworkSpec) -> Evidence:
    tiles = Tiles(skin, spec)
    return tiles.join(map(run, tiles.inputs))


def wheal_blobs(evidence: Evidence, spec: NetworkSpec) -> list[Blob]:
    level = logit(spec.threshold)
    return find_blobs(evidence.wheal - level, evidence.grid, logit(spec.confidence) - level)


def wheal_regions(blobs: Iterable[Blob], spec: NetworkSpec) -> list[Region]:
    """Their peaks are logits above the threshold's."""
    return [
        replace(one, outline_mm=one.outline_mm + spec.margin_mm * outward_normals(one.outline_mm))
        for blob in blobs
        for one in blob.regions()
    ]


def _tile_px(height_px: int, width_px: int) -> tuple[int, int]:
    """The height and width of tile that covers a picture with the least work."""

    def cuts(length_px: int) -> list[tuple[int, int]]:
        """A tile's side, and the sum of that over the tiles, for each number of them."""
        counts = range(1, 2 + length_px // (4 * _OVERLAP_PX))
        steps = (math.ceil((length_px + (n - 1) * _OVERLAP_PX) / n / _SIDE_STEP_PX) for n in counts)
        return [(side := _SIDE_STEP_PX * step, side * n) for step, n in zip(steps, counts, strict=True)]

    return min(
        (all_down * all_across, (down, across))
        for (down, all_down), (across, all_across) in product(cuts(height_px), cuts(width_px))
        if down * across <= _LARGEST_TILE_PX
    )[1]


def _starts(length_px: int, tile_px: int) -> list[int]:
    """The fewest tiles that overlap enough, evenly spread."""
    spare = -(-max(0, length_px - tile_px) // _ALIGN_PX)
    gaps = -(-spare // ((tile_px - _OVERLAP_PX) // _ALIGN_PX)) if spare else 0
    return [_ALIGN_PX * (spare * index // max(gaps, 1)) for index in range(gaps + 1)]


def _shares(length_px: int, tile_px: int, stride: int) -> list[tuple[int, Array]]:
    """Each tile's start and weights along one axis. Neighbours fade together, and the weights sum to 1."""
    starts = _starts(length_px, tile_px)
    position = np.arange(stride / 2, tile_px, stride, dtype=np.float32)
    ramp = (np.minimum(position, tile_px - position) - _DISTRUSTED_PX).clip(1e-3)
    total = np.zeros((starts[-1] + tile_px) // stride, np.float32)
    spans = [np.s_[start // stride : start // stride + len(ramp)] for start in starts]
    for span in spans:
        total[span] += ramp
    return [(start, ramp / total[span]) for start, span in zip(starts, spans, strict=True)]
