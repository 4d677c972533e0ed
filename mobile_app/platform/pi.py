"""A Raspberry Pi is a desktop with one more kind of camera.

Its camera is driven through rpicam-apps, since picamera2 comes from apt and can clash with this NumPy.
"""

import shutil
import subprocess
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Array
from mobile_app.platform import Camera
from mobile_app.platform.cameras import no_camera
from mobile_app.platform.desktop import Desktop

_WIDTH, _HEIGHT = 1280, 960  # a multiple of 128 wide, so that no row is padded
_COMMON = ["--nopreview", "--autofocus-range", "full", "--output", "-"]
_VIDEO = ["rpicam-vid", *_COMMON, "--timeout", "0", "--codec", "yuv420", "--framerate", "5", "--flush"]
_STILL = ["rpicam-still", *_COMMON, "--timeout", "700", "--autofocus-on-capture", "--quality", "95"]
_WAIT_SECONDS = 15


def is_pi() -> bool:
    model = Path("/proc/device-tree/model")
    return model.exists() and b"Raspberry Pi" in model.read_bytes()


def _output(command: list[str]) -> bytes:
    try:
        return subprocess.run(command, capture_output=True, timeout=_WAIT_SECONDS, check=True).stdout
    except (OSError, subprocess.SubprocessError) as error:
        raise no_camera() from error


class PiCamera:
    """Only one program can hold the camera, so the preview stops for the photo. Nothing goes to a file."""

    def __init__(self) -> None:
        if not shutil.which(_VIDEO[0]):
            raise no_camera()
        size = ["--width", str(_WIDTH), "--height", str(_HEIGHT)]
        self.video = subprocess.Popen([*_VIDEO, *size], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def frame(self) -> Array:
        assert self.video.stdout
        wanted = _WIDTH * _HEIGHT * 3 // 2
        if len(planes := self.video.stdout.read(wanted)) < wanted:
            raise no_camera()
        return cv2.cvtColor(np.frombuffer(planes, np.uint8).reshape(-1, _WIDTH), cv2.COLOR_YUV2RGB_I420)

    def still(self) -> bytes:
        self.close()
        return _output(_STILL)

    def close(self) -> None:
        with self.video:
            self.video.terminate()


class Pi(Desktop):
    def _open_camera(self) -> Camera:
        if self.camera == "pi" or (self.camera is None and _has_pi_camera()):
            return PiCamera()
        return super()._open_camera()


def _has_pi_camera() -> bool:
    """Such a camera is listed by its place in the device tree, and a USB camera's place names USB."""
    listed = _output(["rpicam-hello", "--list-cameras"]) if shutil.which("rpicam-hello") else b""
    return any(b"(/base/" in line and b"usb" not in line for line in listed.splitlines())
