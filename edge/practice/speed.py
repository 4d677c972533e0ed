"""How long this device takes over the practice photos."""

from edge.imaging.photo import load_photo
from edge.patch.reader import PatchReader
from edge.practice import PHOTO, read_practice_test
from edge.practice.patch import read_practice_patch
from edge.prick.reader import PrickReader
from edge.timing import Timing, time_in_turns

ROUNDS = 5


def time_practice(prick: PrickReader, patch: PatchReader) -> dict[str, Timing]:
    jobs = {
        "prick": lambda: read_practice_test(prick),
        "patch": lambda: read_practice_patch(patch),
        "decode": lambda: load_photo(PHOTO),
    }
    return time_in_turns(jobs, ROUNDS)
