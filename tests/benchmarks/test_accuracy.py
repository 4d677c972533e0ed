"""A few scenes of each benchmark. The whole ones are in the docs."""

from dataclasses import replace

import pytest

from benchmarks.accuracy import attribution, pen, sizes
from benchmarks.accuracy.trial import Bench


@pytest.fixture(scope="module")
def bench(reader, materials):
    return Bench(reader, materials)


def figures(benchmark, bench, scenes):
    return benchmark.summarise(row for seed in range(scenes) for row in benchmark.trial(bench, seed))


def test_no_wheal_goes_silently_to_the_wrong_allergen_and_no_hidden_site_is_flat(bench):
    outcomes = figures(attribution, bench, 20)["outcomes"]
    assert (outcomes["wrong allergen, unflagged"], outcomes["hidden site called flat"]) == (0, 0)
    assert outcomes["right"] > 120
    assert outcomes["unreadable"] > 5


def test_the_benchmark_catches_a_reader_that_swaps_the_columns(bench):
    class Swapping:
        def read(self, *args, **options):
            reading = bench.reader.read(*args, **options)
            return replace(reading, sites=reading.sites[5:] + reading.sites[:5])

    outcomes = figures(attribution, replace(bench, reader=Swapping()), 2)["outcomes"]
    assert outcomes["wrong allergen, unflagged"] > 0


def test_pen_rings_are_true_on_flat_and_curved_skin(bench):
    for case in figures(pen, bench, 6).values():
        assert case["rings"] > 0
        assert (case["missed"], case["over_limit_unflagged"]) == (0, 0)


def test_size_intervals_hold_the_true_size(bench):
    found = figures(sizes, bench, 8)
    assert found["measured"] > 0.8 * found["wheals"]
    assert found["interval_coverage"] >= 0.85
