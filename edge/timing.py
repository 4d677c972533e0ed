"""Where a reading's time goes."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import perf_counter

_stages_ms: ContextVar[dict[str, float] | None] = ContextVar("stages_ms", default=None)


@contextmanager
def record_stages() -> Iterator[dict[str, float]]:
    """Collect the milliseconds spent in each stage of whatever runs inside."""
    stages_ms: dict[str, float] = {}
    token = _stages_ms.set(stages_ms)
    try:
        yield stages_ms
    finally:
        _stages_ms.reset(token)


@contextmanager
def stage(name: str) -> Iterator[None]:
    start = perf_counter()
    yield
    if (stages_ms := _stages_ms.get()) is not None:
        stages_ms[name] = stages_ms.get(name, 0.0) + 1000 * (perf_counter() - start)
