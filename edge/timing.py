"""Where a reading's time goes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from time import perf_counter

Job = Callable[[], object]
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


@dataclass(frozen=True)
class Timing:
    p50_ms: float
    p95_ms: float
    stages: dict[str, "Timing"] = field(default_factory=dict)

    @classmethod
    def of(cls, times_ms: Sequence[float], stages: Sequence[Mapping[str, float]] = ()) -> "Timing":
        ordered = sorted(times_ms)
        p50_ms, p95_ms = (round(ordered[int(share * len(ordered))], 3) for share in (0.5, 0.95))
        names = stages[0] if stages else ()
        return cls(p50_ms, p95_ms, {name: cls.of([run.get(name, 0.0) for run in stages]) for name in names})


def time_in_turns(jobs: Mapping[str, Job], rounds: int) -> dict[str, Timing]:
    """After a round to warm up. The jobs take turns, so that other load falls on all alike."""
    runs: dict[str, list[dict[str, float]]] = {name: [] for name in jobs}
    for _ in range(rounds + 1):
        for name, job in jobs.items():
            with record_stages() as stages_ms, stage("whole"):
                job()
            runs[name].append(stages_ms)
    return {name: Timing.of([run.pop("whole") for run in own[1:]], own[1:]) for name, own in runs.items()}
