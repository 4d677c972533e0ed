"""The prick paper's network: FCN-8s on the whole of ImageNet VGG16, with its three classes."""

from typing import Any

import numpy as np
from keras import layers

from train.wheal import vgg16
from train.wheal.networks import Architecture, Model


def _layers(image: Any, classes: int) -> Any:
    *_, pool3, pool4, x = vgg16.pools(image)
    for name, kernel in (("pre_logits.fc1", 7), ("pre_logits.fc2", 1)):  # fc6 and fc7
        x = layers.Dropout(0.5)(layers.Conv2D(4096, kernel, padding="same", activation="relu", name=name)(x))

    def score(features: Any) -> Any:
        return layers.Conv2D(classes, 1, kernel_initializer="random_uniform")(features)

    x = score(x)
    for pool in (pool4, pool3):
        x = layers.UpSampling2D(interpolation="bilinear")(x) + score(pool)
    return layers.UpSampling2D(8, interpolation="bilinear")(x)


def _pretrain(model: Model) -> None:
    vgg16.load_imagenet(
        model, np.diag(0.5 / vgg16.IMAGENET_STD), (0.5 - vgg16.IMAGENET_MEAN) / vgg16.IMAGENET_STD
    )


ARCHITECTURE = Architecture(
    _layers,
    classes=("wheal", "tag", "other"),
    normalisation="rgb",
    px_per_mm=4.0,
    crop_px=160,
    learning_rate=1e-4,
    pretrain=_pretrain,
)
