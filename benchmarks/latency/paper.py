"""The prick paper's whole FCN-VGG16 at 640×480, as a baseline. Its weights don't affect its time."""

import sys
from concurrent.futures import BrokenExecutor
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.latency.process import apart
from edge.inference.runtimes import RUNTIMES
from edge.timing import Job

_PRECISIONS = ("float32", "int8")
_IMAGE = np.random.default_rng(0).uniform(-1, 1, (1, 480, 640, 3)).astype(np.float32)


def _convert(precision: str, path: Path) -> None:
    from export.wheal.convert import convert
    from train.wheal.networks import architecture

    model = architecture("fcn-vgg16-full").build(_IMAGE.shape[1], _IMAGE.shape[2], batch=1)
    ((_, content),) = convert(model, [f"{precision}.tflite"], [_IMAGE])
    path.with_suffix(".partial").write_bytes(content)
    path.with_suffix(".partial").replace(path)


def network_jobs(folder: Path, threads: int) -> dict[str, Job]:
    """On LiteRT. Converting needs the `train` extra."""
    jobs: dict[str, Job] = {}
    for precision in _PRECISIONS:
        path = folder / f"paper-{precision}.tflite"
        try:
            if not path.exists():
                apart(_convert, precision, path)
        except (BrokenExecutor, MemoryError):
            print("The paper's network was left out: converting it needs 9 GB of memory.", file=sys.stderr)
            break
        jobs[precision] = partial(RUNTIMES["litert"].load(path.read_bytes(), threads), _IMAGE)
    return jobs
