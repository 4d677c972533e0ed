"""sRGB, linear light and the colour of skin."""

import cv2
import numpy as np

from edge.arrays import Array

XYZ_TO_RGB = np.array([[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.2040, 1.0570]])

_RGB_TO_YZ = np.array([[0.212671, 0.715160, 0.072169], [0.017758, 0.109477, 0.872766]])  # as shares of white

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
    # OpenCV's conversion builds tables on first use, which takes longer than finding every wheal.
    shares = np.clip(linear, 0, 1) @ _RGB_TO_YZ.T
    y, z = np.moveaxis(np.where(shares > 0.008856, np.cbrt(shares), 7.787 * shares + 16 / 116), -1, 0)
    angle: Array = np.degrees(np.arctan2(116 * y - 66, np.maximum(200 * (y - z), 1)))
    return angle


def could_be_skin(rgb: Array) -> Array:
    """Whether 8-bit colours could be any skin in any light: not strongly green, blue or violet."""
    red = rgb[..., 0].astype(np.float32)
    possible: Array = (rgb[..., 1] < 1.15 * red + 5) & (rgb[..., 2] < 1.3 * red + 5)
    return possible


def to_opponents(rgb: Array) -> Array:
    """Log lightness, red over green, and green over blue. Shade changes only the first."""
    return cv2.transform(to_log(rgb), np.array([[0.3, 0.5, 0.2], [1, -1, 0], [0, 1, -1]], np.float32))
