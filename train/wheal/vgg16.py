"""VGG16's layers, and its ImageNet weights."""

from typing import Any

import numpy as np
from keras import layers

from edge.arrays import Array
from edge.errors import SkinreadError
from train.wheal.networks import Model

WEIGHTS = "timm/vgg16.tv_in1k"
IMAGENET_MEAN, IMAGENET_STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
_BLOCKS = ((64, 2), (128, 2), (256, 3), (512, 3), (512, 3))


def pools(image: Any, frozen_blocks: int = 0) -> list[Any]:
    """The output of each of the five blocks. Layers are named as in the published weights."""
    x, index, outputs = image, 0, []
    for block, (width, depth) in enumerate(_BLOCKS):
        for _ in range(depth):
            x = layers.Conv2D(
                width,
                3,
                padding="same",
                activation="relu",
                name=f"features.{index}",
                trainable=block >= frozen_blocks,
            )(x)
            index += 2
        x = layers.MaxPooling2D()(x)
        index += 1
        outputs.append(x)
    return outputs


def load_imagenet(model: Model, to_imagenet: Array, offset: Array) -> None:
    """The first layer is made to take our input x, where ImageNet's would be `to_imagenet @ x + offset`."""
    from huggingface_hub import hf_hub_download
    from safetensors import safe_open

    try:
        path = hf_hub_download(WEIGHTS, "model.safetensors")
    except OSError as error:
        raise SkinreadError(
            "no-imagenet",
            f"{WEIGHTS} couldn't be downloaded from huggingface.co. Connect to the internet once, "
            "and run this again.",
        ) from error
    with safe_open(path, "numpy") as published:
        for layer in model.layers:
            if layer.name.startswith(("features.", "pre_logits.")):
                kernel = published.get_tensor(f"{layer.name}.weight").transpose(2, 3, 1, 0)
                bias = published.get_tensor(f"{layer.name}.bias")
                if layer.name == "features.0":
                    bias = bias + np.einsum("hwio,i->o", kernel, offset)
                    kernel = np.einsum("hwio,ij->hwjo", kernel, to_imagenet)
                layer.set_weights([kernel, bias])
