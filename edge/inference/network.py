"""A loaded network, and the quickest way to run it on several inputs."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

from edge.arrays import Array
from edge.inference.runtimes import Runtime


class Network:
    """`run` shares one input among the threads, which then wait for each other at every layer."""

    def __init__(self, runtime: Runtime, model: bytes, threads: int) -> None:
        self._runtime, self._model, self.threads = runtime, model, threads
        self.run = runtime.load(model, threads)

    def run_all(self, inputs: Sequence[Array], beside_other_work: bool) -> Iterator[Array]:
        """The outputs in order. The work may start at once, or only as they are asked for."""
        if self.threads > 1 and (beside_other_work or len(inputs) >= 2 * self.threads):
            return self._run_on_copies(inputs)
        return map(self.run, inputs)

    @cached_property
    def _run_on_copies(self) -> Callable[[Sequence[Array]], Iterator[Array]]:
        from concurrent.futures import ThreadPoolExecutor

        each = self.threads if self._runtime.shares_threads else 1
        idle = [self._runtime.load(self._model, each) for _ in range(self.threads)]

        def run(batch: Array) -> Array:
            copy = idle.pop()
            try:
                return copy(batch)
            finally:
                idle.append(copy)

        return partial(ThreadPoolExecutor(self.threads).map, run)
