"""Reading each test of a `skinread prick` command, on every core when there are many."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any

import cv2

from edge.cli.output import json_line
from edge.errors import Notice, SkinreadError
from edge.imaging.photo import KeptPhoto
from edge.inference.runtimes import choose_threads
from edge.panels import Panel
from edge.prick.reader import PrickReader
from edge.reports.prick_text import format_reading

Test = Sequence[str | KeptPhoto]
_WORTH_A_PROCESS = 4  # tests; starting one costs about as much as reading that many


@dataclass(frozen=True)
class Order:
    """What to do with each test."""

    model: str
    runtime: str | None
    threads: int | None
    panel: Panel | None
    options: dict[str, Any]
    warnings: tuple[Notice, ...]
    as_json: bool
    with_files: bool


@dataclass(frozen=True)
class Outcome:
    text: str
    files: dict[str, bytes] = field(default_factory=dict)
    rows: Sequence[dict[str, object]] = ()


def read_each(order: Order, tests: Sequence[Test]) -> Iterator[Outcome | SkinreadError]:
    """In the order given. A missing or damaged model is refused once, before any test."""
    reader = PrickReader(order.model, order.runtime, order.threads)
    workers = min(choose_threads(order.threads), len(tests) // _WORTH_A_PROCESS)
    return (
        _in_processes(order, tests, workers) if workers > 1 else (_read(reader, order, one) for one in tests)
    )


def _in_processes(order: Order, tests: Sequence[Test], workers: int) -> Iterator[Outcome | SkinreadError]:
    from collections import deque
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
    from multiprocessing import get_context

    waiting: deque[Future[Outcome | SkinreadError]] = deque()
    try:
        with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
            for photos in tests:
                waiting.append(pool.submit(partial(_read_in_worker, order), photos))
                if len(waiting) > 2 * workers:  # a slow disk or pipe must not let results pile up
                    yield waiting.popleft().result()
            yield from (future.result() for future in waiting)
    except BrokenExecutor as error:
        raise SkinreadError(
            "batch-stopped",
            "A reading was killed, as happens when memory runs out. Run the rest with --threads 1.",
        ) from error


@cache
def _workers_reader(model: str, runtime: str | None) -> PrickReader:
    cv2.setNumThreads(1)
    return PrickReader(model, runtime, threads=1)


def _read_in_worker(order: Order, photos: Test) -> Outcome | SkinreadError:
    return _read(_workers_reader(order.model, order.runtime), order, photos)


def _read(reader: PrickReader, order: Order, photos: Test) -> Outcome | SkinreadError:
    if order.with_files:
        photos = [KeptPhoto(photo) if isinstance(photo, str) else photo for photo in photos]
    try:
        reading = reader.read(photos, order.panel, **order.options)
        reading = replace(reading, warnings=(*reading.warnings, *order.warnings))
        text = json_line(reading.to_json()) if order.as_json else format_reading(reading) + "\n"
        if not order.with_files:
            return Outcome(text)
        from edge.reports.files import report_files
        from edge.reports.report import prick_report
        from edge.reports.results import result_rows

        report = prick_report(reading, photos)
        return Outcome(text, report_files(report), list(result_rows(report)))
    except SkinreadError as error:
        return error
