"""`make check-wheel`: the wheel holds the product and nothing else, and works on its own."""

from pathlib import PurePosixPath
from zipfile import ZipFile

import pytest

from tests.install.base import BaseCommands
from tests.install.installs import Install, source_files

PACKAGES = ("edge/", "train/", "export/", "mobile_app/", "benchmarks/")
BUILDS_THE_APK = "mobile_app/android/"
DATA_KINDS = {
    "edge/models": {".json", ".tflite", ".onnx", ".npz"},
    "edge/panels/data": {".csv", ".txt"},
    "edge/practice": {".jpg", ".json"},
    "edge/reports/fonts": {".ttf", ""},
    "train/wheal/shipped": {".npz"},
    "mobile_app": {".kv", ".png", ".mo", ".po", ".pot"},
}


def is_product(name):
    suffix = PurePosixPath(name).suffix
    is_data = any(name.startswith(f"{folder}/") and suffix in kinds for folder, kinds in DATA_KINDS.items())
    return is_data or (name.startswith(PACKAGES) and suffix == ".py" and not name.startswith(BUILDS_THE_APK))


def test_the_wheel_holds_the_code_and_its_data_and_nothing_else(wheel):
    with ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == set(filter(is_product, source_files()))


@pytest.fixture(scope="module")
def base(wheel, tmp_path_factory):
    return Install.fresh(tmp_path_factory.mktemp("base"), wheel)


class TestFromTheWheel(BaseCommands):
    pass
