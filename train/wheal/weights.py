"""A network's weights as plain arrays, in the order of its layers."""

from pathlib import Path

import numpy as np

from edge.errors import SkinreadError
from train.wheal.networks import Model


def save_weights(model: Model, path: Path) -> None:
    partial = path.with_stem("partial")
    np.savez_compressed(partial, *model.get_weights())
    partial.replace(path)


def load_weights(model: Model, path: Path) -> None:
    try:
        with np.load(path) as arrays:
            model.set_weights([arrays[name] for name in arrays.files])
    except ValueError as error:
        raise SkinreadError("bad-weights", f"{path} doesn't hold weights for this architecture.") from error
