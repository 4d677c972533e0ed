import pytest

from tests.edge.records.clinic import PATCH_PANEL, back
from tests.install.installs import CHECKOUT, pip

pytest.register_assert_rewrite("tests.install.base")


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    pip("wheel", "--no-deps", "--wheel-dir", folder, CHECKOUT)
    (built,) = folder.iterdir()
    return built


@pytest.fixture(scope="session")
def patch_words(tmp_path_factory):
    """The command that reads a simulated back at 48 and 72 hours."""
    folder = tmp_path_factory.mktemp("back")
    sites = [f"{number},{site.row},{site.column}\n" for number, site in enumerate(PATCH_PANEL.sites)]
    (folder / "panel.csv").write_text("".join(["allergen,row,column\n", *sites]))
    words = ["patch", *(folder / f"{hours}.jpg" for hours in back()), "--hours", "48,72"]
    for hours, (content, corners_px) in back().items():
        (folder / f"{hours}.jpg").write_bytes(content)
        words += ["--corners", *(f"{x},{y}" for x, y in corners_px)]
    return [*words, "--panel", folder / "panel.csv"]
