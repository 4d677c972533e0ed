"""Run one of the accuracy benchmarks on every core, and print its figures as JSON."""

import argparse
import json
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

import cv2
from tqdm import tqdm

from benchmarks.accuracy import attribution, pen, sizes
from benchmarks.accuracy.trial import Bench
from edge.prick.reader import DEFAULT_MODEL, PrickReader
from train.simulate.skin import Materials

BENCHMARKS: dict[str, tuple[Any, int]] = {
    "pen": (pen, 192),
    "attribution": (attribution, 1000),
    "sizes": (sizes, 240),
}


@cache
def _bench(model: str, skin: Path | None, spectra: Path | None) -> Bench:
    cv2.setNumThreads(1)
    return Bench(PrickReader(model, threads=1), Materials.load(skin, spectra, held_out=True))


def _trial(args: argparse.Namespace, seed: int) -> Any:
    return BENCHMARKS[args.benchmark][0].trial(_bench(args.model, args.skin, args.spectra), seed)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description=__doc__)
    parser.add_argument("benchmark", choices=BENCHMARKS)
    parser.add_argument("--scenes", type=int)
    parser.add_argument(
        "--first-seed", type=int, default=50_000, help="thresholds were set on seeds below the default"
    )
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument(
        "--skin", type=Path, help="close-ups of skin, of which only the held-out tenth is used"
    )
    parser.add_argument("--spectra", type=Path)
    parser.add_argument("--rows", type=Path, help="also write every result to this JSON file")
    args = parser.parse_args()
    benchmark, scenes = BENCHMARKS[args.benchmark]
    seeds = range(args.first_seed, args.first_seed + (args.scenes or scenes))
    with ProcessPoolExecutor() as pool:
        rows = [
            row
            for rows in tqdm(pool.map(partial(_trial, args), seeds), total=len(seeds), unit=" scenes")
            for row in rows
        ]
    if args.rows:
        args.rows.write_text(json.dumps(rows, default=bool), encoding="utf-8")
    print(json.dumps(benchmark.summarise(rows), indent=2))


if __name__ == "__main__":
    main()
