"""The training loop: seeded, on every GPU that there is, and resumable."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf
from tqdm import tqdm

from edge.arrays import Array
from train.wheal.crops import CropSet, batch
from train.wheal.loss import segmentation_loss
from train.wheal.networks import Model, architecture
from train.wheal.recipe import Recipe
from train.wheal.weights import load_weights


def default_strategy(kind: str = "GPU") -> Any:
    devices = tf.config.list_logical_devices(kind)
    return tf.distribute.MirroredStrategy(devices) if len(devices) > 1 else tf.distribute.get_strategy()


def _compiled(recipe: Recipe) -> Model:
    network = architecture(recipe.architecture)
    keras.utils.set_random_seed(recipe.seed)
    keras.config.set_dtype_policy("mixed_bfloat16" if recipe.bfloat16 else "float32")
    try:
        model = network.build(network.crop_px, network.crop_px)
    finally:
        keras.config.set_dtype_policy("float32")
    if recipe.start_from:
        load_weights(model, recipe.start_from)
    elif network.pretrain:
        network.pretrain(model)
    peak = recipe.learning_rate or network.learning_rate * (0.2 if recipe.start_from else 1)
    warm_up = min(300, recipe.steps // 10)
    schedule = keras.optimizers.schedules.CosineDecay(
        peak / 50, recipe.steps - warm_up, alpha=0.01, warmup_target=peak, warmup_steps=warm_up
    )
    optimizer = keras.optimizers.AdamW(schedule, weight_decay=0.03, global_clipnorm=2.0)
    optimizer.exclude_from_weight_decay(var_names=["bias", "gamma", "beta"])
    # XLA makes training on a CPU several times slower.
    model.compile(optimizer, segmentation_loss, jit_compile=False)
    optimizer.build(model.trainable_variables)
    return model


def fit(
    recipe: Recipe, sets: Sequence[CropSet], folder: Path, strategy: Any = None, name: str = "checkpoint"
) -> Model:
    """Train for the recipe's steps, going on from the folder's checkpoint if it has one."""
    network, checkpoint = architecture(recipe.architecture), folder / f"{name}.weights.h5"
    with (strategy or default_strategy()).scope():
        model = _compiled(recipe)
        if checkpoint.exists():
            model.load_weights(checkpoint)
    done = int(model.optimizer.iterations.numpy())

    def batches(steps: range) -> Iterator[tuple[Array, Array]]:
        for step in steps:
            yield batch(sets, network, model.output_shape[1], recipe.batch, recipe.seed, step)

    shapes = tuple(
        tf.TensorSpec((recipe.batch, *shape[1:])) for shape in (model.input_shape, model.output_shape)
    )
    with tqdm(total=recipe.steps, initial=done, desc="Training", unit=" steps", mininterval=1) as progress:
        tick = keras.callbacks.LambdaCallback(on_train_batch_end=lambda batch, logs: progress.update())
        for first in range(done, recipe.steps, recipe.checkpoint_steps):
            steps = range(first, min(first + recipe.checkpoint_steps, recipe.steps))
            data = tf.data.Dataset.from_generator(lambda steps=steps: batches(steps), output_signature=shapes)
            history = model.fit(
                data.prefetch(2), steps_per_epoch=len(steps), shuffle=False, verbose=0, callbacks=[tick]
            )
            progress.set_postfix(loss=f"{history.history['loss'][-1]:.4f}")
            partial = folder / "partial.weights.h5"
            model.save_weights(partial)
            partial.replace(checkpoint)
    return model
