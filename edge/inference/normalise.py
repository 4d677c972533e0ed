"""From unwrapped skin to a network's input. Training calls the same functions."""

from collections.abc import Callable

import cv2
import numpy as np

from edge.arrays import Array
from edge.imaging.colour import to_log

_SURROUND_MM = 8.0
_STEP_PX = 8
# Lightness, red against green, and yellow against blue. Colour is noisier, so it gets little gain.
OPPONENTS = np.array([[1.3, 2.0, 0.5], [4.5, -4.5, 0.0], [1.2, 1.2, -2.4]], np.float32)
_KNEE = 0.6


def local_contrast(rgb: Array, px_per_mm: float) -> Array:
    """Log colour minus its surround, which cancels exposure, white balance and skin tone.

    The result is squeezed into -1 to 1, so that 8 bits resolve a faint wheal and still hold black ink.
    """
    height, width = rgb.shape[:2]
    log: Array = cv2.transform(to_log(rgb), OPPONENTS)
    coarse = cv2.resize(log, (-(-width // _STEP_PX), -(-height // _STEP_PX)), interpolation=cv2.INTER_AREA)
    coarse = cv2.GaussianBlur(
        coarse, (0, 0), _SURROUND_MM * px_per_mm / _STEP_PX, borderType=cv2.BORDER_REFLECT
    )
    log -= cv2.resize(coarse, (width, height))
    size = np.abs(log)
    size += _KNEE
    log /= size
    return log


def plain_rgb(rgb: Array, px_per_mm: float) -> Array:
    """The colours as they are, from -1 to 1."""
    return rgb.astype(np.float32) / 127.5 - 1


NORMALISATIONS: dict[str, Callable[[Array, float], Array]] = {
    "local-contrast": local_contrast,
    "rgb": plain_rgb,
}
