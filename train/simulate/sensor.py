"""What a phone does to light: blur, exposure, white balance, noise, its tone curve and JPEG."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Array
from edge.imaging.colour import to_srgb
from train.simulate.fields import Rng, blur, chance, log_uniform

_STEPS = 4096
_HEADROOM = 2.0
_LUMA = np.array([0.2126, 0.7152, 0.0722])


@dataclass(frozen=True)
class Sensor:
    """The defaults are a good phone in good light."""

    gain: float = 1.0
    white_balance: tuple[float, float, float] = (1.0, 1.0, 1.0)
    saturation: float = 1.0
    contrast: float = 0.0  # the strength of an S-curve
    blur_px: float = 0.7
    noise: float = 0.006  # on the sRGB scale of 0 to 1
    noise_grain_px: float = 0.0
    sharpening: float = 0.0
    jpeg_quality: int = 92

    @classmethod
    def draw(cls, rng: Rng, skin_rgb: Array, harshness: float = 1.0) -> "Sensor":
        """Any phone, auto-exposed part of the way towards this skin. Harshness 0 is a careful photo."""
        luminance = float(skin_rgb @ _LUMA)
        warmth, green = rng.normal(-0.04, 0.05 + 0.13 * harshness), rng.normal(0, 0.02 + 0.04 * harshness)
        return cls(
            gain=(0.36 / luminance) ** rng.uniform(0.3, 0.5 + 0.5 * harshness)
            * np.exp(rng.normal(0, 0.1 + 0.3 * harshness) + 0.7 * chance(rng, 0.08 * harshness**2)),
            white_balance=(np.exp(warmth), np.exp(green), np.exp(-warmth)),
            saturation=float(np.exp(rng.normal(0.05, 0.05 + 0.18 * harshness))),
            contrast=rng.uniform(-0.1, 0.2 + 0.4 * harshness),
            blur_px=log_uniform(rng, 0.3, 1.5),
            noise=log_uniform(rng, 0.002, 0.008 + 0.014 * harshness),
            noise_grain_px=rng.uniform(0, 1.2),
            sharpening=rng.uniform(0, 0.4 + 0.8 * harshness) * chance(rng, 0.5),
            jpeg_quality=int(rng.uniform(90 - 30 * harshness, 97)),
        )


def expose(rng: Rng, radiance: Array, sensor: Sensor) -> Array:
    """8-bit sRGB, before compression."""
    saturate = sensor.saturation * np.eye(3) + (1 - sensor.saturation) * _LUMA
    develop = saturate * np.array(sensor.white_balance) * sensor.gain * _STEPS / _HEADROOM
    steps = np.clip(cv2.transform(blur(radiance, sensor.blur_px), develop), 0, _STEPS - 1).astype(np.uint16)

    light = (np.arange(_STEPS) + 0.5) * _HEADROOM / _STEPS
    level = to_srgb(np.where(light > 0.7, 0.7 + 0.32 * np.tanh((light - 0.7) / 0.32), light))
    curve = level + sensor.contrast * (level * level * (3 - 2 * level) - level)
    image = (255 * curve).astype(np.float32)[steps]

    grain = blur(rng.standard_normal(image.shape, np.float32), sensor.noise_grain_px)
    mostly_grey = (0.5 * np.eye(3) + 0.35) * 255 * sensor.noise * (1 + sensor.noise_grain_px)
    image += cv2.transform(grain, mostly_grey)
    if sensor.sharpening:
        image += sensor.sharpening * (image - blur(image, 1.3))
    rgb: Array = cv2.convertScaleAbs(np.maximum(image, 0))
    return rgb


def compressed(rgb: Array, quality: int) -> Array:
    _, data = cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR_RGB))
