import huggingface_hub
import numpy as np
import pytest
from safetensors.numpy import save_file

from edge.errors import SkinreadError
from train.wheal import vgg16
from train.wheal.networks import architecture

VGG16_CONVOLUTION_WEIGHTS, VGG16_FC6_FC7_WEIGHTS = 14_714_688, 119_545_856


def test_the_whole_network_is_vgg16_with_three_classes_at_full_size():
    model = architecture("fcn-vgg16-full").build(64, 96)
    counts = {"features": 0, "pre_logits": 0}
    for layer in model.layers:
        if (part := layer.name.split(".")[0]) in counts:
            counts[part] += layer.count_params()
    assert counts == {"features": VGG16_CONVOLUTION_WEIGHTS, "pre_logits": VGG16_FC6_FC7_WEIGHTS}
    assert model.output_shape == (None, 64, 96, 3)


def test_published_weights_load_and_the_first_layer_takes_our_input(tmp_path, monkeypatch):
    import keras

    image = keras.Input((6, 6, 3))
    model = keras.Model(image, keras.layers.Conv2D(4, 3, name="features.0")(image))
    rng = np.random.default_rng(0)
    weight, bias, ours, change, offset = (
        rng.normal(size=shape).astype(np.float32) for shape in ((4, 3, 3, 3), 4, (6, 6, 3), (3, 3), 3)
    )
    save_file({"features.0.weight": weight, "features.0.bias": bias}, tmp_path / "model.safetensors")
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda _, file: tmp_path / file)
    vgg16.load_imagenet(model, change, offset)

    theirs = (ours @ change.T + offset)[1:4, 2:5].transpose(2, 0, 1)
    assert model(ours[None]).numpy()[0, 1, 2] == pytest.approx(
        (weight * theirs).sum((1, 2, 3)) + bias, abs=1e-4
    )


def test_without_the_internet_the_refusal_says_what_to_do(monkeypatch):
    def offline(*_):
        raise huggingface_hub.errors.LocalEntryNotFoundError("offline")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    with pytest.raises(SkinreadError, match="Connect to the internet"):
        vgg16.load_imagenet(None, np.eye(3), np.zeros(3))
