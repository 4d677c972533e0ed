import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from train.wheal import fit as fitting
from train.wheal.crops import Simulation, batch, simulated_crops
from train.wheal.networks import architecture, names
from train.wheal.recipe import Recipe

TINY = Recipe(steps=6, batch=4, crops=12, checkpoint_steps=3)


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("crops") / "crops.npy"


@pytest.fixture(scope="module")
def crops(cache):
    return simulated_crops(Simulation(TINY.crops, TINY.seed), cache)


def test_an_interrupted_run_resumes_to_the_same_weights(crops, tmp_path_factory, monkeypatch):
    whole = fitting.fit(TINY, [crops], tmp_path_factory.mktemp("whole")).get_weights()

    folder, steps = tmp_path_factory.mktemp("interrupted"), []
    monkeypatch.setattr(fitting, "batch", lambda *args: steps.append(args[-1]) or batch(*args))
    with monkeypatch.context() as patch:
        patch.setattr(fitting.tqdm, "set_postfix", interrupt_at_second_call())
        with pytest.raises(KeyboardInterrupt):
            fitting.fit(TINY, [crops], folder)
    steps.clear()
    resumed = fitting.fit(TINY, [crops], folder).get_weights()

    assert steps == [3, 4, 5]
    for one, other in zip(whole, resumed, strict=True):
        np.testing.assert_allclose(one, other, atol=1e-5)


def interrupt_at_second_call():
    calls = []

    def interrupt(*args, **kwargs):
        calls.append(args)
        if len(calls) == 2:
            raise KeyboardInterrupt

    return interrupt


def test_training_is_mirrored_over_several_devices(crops, cache, tmp_path):
    """TensorFlow's devices can't be changed once it has run, so this needs a process of its own."""
    code = """
import sys, pathlib, numpy as np, train.wheal, tensorflow as tf
(cpu,) = tf.config.list_physical_devices("CPU")
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
from train.wheal import crops, fit, recipe
strategy = fit.default_strategy("CPU")
sets = [crops.CropSet(np.load(sys.argv[1]))]
model = fit.fit(recipe.Recipe(steps=2, batch=4), sets, pathlib.Path(sys.argv[2]), strategy)
one, other = strategy.experimental_local_results(model.layers[-1].bias.value)
assert one.device != other.device and one.numpy().any() and (one.numpy() == other.numpy()).all()
"""
    done = subprocess.run([sys.executable, "-c", code, cache, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]


@pytest.mark.parametrize("name", names())
def test_each_architecture_gets_targets_for_its_own_classes(crops, name):
    network = architecture(name)
    inputs, targets = batch([crops], network, 64, 24, seed=0, step=0)
    assert inputs.shape == (24, network.crop_px, network.crop_px, 3)
    assert np.abs(inputs).max() <= 1
    assert targets.shape == (24, 64, 64, len(network.classes))
    assert 0.01 < targets[..., 0].mean() < 0.4
    if "other" in network.classes:
        np.testing.assert_allclose(targets.sum(axis=-1), 1, atol=1e-5)


def test_batches_depend_on_the_seed_and_the_step_alone(crops):
    def inputs(recipe, step):
        return batch([crops], architecture("compact"), 64, 2, recipe.seed, step)[0]

    assert (inputs(TINY, 5) == inputs(TINY, 5)).all()
    assert (inputs(TINY, 5) != inputs(TINY, 6)).any()
    assert (inputs(TINY, 5) != inputs(replace(TINY, seed=1), 5)).any()
