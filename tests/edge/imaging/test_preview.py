import cv2
import numpy as np
import pytest

from edge.imaging.paper import Strip, Tag
from edge.imaging.photo import load_photo
from edge.imaging.preview import check_frame
from train.simulate.camera import Laid


@pytest.mark.parametrize("paper", [Strip(1), Tag(coded=True), Tag(coded=False)])
def test_a_frame_shows_the_tag_and_whether_it_is_sharp(shoot, paper):
    taken = shoot(papers=[Laid(paper)], size_px=(1280, 720), radius_mm=36, roll=10)
    frame = load_photo(taken.path).rgb
    seen = check_frame(frame)
    assert (seen.sharp, seen.notice) == (True, None)
    assert np.mean(seen.outlines_px[0], axis=0) == pytest.approx(taken.px((0, 0))[0], abs=8)

    shaken = check_frame(cv2.GaussianBlur(frame, (0, 0), 3))
    assert not shaken.sharp
    assert shaken.notice.code in ("blur", "no-tag")


def test_a_frame_without_a_tag_says_so():
    seen = check_frame(np.full((480, 640, 3), (210, 160, 130), np.uint8))
    assert (seen.outlines_px, seen.notice.code) == ((), "no-tag")
