"""Opening Kivy's window. This comes before any other import of Kivy, which sets itself up as it loads."""

import logging
import os
from pathlib import Path

from edge.errors import SkinreadError


def open_window(size: tuple[int, int] | None = None, fullscreen: bool = False) -> None:
    """Without a `size`, the window and its input are as the system gives them."""
    # Kivy's log and settings would be kept unencrypted in ~/.kivy.
    os.environ.update(KIVY_NO_ARGS="1", KIVY_NO_CONFIG="1", KIVY_NO_FILELOG="1", KIVY_NO_CONSOLELOG="1")
    os.environ.update(KIVY_LOG_MODE="PYTHON", KIVY_WINDOW="sdl2", KIVY_TEXT="sdl2", KIVY_AUDIO="sdl2")
    logging.getLogger("kivy").addHandler(logging.NullHandler())
    logging.getLogger("kivy").propagate = False

    from kivy.config import Config

    Config.setall("kivy", {"exit_on_escape": 0, "window_icon": Path(__file__).with_name("icon.png")})
    if size:
        Config.setall("graphics", {"width": size[0], "height": size[1], "multisamples": 0})
        Config.setall("graphics", {"minimum_width": 320, "minimum_height": 400})
        Config.set("graphics", "fullscreen", "auto" if fullscreen else 0)
        # SDL already reports a touch screen, and Kivy's own reader of it would double every tap.
        Config.remove_option("input", "%(name)s")
        Config.set("input", "mouse", "mouse,disable_multitouch")

    from kivy.clock import Clock
    from kivy.core.window import Window

    if Window is None:
        raise SkinreadError(
            "no-screen", "No window can be opened. Run this on a desktop that has OpenGL, or set DISPLAY."
        )
    Clock.max_iteration = 200  # nested boxes find their heights within one frame
    Window.softinput_mode = "below_target"  # for a phone's keyboard
