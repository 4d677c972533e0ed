"""Time the app's start and each touch, with no display: python -m benchmarks.latency.app [--size 800x480]"""

import argparse
import json
import subprocess
import sys
from statistics import median
from time import perf_counter

from benchmarks.latency.process import describe_device


def _tour(*arguments: str) -> dict[str, list[float]]:
    command = [sys.executable, "-m", "mobile_app.tools.tour", *arguments]
    times_ms: dict[str, list[float]] = json.loads(subprocess.check_output(command))
    return times_ms


def start_ms(size: str) -> float:
    """From a new process to the first screen drawn, and its exit."""
    began = perf_counter()
    _tour(size, "--start-only")
    return 1000 * (perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", default="800x480")
    parser.add_argument("--rounds", type=int, choices=range(1, 100), default=3, metavar="N")
    args = parser.parse_args()
    started_ms = median(start_ms(args.size) for _ in range(args.rounds))
    tours = [_tour(args.size) for _ in range(args.rounds)]
    touches_ms = {step: median(ms for tour in tours for ms in tour[step]) for step in tours[0]}
    print(f"{describe_device()['processor']}, {args.size}, medians of {args.rounds}, in ms")
    print(f"{started_ms:7.0f}  Start\n{median(touches_ms.values()):7.0f}  The median touch")
    for step, ms in sorted(touches_ms.items(), key=lambda pair: -pair[1]):
        print(f"{ms:7.0f}  {step}")


if __name__ == "__main__":
    main()
