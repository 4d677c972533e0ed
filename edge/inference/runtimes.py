"""LiteRT, ONNX Runtime and OpenCV behind one interface: a float array in, and a float array out."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import cv2
import numpy as np

from edge.arrays import Array
from edge.errors import SkinreadError
from edge.quiet import quiet

Run = Callable[[Array], Array]
_FLOATS = ("float16", "float32")


@dataclass(frozen=True)
class Runtime:
    module: str
    install: str
    suffix: str
    precisions: tuple[str, ...]  # that it runs well, the fastest first
    load: Callable[[bytes, int], Run]
    shares_threads: bool = False  # one count of threads holds for the whole process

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
    if cv2.getNumThreads() != threads:  # or it would restart threads that may be at work
        cv2.setNumThreads(threads)
    with quiet():
        network = cv2.dnn.readNetFromTFLite(np.frombuffer(model, np.uint8))

    def run(batch: Array) -> Array:
        network.setInput(np.ascontiguousarray(batch.transpose(0, 3, 1, 2)))
        return network.forward().transpose(0, 2, 3, 1)

    return run


# The first of these that is usable is the platform's default.
RUNTIMES = {
    "litert": Runtime("ai_edge_litert", "ai-edge-litert", "tflite", ("int8", *_FLOATS), _litert),
    "tflite-runtime": Runtime(
        "tflite_runtime", '. tflite-runtime "numpy<2"', "tflite", _FLOATS, _tflite_runtime
    ),
    "opencv": Runtime("cv2", "opencv-python-headless", "tflite", _FLOATS, _opencv, shares_threads=True),
    "onnx": Runtime("onnxruntime", '".[onnx]"', "onnx", ("int8", "float32"), _onnx),
}


def usable_runtimes() -> list[str]:
    """tflite-runtime installs beside NumPy 2, and then crashes."""
    installed = [name for name, runtime in RUNTIMES.items() if find_spec(runtime.module)]
    return [name for name in installed if name != "tflite-runtime" or np.__version__.startswith("1.")]


def choose_runtime(name: str | None) -> str:
    if name is None:
        return usable_runtimes()[0]
    if name not in RUNTIMES:
        raise SkinreadError("no-runtime", f"There is no runtime {name}. Choose from: {', '.join(RUNTIMES)}.")
    if name not in usable_runtimes():
        raise SkinreadError(
            "no-runtime",
            f"The {name} runtime or what it needs isn't installed. "
            f"Run pip install {RUNTIMES[name].install} in the skinread folder.",
        )
    return name


def choose_threads(threads: int | None) -> int:
    if threads is not None and not 1 <= threads <= 256:
        raise SkinreadError("bad-threads", "Give from 1 to 256 threads.")
    # A phone's further cores are slow ones, which hold the others back.
    return threads or min(4, cv2.getNumberOfCPUs())
