import json

from PIL import Image

from edge.timing import Timing, stage, time_in_turns


def test_percentiles_are_of_the_runs_and_of_each_stage():
    timing = Timing.of(range(100), [{"tag": 2.0 * run} for run in range(100)])
    assert (timing.p50_ms, timing.p95_ms, timing.stages) == (50, 95, {"tag": Timing(100, 190)})


def test_jobs_take_turns_after_a_round_to_warm_up():
    calls = []

    def staged():
        with stage("tag"):
            calls.append("b")

    timings = time_in_turns({"a": lambda: calls.append("a"), "b": staged}, 2)
    assert calls == ["a", "b"] * 3
    assert (list(timings["a"].stages), list(timings["b"].stages)) == ([], ["tag"])


def test_the_quick_benchmark_reports_every_stage_and_a_cold_start(skinread, tmp_path):
    ran = skinread("bench", "--quick", "--rounds", 1, "--out", tmp_path)
    assert (ran.status, ran.err) == (0, "")
    assert "cv2.imread" in ran.out
    warm, cold, _ = json.loads((tmp_path / "bench.json").read_text())["paths"]
    assert list(warm["stages"]) == ["decode", "tag", "surface", "unwrap", "network", "measure", "sites"]
    assert (warm["limit"], cold["limit"], cold["baseline"]) == (1.5, 2, "importing and decoding")
    with Image.open(tmp_path / "bench.png") as chart:
        assert len(chart.getcolors(10_000)) > 8
