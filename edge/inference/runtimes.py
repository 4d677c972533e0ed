"""LiteRT, ONNX Runtime and OpenCV behind one interface: a float array in, and a float array out."""

import os
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edge.arrays import Array
from edge.errors import SkinreadError

Run = Callable[[Array], Array]
_FLOATS = ("float16", "float32")


@dataclass(frozen=True)
class Runtime:
    module: str
    install: str
    suffix: str
    precisions: tuple[str, ...]  # that it runs well, the fastest first
    load: Callable[[bytes, int], Run]

    def file(self, precision: str | None = None) -> str:
        return f"{precision or self.precisions[0]}.{self.suffix}"

    def files(self, among: Container[str]) -> dict[str, str]:
        """By precision."""
        return {
            precision: self.file(precision) for precision in self.precisions if self.file(precision) in among
        }


def _interpret(interpreter: Any) -> Run:
    interpreter.allocate_tensors()
    (source,), (result,) = interpreter.get_input_details(), interpreter.get_output_details()
    (step, zero), (result_step, result_zero) = source["quantization"], result["quantization"]

    def run(batch: Array) -> Array:
        if step:
            rows = batch.reshape(-1, batch.shape[-2] * batch.shape[-1])
            batch = cv2.addWeighted(rows, 1 / step, rows, 0, zero, dtype=cv2.CV_8S).reshape(batch.shape)
        interpreter.set_tensor(source["index"], batch)
        interpreter.invoke()
        output: Array = interpreter.get_tensor(result["index"])
        return (output.astype(np.float32) - result_zero) * result_step if result_step else output

    return run


def _litert(model: bytes, threads: int) -> Run:
    from ai_edge_litert.interpreter import Interpreter

    with quiet():
        return _interpret(Interpreter(model_content=model, num_threads=threads))


def _tflite_runtime(model: bytes, threads: int) -> Run:
    from tflite_runtime.interpreter import Interpreter

    with quiet():
        return _interpret(Interpreter(model_content=model, num_threads=threads))


def _onnx(model: bytes, threads: int) -> Run:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Spinning threads would take the cores from the steps between tiles.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    name = session.get_inputs()[0].name
    return lambda batch: np.asarray(session.run(None, {name: batch})[0])


def _opencv(model: bytes, threads: int) -> Run:
    cv2.setNumThreads(threads)
    with quiet():
        network = cv2.dnn.readNetFromTFLite(np.frombuffer(model, np.uint8))

    def run(batch: Array) -> Array:
        network.setInput(np.ascontiguousarray(batch.transpose(0, 3, 1, 2)))
        return network.forward().transpose(0, 2, 3, 1)

    return run


@contextmanager
def quiet() -> Iterator[None]:
    """These libraries announce themselves on standard error from C++, where only a refusal belongs."""
    kept = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


# The first of these that is installed, apart from ONNX Runtime, is the platform's default.
RUNTIMES = {
    "litert": Runtime("ai_edge_litert", "ai-edge-litert", "tflite", ("int8", *_FLOATS), _litert),
    "tflite-runtime": Runtime("tflite_runtime", "tflite-runtime", "tflite", _FLOATS, _tflite_runtime),
    "opencv": Runtime("cv2", "opencv-python-headless", "tflite", _FLOATS, _opencv),
    "onnx": Runtime("onnxruntime", '".[onnx]"', "onnx", ("int8", "float32"), _onnx),
}


def choose_runtime(name: str | None) -> str:
    if name is None:
        return next(name for name, runtime in RUNTIMES.items() if find_spec(runtime.module))
    if name not in RUNTIMES:
        raise SkinreadError("no-runtime", f"There is no runtime {name}. Choose from: {', '.join(RUNTIMES)}.")
    if not find_spec(RUNTIMES[name].module):
        raise SkinreadError(
            "no-runtime",
            f"The {name} runtime isn't installed. "
            f"Run pip install {RUNTIMES[name].install} in the skinread folder.",
        )
    return name


def choose_threads(threads: int | None) -> int:
    if threads is not None and not 1 <= threads <= 256:
        raise SkinreadError("bad-threads", "Give from 1 to 256 threads.")
    # A phone's further cores are slow ones, which hold the others back.
    return threads or min(4, cv2.getNumberOfCPUs())
