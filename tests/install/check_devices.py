"""`make check-devices`: other processors and runtimes give this machine's millimetres and scores."""

from email import message_from_bytes
from zipfile import ZipFile

import pytest
from packaging.requirements import Requirement

from edge import PrickReader, load_panel
from edge.practice import PANEL, PHOTO
from tests.install.arm import arm_install
from tests.install.base import column
from tests.install.installs import Install

SIZES = ("longest_mm", "perpendicular_mm", "mean_mm")
WITHIN_MM = 0.1
PI_32_BIT = {"sys_platform": "linux", "platform_machine": "armv7l", "extra": ""}


def without_litert(folder, wheel, *more):
    """This processor's builds of the packages that a 32-bit Pi would be given."""
    with ZipFile(wheel) as archive:
        (metadata,) = (name for name in archive.namelist() if name.endswith(".dist-info/METADATA"))
        every = map(Requirement, message_from_bytes(archive.read(metadata)).get_all("Requires-Dist"))
    wanted = [
        f"{one.name}{one.specifier}" for one in every if not one.marker or one.marker.evaluate(PI_32_BIT)
    ]
    install = Install.fresh(folder, *wanted, *more)
    install.add("--no-deps", wheel)
    return install


DEVICES = {
    "aarch64": (arm_install, "litert", "litert"),
    "opencv": (without_litert, "opencv", "numpy"),
    "tflite-runtime": (
        lambda folder, wheel: without_litert(folder, wheel, "tflite-runtime==2.14.0", "numpy<2"),
        "tflite-runtime",
        "tflite-runtime",
    ),
}


@pytest.fixture(scope="module", params=DEVICES)
def device(request, wheel, tmp_path_factory):
    """An install, the runtime that it must choose for the network, and one to try the forest on."""
    install, *runtimes = DEVICES[request.param]
    return install(tmp_path_factory.mktemp(request.param), wheel), *runtimes


@pytest.fixture(scope="module")
def arms(shoot_strip):
    sizes = {1: 6, 2: 3, 3: 4, 4: 9, 6: 12, 7: 5, 9: 7}
    return [
        PHOTO,
        *(shoot_strip(sizes, seed=seed, tilt=15 * seed, roll=40 * seed).path for seed in (0, 1)),
    ]


def largest_gap(own, expected):
    assert [value is None for value in own] == [value is None for value in expected]
    return round(max(abs(a - b) for a, b in zip(own, expected, strict=True) if a is not None), 6)


def sizes_mm(readings):
    return [size for reading in readings for name in SIZES for size in column(reading, name)]


def test_the_same_millimetres(device, arms):
    """As from the same model file, which tests the platform, and as from the default one."""
    install, runtime, _ = device
    own = install.json("prick", *arms, "--panel", PANEL)
    ((used, file),) = {(reading["model"]["runtime"], reading["model"]["file"]) for reading in own}
    assert used == runtime
    expected_mm, int8_mm = (
        sizes_mm(PrickReader(precision=precision).read(arm, load_panel(PANEL)).to_json() for arm in arms)
        for precision in (file.removesuffix(".tflite"), "int8")
    )
    gap_mm, from_int8_mm = (largest_gap(sizes_mm(own), other) for other in (expected_mm, int8_mm))
    wheals = sum(map(bool, expected_mm)) // len(SIZES)
    print(f"\n{wheals} wheals on {runtime}: {gap_mm} mm at most from the same file, {from_int8_mm} from int8")
    assert wheals >= 10 and gap_mm <= WITHIN_MM
    assert from_int8_mm <= WITHIN_MM


def test_the_same_patch_scores(device, patch_words, skinread):
    install, _, runtime = device
    (own,), (expected,) = (
        install.json(*patch_words, "--runtime", runtime),
        skinread(*patch_words, "--json").objects,
    )
    gap = largest_gap(column(own, "score"), column(expected, "score"))
    print(f"\n{len(own['sites'])} chambers on {runtime}: the largest difference in score is {gap}")
    assert gap <= 0.02


def test_the_demo_writes_its_reports(device):
    install = device[0]
    (reading,) = install.json("demo")
    assert "positive" in column(reading, "result")
    assert (install.folder / "skinread-demo/report.pdf").read_bytes().startswith(b"%PDF")
