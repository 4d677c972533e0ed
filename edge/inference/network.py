"""A network that takes pictures of any size, and the quickest way to run it on several."""

import math
import struct
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from threading import Lock
from typing import TYPE_CHECKING

from edge.arrays import Array
from edge.errors import SkinreadError
from edge.inference.runtimes import Run, Runtime

if TYPE_CHECKING:
    from concurrent.futures import Executor

_KEPT_PX = 600_000  # a loaded copy holds memory in proportion to its picture
_SMALL_BYTES = 5_000_000
_SIZE = struct.Struct("<2i")
_Setting = tuple[tuple[int, ...], int]  # height and width; threads


def resized(model: bytes, offsets: Sequence[int], size_px: tuple[int, ...]) -> bytes:
    """A TFLite file for another size of input. One that took any size would run at half the speed.

    Each offset is that of a height and width in the file, and the first is the input's.
    """
    content, saved_px = bytearray(model), _SIZE.unpack_from(model, offsets[0])
    for offset in offsets:
        sides = zip(_SIZE.unpack_from(model, offset), size_px, saved_px, strict=True)
        _SIZE.pack_into(content, offset, *(side * wanted // saved for side, wanted, saved in sides))
    return bytes(content)


@contextmanager
def _refusing() -> Iterator[None]:
    """The file was checked by its hash, so what fails is nearly always a lack of memory."""
    try:
        yield
    except RuntimeError as error:
        raise SkinreadError(
            "model-failed", f"The model couldn't run ({error}). Close other programs to free memory."
        ) from error


class Network:
    """A copy is loaded for each size, and recent ones are kept. A file with no `size_offsets` takes any."""

    def __init__(self, runtime: Runtime, model: bytes, size_offsets: Sequence[int], threads: int) -> None:
        self._runtime, self._model, self._size_offsets, self.threads = runtime, model, size_offsets, threads
        self._idle: list[tuple[_Setting, Run]] = []
        self._lock = Lock()
        # Threads that share an input wait for each other at every layer, which slows a small network.
        self._workers = 1 if runtime.shares_threads or len(model) > _SMALL_BYTES else threads

    def run(self, batch: Array) -> Array:
        return self._run(self.threads, batch)

    def run_all(self, inputs: Sequence[Array], beside_other_work: bool) -> Iterator[Array]:
        """The outputs in order. The work may start at once, or only as they are asked for."""
        if self.threads == 1 or not (beside_other_work or len(inputs) >= 2 * self.threads):
            return map(self.run, inputs)
        with _refusing():
            return self._pool.map(partial(self._run, self.threads // self._workers), inputs)

    @cached_property
    def _pool(self) -> "Executor":
        from concurrent.futures import ThreadPoolExecutor

        return ThreadPoolExecutor(self._workers)

    def _run(self, threads: int, batch: Array) -> Array:
        setting = (batch.shape[1:3] if self._size_offsets else (), threads)
        with _refusing():
            run = self._take(setting)
            output = run(batch)
        with self._lock:
            self._idle.append((setting, run))
            while (
                len(self._idle) > self._workers and sum(math.prod(px) for (px, _), _ in self._idle) > _KEPT_PX
            ):
                del self._idle[0]
        return output

    def _take(self, setting: _Setting) -> Run:
        with self._lock:
            for index, (own, _) in enumerate(self._idle):
                if own == setting:
                    return self._idle.pop(index)[1]
        size_px, threads = setting
        model = resized(self._model, self._size_offsets, size_px) if self._size_offsets else self._model
        return self._runtime.load(model, threads)
