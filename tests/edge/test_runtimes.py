import numpy as np
import pytest

from edge.inference import runtimes


@pytest.mark.parametrize(("numpy", "chosen"), [("1.26.4", "tflite-runtime"), ("2.3.0", "opencv")])
def test_without_litert_tflite_runtime_is_chosen_only_beside_numpy_1(monkeypatch, numpy, chosen):
    monkeypatch.setattr(runtimes, "find_spec", lambda module: module != "ai_edge_litert")
    monkeypatch.setattr(np, "__version__", numpy)
    assert runtimes.choose_runtime(None) == chosen
