"""A camera's thread: it passes on each frame, with whether a photo taken now would be read."""

import threading
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial

from edge.arrays import Array
from edge.imaging.preview import Preview, check_frame
from mobile_app.platform import Action, Camera
from mobile_app.widgets.taps import soon

_CHECK_SECONDS = 0.25


class Viewfinder:
    """The callbacks run on the interface's thread, and never after `stop`."""

    _camera_free = threading.Lock()

    def __init__(
        self,
        open_camera: Callable[[], Camera],
        seen: Callable[[Array, Preview], object],
        taken: Callable[[bytes], object],
        failed: Callable[[Exception], object],
    ) -> None:
        self.open_camera, self.seen, self.taken, self.failed = open_camera, seen, taken, failed
        self.stopped = self.shooting = self.drawing = False
        threading.Thread(target=self._run, daemon=True).start()

    def shoot(self) -> None:
        self.shooting = True

    def stop(self) -> None:
        self.stopped = True

    def _run(self) -> None:
        try:
            with self._camera_free, closing(self.open_camera()) as camera:
                self._watch(camera)
                if not self.stopped:
                    self._pass_on(partial(self.taken, camera.still()))
        except Exception as error:
            self._pass_on(partial(self.failed, error))

    def _watch(self, camera: Camera) -> None:
        last, checked_at = None, -_CHECK_SECONDS
        while not (self.stopped or self.shooting):
            rgb = camera.frame()
            if rgb is last or self.drawing:  # a slow screen drops frames, and doesn't queue them
                continue
            if last is None or time.monotonic() - checked_at >= _CHECK_SECONDS:
                preview, checked_at = check_frame(rgb), time.monotonic()
            last, self.drawing = rgb, True
            self._pass_on(partial(self.seen, rgb, preview))

    def _pass_on(self, action: Action) -> None:
        def run() -> None:
            self.drawing = False
            if not self.stopped:
                action()

        soon(run)
