"""Timing whole processes, and describing the device that they run on."""

import json
import os
import platform
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from importlib.metadata import distributions
from multiprocessing import get_context
from pathlib import Path
from typing import Any

SKINREAD = "import sys; from edge.cli import main; sys.exit(main())"
# A child's peak memory starts from its parent's, so a bare interpreter stands between.
_LAUNCHER = """
import json, os, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, "-c", *json.load(sys.stdin)], stdout=subprocess.DEVNULL, check=True)
wall, used, peak = time.perf_counter() - start, os.times(), None
if os.name == "posix":
    import resource
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit / 1e6
print(json.dumps([1000 * wall, (used.children_user + used.children_system) / wall, peak]))
"""
_PACKAGES = ("skinread", "numpy", "opencv", "pillow", "ai-edge-litert", "tflite-runtime", "onnxruntime")


@dataclass(frozen=True)
class Usage:
    wall_ms: float
    busy_cores: float
    peak_mb: float | None  # of the largest process; Windows doesn't say


def run_python(code: str, arguments: Sequence[object] = ()) -> Usage:
    words = json.dumps([code, *map(str, arguments)])
    done = subprocess.run(
        [sys.executable, "-S", "-c", _LAUNCHER], input=words, stdout=subprocess.PIPE, text=True, check=True
    )
    return Usage(*json.loads(done.stdout))


def apart(function: Callable[..., object], *arguments: object) -> None:
    """In a process of its own, since the memory that it leaves behind would change later times."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(function, *arguments).result()


def describe_device() -> dict[str, Any]:
    cpu_info = Path("/proc/cpuinfo")
    lines = cpu_info.read_text(encoding="utf-8").splitlines() if cpu_info.exists() else []
    facts = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in lines)}
    flags = facts.get("flags", facts.get("Features", "")).split()
    return {
        "processor": facts.get("Model") or facts.get("model name") or platform.processor(),
        "int8_instructions": [flag for flag in flags if flag.endswith(("vnni", "asimddp", "i8mm"))],
        "cores": os.cpu_count(),
        "system": f"{platform.system()} {platform.machine()}",
        "python": platform.python_version(),
        "packages": {
            one.name: one.version
            for one in distributions()
            if one.name.replace("_", "-").startswith(_PACKAGES)
        },
    }
