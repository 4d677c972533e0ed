"""Every path's time, as a ratio to a baseline that takes turns with it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from time import perf_counter
from typing import Any

import cv2
from tqdm import tqdm

from benchmarks.latency import everyday, paper, patch
from benchmarks.latency.photos import MAIN, Case, cases, take
from benchmarks.latency.process import SKINREAD, apart, describe_device, run_python
from edge.inference.bundle import open_bundle, shipped_models
from edge.inference.runtimes import RUNTIMES, choose_runtime, usable_runtimes
from edge.practice import PANEL
from edge.prick.reader import PrickReader
from edge.prick.segment import KIND
from edge.timing import Job, Timing, time_in_turns

Row = dict[str, Any]
_IMREAD = "cv2.imread"
_SLOW_ROUNDS = 5


def _against_first(timings: Mapping[str, Timing], limits: Mapping[str, float | None]) -> list[Row]:
    """`limits` are the targets: the largest ratios that meet them."""
    (baseline, base), *others = timings.items()
    return [
        {"path": name, **asdict(timing), "baseline": baseline, "baseline_ms": base.p50_ms}
        | {"ratio": round(timing.p50_ms / base.p50_ms, 3), "limit": limits.get(name)}
        for name, timing in others
    ]


@dataclass(frozen=True)
class Suite:
    folder: Path
    threads: int
    rounds: int

    @cached_property
    def reader(self) -> PrickReader:
        cv2.setNumThreads(self.threads)
        return PrickReader(threads=self.threads)

    def quick(self) -> Row:
        device = describe_device() | {"threads": self.threads, "runtime": self.reader.model.runtime}
        return {"device": device, "paths": [*self._warm(MAIN), *self._cold()]}

    def whole(self, sustain_s: float, batch: int) -> Row:
        figures = self.quick()
        steps: list[Callable[[], list[Row]]] = [partial(self._warm, name) for name in cases() if name != MAIN]
        steps += [self._everyday, self._patch, self._forest, self._paper]
        for step in tqdm(steps, "Timing", disable=None):
            figures["paths"] += step()
        return figures | {
            "models": list(self._models()),
            "sustained": self._sustained(sustain_s),
            "batches": [self._batch(count) for count in (max(2, batch // 10), batch)],
        }

    def _photo(self, name: str) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        path = self.folder / f"{name}.jpg"
        if not path.exists():
            apart(take, cases()[name], 1, path)
        return path

    def _read(self, name: str, reader: PrickReader | None = None) -> Job:
        case = cases()[name]
        return partial((reader or self.reader).read, self._photo(name), case.panel, **case.options)

    def _decode(self, name: str = MAIN) -> dict[str, Job]:
        return {_IMREAD: partial(cv2.imread, str(self._photo(name)))}

    def _command(self, case: Case) -> list[object]:
        return ["--json", "--threads", self.threads, *case.arguments(self.folder / "panel.csv")]

    def _warm(self, name: str) -> list[Row]:
        case = cases()[name]
        timings = time_in_turns(self._decode(name) | {name: self._read(name)}, self.rounds)
        usage = run_python(SKINREAD, ["prick", self._photo(name), *self._command(case)])
        return [row | {"peak_mb": usage.peak_mb} for row in _against_first(timings, {name: case.limit})]

    def _cold(self) -> list[Row]:
        module = RUNTIMES[choose_runtime(None)].module
        runtime = module if module == "cv2" else f"{module}.interpreter"
        photo, name = self._photo(MAIN), f"{MAIN}, cold process"
        own_panel = ["prick", photo, *self._command(cases()[MAIN])]
        commands: dict[str, tuple[str, list[object]]] = {
            "importing and decoding": (f"import sys, cv2, {runtime}; cv2.imread(sys.argv[1])", [photo]),
            name: (SKINREAD, [*own_panel[:-1], PANEL]),
            "The same with a panel from CSV": (SKINREAD, own_panel),
        }
        turns = [[run_python(*command) for command in commands.values()] for _ in range(self.rounds // 2 + 1)]
        timings = {key: Timing.of([turn[i].wall_ms for turn in turns]) for i, key in enumerate(commands)}
        rows = _against_first(timings, dict.fromkeys(commands, 2))
        return [row | {"peak_mb": usage.peak_mb} for row, usage in zip(rows, turns[-1][1:], strict=True)]

    def _everyday(self) -> list[Row]:
        jobs = everyday.jobs(self.reader, self._photo(MAIN), cases()[MAIN].panel)
        return _against_first(time_in_turns(self._decode() | jobs, self.rounds), everyday.LIMITS)

    def _patch(self) -> list[Row]:
        return _against_first(
            time_in_turns(patch.photo_jobs(self.folder / "patch"), self.rounds), patch.LIMITS
        )

    def _forest(self) -> list[Row]:
        jobs = patch.forest_jobs() if find_spec("skl2onnx") else {}
        return _against_first(time_in_turns(jobs, self.rounds), patch.LIMITS) if jobs else []

    def _paper(self) -> list[Row]:
        rows = []
        jobs = paper.network_jobs(self.folder, self.threads) if find_spec("tensorflow") else {}
        for precision, job in jobs.items():
            name = f"{MAIN}, against {precision}"
            both = {f"the paper's network, {precision}": job, name: self._read(MAIN)}
            timings = time_in_turns(both, min(self.rounds, _SLOW_ROUNDS))
            rows += _against_first(timings, {name: 0.5 if precision == "int8" else 0.1})
        return rows

    def _models(self) -> Iterator[Row]:
        for model, runtime, threads in product(
            shipped_models(KIND), usable_runtimes(), sorted({1, self.threads})
        ):
            bundle = open_bundle(model, KIND)
            for precision, file in RUNTIMES[runtime].files(bundle.files).items():
                start = perf_counter()
                reader = PrickReader(model, runtime, threads, precision)
                self._read(MAIN, reader)()
                first_ms = 1000 * (perf_counter() - start)
                timing = time_in_turns({file: self._read(MAIN, reader)}, min(self.rounds, _SLOW_ROUNDS))[file]
                yield {"model": model, "precision": precision, "runtime": runtime, "threads": threads} | {
                    "size_mb": round((bundle.folder / file).stat().st_size / 1e6, 2),
                    "simulated_dice": bundle.accuracy[file]["dice"],
                    "first_ms": round(first_ms, 1),
                    **asdict(timing),
                }
        cv2.setNumThreads(self.threads)

    def _sustained(self, seconds: float) -> Row:
        """A device that overheats slows down."""
        read, times_ms, begun = self._read(MAIN), list[float](), perf_counter()
        while len(times_ms) < 5 or perf_counter() - begun < seconds:
            start = perf_counter()
            read()
            times_ms.append(1000 * (perf_counter() - start))
        fifth = len(times_ms) // 5
        first_ms, last_ms = (Timing.of(part).p50_ms for part in (times_ms[:fifth], times_ms[-fifth:]))
        return {
            "seconds": seconds,
            "readings": len(times_ms),
            "first_fifth_ms": first_ms,
            "last_fifth_ms": last_ms,
        }

    def _batch(self, photos: int) -> Row:
        usage = run_python(SKINREAD, ["prick", *[self._photo(MAIN)] * photos, *self._command(cases()[MAIN])])
        return {"photos": photos, **asdict(usage)}
