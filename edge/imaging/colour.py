"""sRGB, linear light and the colour of skin."""

import cv2
import numpy as np

from edge.arrays import Array

XYZ_TO_RGB = np.array([[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]])

_LEVELS = np.arange(256) / 255
LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4).astype(np.float32)
# The floor keeps sensor noise in deep shadow from swamping the logarithm.
LOG_LINEAR = np.log(LINEAR + np.float32(0.004))


def to_linear(rgb: Array) -> Array:
    return cv2.LUT(rgb, LINEAR)


def to_log(rgb: Array) -> Array:
    """Log reflectance up to a constant: light adds to it, and pigments subtract from it."""
    return cv2.LUT(rgb, LOG_LINEAR)


def to_srgb(linear: Array) -> Array:
    """Linear light to sRGB between 0 and 1."""
    light = np.clip(linear, 0, 1)
    levels: Array = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return levels


def to_lab(linear: Array) -> Array:
    """CIE L*a*b* of linear RGB, for any shape that ends in 3."""
    pixels = np.asarray(linear, np.float32).reshape(-1, 1, 3)
    return cv2.cvtColor(pixels, cv2.COLOR_LRGB2Lab).reshape(np.shape(linear))


def ita_degrees(linear: Array) -> Array:
    """The individual typology angle: above 55 for very light skin, and below -30 for dark skin."""
    lab = to_lab(linear)
    angle: Array = np.degrees(np.arctan2(lab[..., 0] - 50, np.maximum(lab[..., 2], 1)))
    return angle


def could_be_skin(rgb: Array) -> Array:
    """Whether 8-bit colours could be any skin in any light: not strongly green, blue or violet."""
    red, green, blue = np.moveaxis(rgb.astype(np.float32), -1, 0)
    possible: Array = (green < 1.15 * red + 5) & (blue < 1.3 * red + 5)
    return possible


def to_opponents(rgb: Array) -> Array:
    """Log lightness, red over green, and green over blue. Shade changes only the first."""
    return cv2.transform(to_log(rgb), np.array([[0.3, 0.5, 0.2], [1, -1, 0], [0, 1, -1]], np.float32))
