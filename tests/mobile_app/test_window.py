import os
import subprocess
import sys

import pytest
from kivy.core.window import Window

from mobile_app.platform.desktop import Desktop
from mobile_app.tools import visit

# The command with Kivy's own loop, which is ended once it has drawn a frame.
COMMAND = """
import sys
from edge.cli import main
from mobile_app import window

def open_window(*args, real=window.open_window):
    real(*args)
    from kivy.app import App
    from kivy.core.window import Window
    def report(*args):
        app = App.get_running_app()
        if app and app.clinic:
            print(type(app.screen).__name__, app.clinic.store.practice, Window.size)
            app.stop()
    Window.bind(on_flip=report)

window.open_window = open_window
sys.exit(main())
"""


@pytest.mark.parametrize("size", [(800, 480), (1100, 720)])  # a phone's is in the test of the staged files
def test_every_screen_fits_and_can_be_touched(nurse, size, tmp_path, monkeypatch):
    def stop(name):
        faults.extend(f"{name}: {fault}" for fault in nurse.layout_faults())
        seen.add(name)

    faults, seen = [], set()
    nurse.close()
    monkeypatch.setattr("edge.practice.speed.ROUNDS", 1)
    Window.size = size
    try:
        nurse.__init__(Desktop(tmp_path / "new"))
        nurse.app.device.places = lambda: [tmp_path]
        visit.visit(nurse, stop, tmp_path)
        assert nurse.app.shell.size == list(size)
    finally:
        Window.size = 800, 480
    assert not faults and len(seen) > 40


def test_the_screen_keyboard_types_a_patient(start, tmp_path):
    def keys(*texts):
        for text in texts:
            nurse.tap_widget(
                next(key for key in keyboard.walk(restrict=True) if getattr(key, "text", "") == text)
            )

    nurse = start(Desktop(tmp_path / "records", screen_keyboard=True))
    keyboard = nurse.app.shell.keyboard
    nurse.tap("Find a patient", "New patient")
    keys("⇧", "E", "x", "x", "⌫", "space", "?!#", "äé", "é", "abc", "↵", *"2001-1-11", "↵", "7", "↵")
    assert nurse.sees("Ex é") and nurse.sees("Born 2001-01-11 · No. 7") and keyboard.height == 0


def test_the_command_opens_the_app_and_leaves_no_log(tmp_path):
    command = [sys.executable, "-c", COMMAND, "app", "--practice", "--size", "360x640"]
    home = {"HOME": str(tmp_path), "SKINREAD_STORE": "", "MESA_SHADER_CACHE_DISABLE": "true"}
    ran = subprocess.run(command, capture_output=True, text=True, env=os.environ | home)
    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "Today True (360, 640)\n", "")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]

    ran = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | home | {"SDL_VIDEODRIVER": "none"}
    )
    assert (
        ran.returncode == 2 and "No window can be opened" in ran.stderr and len(ran.stderr.splitlines()) == 1
    )
