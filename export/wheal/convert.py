"""A Keras network with static shapes as TFLite files of that size, and ONNX files that take any."""

import contextlib
import io
import logging
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from edge.arrays import Array
from edge.quiet import quiet
from train.wheal.networks import Model


def convert(model: Model, files: Sequence[str], calibration: Sequence[Array]) -> Iterator[tuple[str, bytes]]:
    """Each file, named as `PRECISION.FORMAT`. The int8 ones take their ranges from the calibration inputs."""
    onnx_float = b""
    for file in files:
        precision, suffix = file.split(".")
        with _hushed():
            if suffix == "tflite":
                content = _tflite(model, precision, calibration)
            else:
                onnx_float = onnx_float or _onnx(model)
                content = _onnx_int8(onnx_float, calibration) if precision == "int8" else onnx_float
        yield file, content


@contextlib.contextmanager
def _hushed() -> Iterator[None]:
    logging.disable(logging.WARNING)
    try:
        with quiet(), contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)


def _tflite(model: Model, precision: str, calibration: Sequence[Array]) -> bytes:
    converter = tf.lite.TFLiteConverter.from_keras_model(
        _with_int8_weights(model) if precision == "float16" else model
    )
    if precision != "float32":
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if precision == "float16":
        converter.target_spec.supported_types = [tf.float16]
    if precision == "int8":
        converter.representative_dataset = lambda: ([batch] for batch in calibration)
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = converter.inference_output_type = tf.int8
    return bytes(converter.convert())


def _with_int8_weights(model: Model) -> Model:
    """Float16 stands in where int8 can't run. With the same weights, the two measure more nearly alike.

    Each output channel has its own step, so folding batch normalisation in later leaves them the same.
    """

    def rounded(kernel: Array) -> Array:
        step = np.abs(kernel).max(axis=(0, 1, 2)).clip(1e-30) / 127
        whole_steps: Array = np.rint(kernel / step) * step
        return whole_steps

    twin = keras.models.clone_model(model)
    twin.set_weights([rounded(weights) if weights.ndim == 4 else weights for weights in model.get_weights()])
    return twin


def _onnx(model: Model) -> bytes:
    import tf2onnx

    # Each optimiser pass copies the whole graph, which a network of 500 MB has no room for.
    optimizers: dict[str, object] | None = {} if model.count_params() > 50_000_000 else None
    any_size = keras.models.clone_model(model, keras.Input((None, None, 3), batch_size=1, name="image"))
    any_size.set_weights(model.get_weights())
    signature = [tf.TensorSpec(any_size.input_shape, name="image")]
    graph, _ = tf2onnx.convert.from_keras(any_size, signature, opset=17, optimizers=optimizers)
    return bytes(graph.SerializeToString())


def _onnx_int8(onnx_float: bytes, calibration: Sequence[Array]) -> bytes:
    from onnxruntime import quantization

    feeds = ({"image": batch} for batch in calibration)

    class Reader(quantization.CalibrationDataReader):  # type: ignore[misc]
        def get_next(self) -> dict[str, Array] | None:
            return next(feeds, None)

    with tempfile.TemporaryDirectory() as folder:
        source, folded, result = (Path(folder, f"{name}.onnx") for name in ("source", "folded", "result"))
        source.write_bytes(onnx_float)
        quantization.quant_pre_process(source, folded, skip_symbolic_shape=True)
        # Without VNNI, x86 adds pairs of products in 16 bits, which full 8-bit weights overflow.
        quantization.quantize_static(
            folded,
            result,
            Reader(),
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
        )
        return result.read_bytes()
