"""The paper's multilayer perceptron, in Keras."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from imblearn.pipeline import Pipeline
from scipy.special import expit
from sklearn.model_selection import GroupShuffleSplit

from edge.arrays import Array
from train import load_tensorflow
from train.patch.dataset import Rows
from train.patch.pipeline import preparation
from train.patch.validation import SEED

_BATCH = 64


@dataclass(frozen=True)
class Perceptron:
    prepare: Any
    network: Any

    def predict_proba(self, values: Array) -> Array:
        positive = expit(np.asarray(self.network(self.prepare.transform(values), training=False)))
        return np.hstack([1 - positive, positive])


@dataclass(frozen=True)
class Ensemble:
    members: list[Perceptron]

    def predict_proba(self, values: Array) -> Array:
        mean: Array = np.mean([member.predict_proba(values) for member in self.members], axis=0)
        return mean


def fit_perceptron(rows: Rows, epochs: int) -> Perceptron:
    """Early stopping watches patients set aside from `rows`, so the fold that scores it stays unseen."""
    load_tensorflow()
    import keras

    keras.utils.set_random_seed(SEED)
    fitted, watched = _set_aside(rows)
    steps = preparation(fitted, scale=True)
    values, positive = Pipeline(steps).fit_resample(fitted.values, fitted.positive.astype(int))
    prepare = Pipeline(steps[:-1])

    network = keras.Sequential([keras.Input((values.shape[1],))])
    for width in (128, 64, 32):
        network.add(keras.layers.Dense(width))
        network.add(keras.layers.BatchNormalization(momentum=0.9, epsilon=1e-5))  # PyTorch's defaults
        network.add(keras.layers.Activation("gelu"))
        network.add(keras.layers.Dropout(0.3))
    network.add(keras.layers.Dense(1))
    network.compile(
        keras.optimizers.AdamW(1e-3, weight_decay=1e-4, global_clipnorm=1.0),
        keras.losses.BinaryCrossentropy(from_logits=True),
        jit_compile=False,
    )
    # The paper's weight on positives is the ratio of the classes, which SMOTE has already made 1.
    network.fit(
        values.astype(np.float32),
        positive,
        batch_size=_BATCH,
        epochs=epochs,
        validation_data=(prepare.transform(watched.values).astype(np.float32), watched.positive.astype(int)),
        validation_batch_size=len(watched),
        callbacks=[
            keras.callbacks.ReduceLROnPlateau(factor=0.5, patience=10, min_lr=1e-6),
            keras.callbacks.EarlyStopping(patience=25, restore_best_weights=True),
        ],
        verbose=0,
    )
    return Perceptron(prepare, network)


def _set_aside(rows: Rows) -> tuple[Rows, Rows]:
    """The first split that leaves the fit enough of both classes for SMOTE."""
    for fitted, watched in GroupShuffleSplit(20, test_size=0.15, random_state=SEED).split(
        rows.values, None, rows.patients
    ):
        if np.bincount(rows.positive[fitted], minlength=2).min() >= 2:
            return rows.take(fitted), rows.take(watched)
    return rows, rows
