"""Works the real app through its window, with touches and keys, as a person would."""

import time
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import count
from typing import Any

from kivy.base import EventLoop
from kivy.clock import Clock
from kivy.core.window import Window
from kivy.graphics.opengl import GL_RGBA, GL_UNSIGNED_BYTE, glFinish, glReadPixels
from kivy.input.motionevent import MotionEvent
from kivy.lang import Builder
from kivy.uix.widget import Widget
from PIL import Image

from edge.arrays import Point
from edge.records import clock
from mobile_app import theme
from mobile_app.app import SkinreadApp
from mobile_app.platform import Device
from mobile_app.widgets.basic import Scroll, Text
from mobile_app.widgets.controls import Field, Tappable
from mobile_app.widgets.photo_view import PhotoView

_PATIENCE_SECONDS = 120
_ids = count()


class Finger(MotionEvent):
    """It comes down `after` so many seconds, on a clock that only fingers move."""

    seconds = 0.0

    def __init__(self, at: Sequence[float], after: float = 1) -> None:
        Finger.seconds += after
        super().__init__("robot", next(_ids), at, is_touch=True, type_id="touch")
        self.profile = ["pos"]
        EventLoop.post_dispatch_input("begin", self)

    def depack(self, at: Sequence[float]) -> None:
        self.sx, self.sy = at[0] / (Window.width - 1), at[1] / (Window.height - 1)
        super().depack(at)

    def slide(self, to: Sequence[float]) -> None:
        self.dispatch_done()
        self.move(to)
        EventLoop.post_dispatch_input("update", self)

    def lift(self) -> None:
        EventLoop.post_dispatch_input("end", self)


class Robot:
    """Its clock moves only when it waits."""

    def __init__(self, device: Device, at: datetime | None = None, draws: bool = True) -> None:
        self.at, self.draws = at or clock.now(), draws
        Clock._max_fps = 0
        self.app = SkinreadApp(device, now=self.now)
        self.app._run_prepare()
        self.app.shell.taps.seconds = lambda: Finger.seconds
        self.settle()

    def now(self) -> datetime:
        return self.at

    def close(self) -> None:
        self.app.shell.clear()
        self.app.dispatch("on_stop")
        Window.remove_widget(self.app.root)

    def frame(self) -> None:
        Clock.tick()
        Clock.tick_draw()
        Builder.sync()

    def settle(self) -> None:
        """Until the work is done and the screen stands still."""
        self.until(lambda: not self.app.jobs)
        self.app.worker.submit(int).result()
        self.app.tick()
        self.frame()
        if self.app.jobs:
            return self.settle()
        if self.draws:
            Window.dispatch("on_draw")
            glFinish()
        return None

    def until(self, holds: Callable[[], object]) -> None:
        limit = time.monotonic() + _PATIENCE_SECONDS
        self.frame()
        while not holds():
            assert time.monotonic() < limit, f"Still waiting, at {self.texts()}"
            time.sleep(0.001)
            self.frame()

    def wait(self, **span: float) -> None:
        """With a touch at the end, so that the app doesn't lock."""
        self.at += timedelta(**span)
        Finger((1, Window.height - 2)).lift()
        self.settle()

    def widgets(self, kind: type = Widget) -> Iterator[Any]:
        """Those of the topmost sheet, if there is one."""
        root = self.app.shell.sheets[-1] if self.app.shell.sheets else self.app.shell
        return (one for one in root.walk(restrict=True) if isinstance(one, kind))

    def texts(self) -> list[str]:
        return [one.text for one in self.widgets(Text)]

    def sees(self, text: str) -> bool:
        return any(text in one for one in self.texts())

    def target(self, text: str) -> Widget | None:
        """What can be tapped and has this text, or else begins with it."""
        live = [
            one for one in self.widgets(Text) if any(isinstance(w, Tappable) and w.action for w in _line(one))
        ]
        found = [one for one in live if one.text == text] or [
            one for one in live if one.text.startswith(text)
        ]
        return found[0] if found else None

    def tap(self, *texts: str) -> None:
        for text in texts:
            widget = self.target(text)
            assert widget, f"Nothing to tap says {text!r}, among {self.texts()}"
            self.tap_widget(widget)

    def tap_widget(self, widget: Widget, done: Callable[[], object] = lambda: True) -> None:
        for scroll in (one for one in _line(widget) if isinstance(one, Scroll)):
            if scroll.column.height > scroll.height:
                scroll.scroll_to(widget, animate=False)
            self.frame()
        Finger(widget.to_window(*widget.center)).lift()
        self.until(done)
        self.settle()

    def type(self, name: str, text: str) -> None:
        (field,) = (one for one in self.widgets(Field) if one.name == name)
        self.tap_widget(field)
        assert field.focus
        field.text = ""
        Window.dispatch("on_textinput", text)
        self.settle()

    def press(self, code: int, letter: str | None = None) -> None:
        Window.dispatch("on_key_down", code, 0, letter, [])
        Window.dispatch("on_key_up", code, 0)
        self.settle()

    @property
    def view(self) -> PhotoView:
        view: PhotoView = next(self.widgets(PhotoView))
        return view

    def on_window(self, at_px: Point) -> Point:
        at = self.view.to_screen(at_px).tolist()
        assert self.view.collide_point(*at), f"{at_px} is out of view"
        x, y = self.view.to_window(*at)
        return x, y

    def stroke(self, *points_px: Point) -> None:
        """On the photo. One point makes a tap."""
        first, *rest = map(self.on_window, points_px)
        finger = Finger(first)
        for point in rest:
            finger.slide(point)
        finger.lift()
        self.settle()

    def screenshot(self) -> Image.Image:
        Window.dispatch("on_draw")
        pixels = glReadPixels(0, 0, *Window.size, GL_RGBA, GL_UNSIGNED_BYTE)
        return Image.frombytes("RGBA", tuple(Window.size), pixels, "raw", "RGBA", 0, -1).convert("RGB")

    def layout_faults(self) -> list[str]:
        """Touch targets that are too small, and text that runs out of the window or out of its place."""
        faults = []
        for widget in self.widgets():
            name = getattr(widget, "text", type(widget).__name__)
            left, bottom = widget.to_window(*widget.pos)
            scrolls = any(isinstance(one, Scroll) for one in _line(widget))
            if isinstance(widget, Tappable | Field) and min(widget.size) < theme.TOUCH - 0.5:
                faults.append(f"{name}: {widget.size} is too small to touch")
            if isinstance(widget, Text) and widget.text:
                if left < -0.5 or left + widget.width > Window.width + 0.5 or (bottom < -0.5 and not scrolls):
                    faults.append(f"{name}: outside the window")
                room = widget.width - widget.padding[0] - widget.padding[2]
                words = [word for word in widget.text.split() if len(word) < 30]  # a hash or a path may break
                if any(widget._label.get_extents(word)[0] > room + 1 for word in words):
                    faults.append(f"{name}: a word is wider than its place")
                if widget.fit and widget.right > widget.parent.right + 0.5:
                    faults.append(f"{name}: wider than its row")
        return faults


def _line(widget: Widget) -> Iterator[Widget]:
    """A widget and its parents."""
    while isinstance(widget, Widget):
        yield widget
        widget = widget.parent
