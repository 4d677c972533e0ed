import cv2
import numpy as np
import pytest

from edge.imaging.unwrap import Grid, Unwrapped
from edge.inference.normalise import plain_rgb
from edge.prick.segment import NetworkSpec, segment

SPEC = NetworkSpec(
    stride=2,
    px_per_mm=3.2,
    normalisation="rgb",
    classes=["wheal"],
    threshold=0.5,
    confidence=0.8,
)


def network(batch):
    """It sees 16 pixels each way, and like a real one it is wrong near a tile's rim."""
    return cv2.blur(batch[0, ..., 0], (33, 33), borderType=cv2.BORDER_CONSTANT)[None, ::2, ::2, None]


@pytest.mark.parametrize("shape", [(100, 60), (256, 544), (620, 752), (900, 1500), (60, 9000)])
def test_tiles_leave_no_seams(shape):
    rgb = np.random.default_rng(0).integers(100, 255, (*shape, 3), np.uint8)
    tiled = segment(Unwrapped(rgb, np.ones(shape, np.uint8), Grid(np.zeros(2), 3.2)), network, SPEC).wheal
    whole = network(plain_rgb(rgb, 3.2)[None])[0, ..., 0]
    assert tiled.shape == whole.shape
    assert np.abs(tiled - whole)[10:-10, 10:-10].max() < 1e-3
