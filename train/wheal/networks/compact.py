"""A small U-Net that does nearly all of its work at a quarter of the input's size or less."""

from typing import Any

from keras import layers

from train.wheal.networks import Architecture


def _convolve(x: Any, width: int, kernel: int = 3, stride: int = 1) -> Any:
    x = layers.Conv2D(width, kernel, stride, "same", use_bias=False)(x)
    return layers.ReLU()(layers.BatchNormalization(momentum=0.95)(x))


def _join(coarse: Any, fine: Any) -> Any:
    return fine + layers.UpSampling2D(interpolation="bilinear")(_convolve(coarse, fine.shape[-1], 1))


def _layers(image: Any, classes: int) -> Any:
    half = layers.Conv2D(16, 4, 2, "same", activation="relu")(image)
    quarter = _convolve(_convolve(half, 32, stride=2), 32)
    eighth = _convolve(_convolve(quarter, 64, stride=2), 64)
    x = _convolve(eighth, 96, stride=2)
    for _ in range(2):
        x = x + _convolve(_convolve(x, 96), 96)
    x = _convolve(_join(x, eighth), 64)
    x = _convolve(_join(x, quarter), 32)
    x = layers.UpSampling2D(interpolation="bilinear")(layers.Conv2D(16, 1)(x))
    return layers.Conv2D(classes, 3, padding="same")(layers.ReLU()(x + layers.Conv2D(16, 1)(half)))


ARCHITECTURE = Architecture(_layers, threshold=0.7, margin_mm=0.17)
