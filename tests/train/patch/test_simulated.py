import numpy as np
import pytest

from edge.patch.features import FEATURES, REDNESS
from train.patch.simulated import light_errors, shaken


def test_training_rows_are_shaken_as_the_light_shakes_them_but_more(materials):
    errors, redness = light_errors(materials, 0, count=8), FEATURES.index(REDNESS)
    assert 0 < errors[:, redness].std() < 0.05
    rows = list(shaken([["sim-1", "+", *[1.0] * len(FEATURES)]] * 2000, errors, 0))
    assert {tuple(row[:2]) for row in rows} == {("sim-1", "+")}
    noise = np.array([row[2:] for row in rows]) - 1
    assert noise.std(axis=0) == pytest.approx(6 * errors.std(axis=0), rel=0.1)
    assert (np.abs(noise.mean(axis=0)) <= 0.1 * noise.std(axis=0)).all()
