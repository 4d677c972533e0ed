import struct
import weakref
from dataclasses import replace

import numpy as np
import pytest

from edge import SkinreadError
from edge.inference.network import Network
from edge.inference.runtimes import RUNTIMES


@pytest.fixture
def loaded():
    return []


@pytest.fixture
def network(loaded):
    """Its file is an input size and a half size. It negates a picture of that size, and fails on a NaN."""

    def load(model, threads):
        height, width, *half = struct.unpack("<4i", model)

        def run(batch):
            assert (batch.shape[1:3], half) == ((height, width), [height // 2, width // 2])
            if np.isnan(batch).any():
                raise RuntimeError("failed to reshape")
            return -batch

        loaded.append(weakref.ref(run))
        return run

    return Network(replace(RUNTIMES["litert"], load=load), struct.pack("<4i", 64, 64, 32, 32), [0, 8], 2)


def picture(height, width, value=1.0):
    return np.full((1, height, width, 1), value)


def test_a_size_is_loaded_once(network, loaded):
    for width in (32, 96, 32, 96):
        network.run(picture(64, width))
    assert len(loaded) == 2


def test_ever_new_sizes_do_not_pile_up(network, loaded):
    for width in range(320, 960, 32):
        network.run(picture(320, width))
    assert [bool(one()) for one in loaded] == [False] * 18 + [True] * 2


@pytest.mark.parametrize("beside_other_work", [False, True])
@pytest.mark.parametrize("count", [1, 3, 40])
def test_outputs_keep_their_order(network, count, beside_other_work):
    inputs = [picture(32, 32 * (1 + n % 3), n) for n in range(count)]
    assert [-one.max() for one in network.run_all(inputs, beside_other_work)] == list(range(count))


def test_a_failure_on_another_thread_is_raised_and_the_network_still_works(network):
    with pytest.raises(SkinreadError, match="failed to reshape"):
        list(network.run_all([picture(32, 32, np.nan)] * 5, True))
    assert len(list(network.run_all([picture(32, 32)] * 5, True))) == 5
