import os

import cv2
import numpy as np
import pytest

from edge.errors import SkinreadError
from edge.imaging.photo import PhotoBytes, load_photo
from edge.practice import PHOTO
from mobile_app.platform.cameras import Webcam
from mobile_app.platform.desktop import Desktop
from mobile_app.platform.pi import Pi
from mobile_app.tools import visit


def test_a_webcam_keeps_the_sharpest_frame_of_a_burst(tmp_path):
    sharp = cv2.imread(str(PHOTO))[400:880, 600:1240]
    video = cv2.VideoWriter(
        path := str(tmp_path / "burst.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (640, 480)
    )
    for blur in (9, 9, 5, 1, 7, 9, 9):
        video.write(cv2.blur(sharp, (blur, blur)))
    video.release()
    camera = Webcam(path)
    assert camera.frame().shape == (480, 640, 3)
    still = load_photo(PhotoBytes("still", camera.still())).rgb[..., ::-1]
    assert cv2.norm(still.copy(), sharp) < cv2.norm(cv2.blur(sharp, (5, 5)), sharp)
    with pytest.raises(SkinreadError, match="doesn't answer"):
        camera.frame()


def test_the_pi_camera_previews_and_then_takes_a_full_photo(start, tmp_path, monkeypatch):
    framed = cv2.copyMakeBorder(
        cv2.resize(cv2.imread(str(PHOTO)), (1280, 832)), 64, 64, 0, 0, cv2.BORDER_REPLICATE
    )
    np.ravel(cv2.cvtColor(framed, cv2.COLOR_BGR2YUV_I420)).tofile(frame := tmp_path / "frame")
    programs = {
        "hello": "echo '0 : imx708 [4608x2592] (/base/soc/i2c0mux/i2c@1/imx708@1a)'",
        "vid": f"while cat '{frame}'; do sleep 0.1; done",
        "still": f"cat '{PHOTO}'",
    }
    for name, script in programs.items():
        (tmp_path / f"rpicam-{name}").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / f"rpicam-{name}").chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    nurse = start(Pi(tmp_path / "records"))
    nurse.prick()
    nurse.tap("Take photo")
    nurse.until(lambda: nurse.sees("Tag seen"))
    visit.shoot(nurse)
    assert nurse.test.reading.photos[0].size_px == load_photo(PHOTO).size_px


def test_a_camera_that_fails_can_be_tried_again(start, tmp_path):
    nurse = start(Desktop(tmp_path / "records", str(tmp_path)))
    nurse.prick()
    nurse.tap("Take photo")
    nurse.until(lambda: nurse.sees("The camera doesn't answer"))
    assert nurse.target("Choose a photo")
    (tmp_path / "arm.jpg").write_bytes(PHOTO.read_bytes())
    nurse.tap("Try again")
    nurse.until(lambda: nurse.sees("Tag seen"))
