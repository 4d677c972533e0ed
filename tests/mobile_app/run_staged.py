"""Run as `python -I -S run_staged.py STAGE PACKAGES FOLDER`, so that nothing else can be imported."""

import importlib.util
import os
import runpy
import sys
from pathlib import Path

stage, packages, folder = map(Path, sys.argv[1:])
here = Path(__file__).parent
sys.path += [str(stage), str(packages)]
sys.modules["PIL._imagingcms"] = None  # python-for-android builds Pillow without it
os.chdir(stage)

# The robot is the one thing that comes from the checkout.
spec = importlib.util.spec_from_file_location(
    "mobile_app.tools", here.parents[1] / "mobile_app/tools/__init__.py"
)
sys.modules[spec.name] = importlib.util.module_from_spec(spec)

from mobile_app.window import open_window  # noqa: E402

open_window((360, 640))
runpy.run_path(str(here / "stand_in.py"))["install"](folder)

from edge.records.record import PatchTest, PrickTest  # noqa: E402
from mobile_app.app import SkinreadApp  # noqa: E402
from mobile_app.tools.robot import Robot  # noqa: E402
from mobile_app.tools.visit import visit  # noqa: E402


def run(app):
    def stop(name):
        assert not robot.layout_faults(), (name, robot.layout_faults())
        if name == "history":
            (prick,), (patch,) = (robot.app.clinic.store.signed(kind) for kind in (PrickTest, PatchTest))
            print(prick.reading.model.runtime, prick.reading.sites[3].result, patch.reading.model.runtime)

    robot = Robot(app.device, draws=False)
    visit(robot, stop, folder)
    robot.close()


SkinreadApp.run = run
runpy.run_path("main.py", run_name="__main__")

from edge.panels import load_panel  # noqa: E402

for table in ("panel.csv", "panel.xlsx"):
    print(load_panel(folder / table).sites[0].allergen)
ours = [module for name, module in sys.modules.items() if name.startswith(("edge", "mobile_app"))]
assert all(Path(module.__file__).is_relative_to(stage) for module in ours if ".tools" not in module.__name__)
