"""FCN-8s on ImageNet VGG16, slim: without fc6 and fc7, which hold nine tenths of the weights."""

from typing import Any

import numpy as np
from keras import layers

from edge.inference.normalise import OPPONENTS
from train.wheal import vgg16
from train.wheal.networks import Architecture, Model

# Class scores at an eighth of the size can't draw a 3 mm wheal, so the skips carry features.
_SKIP_WIDTH = 48
_CONTRAST = 10.0  # brings skin's faint relief up to the contrast of an ImageNet photo


def _layers(image: Any, classes: int) -> Any:
    *_, pool3, pool4, pool5 = vgg16.pools(image, frozen_blocks=2)

    def score(pool: Any) -> Any:
        return layers.BatchNormalization(momentum=0.9)(layers.Conv2D(_SKIP_WIDTH, 1, use_bias=False)(pool))

    x = score(pool5)
    for pool in (pool4, pool3):
        x = layers.UpSampling2D(interpolation="bilinear")(x) + score(pool)
    x = layers.Conv2D(32, 3, padding="same", activation="relu")(
        layers.UpSampling2D(interpolation="bilinear")(layers.ReLU()(x))
    )
    return layers.UpSampling2D(interpolation="bilinear")(layers.Conv2D(classes, 3, padding="same")(x))


def _pretrain(model: Model) -> None:
    vgg16.load_imagenet(model, _CONTRAST * np.linalg.inv(OPPONENTS), np.zeros(3))


ARCHITECTURE = Architecture(_layers, learning_rate=2.5e-4, pretrain=_pretrain)
