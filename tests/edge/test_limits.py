"""The command as a process of its own, with little memory, a closed pipe or a full disk."""

import io
import os
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

from edge.practice import PANEL, PHOTO
from tests.edge.imaging.test_photo import UPRIGHT, encoded, enormous, heic

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and /dev/full")

HEADER = b"allergen,longest_mm,perpendicular_mm\n"
_LAUNCH = """
import resource, sys
resource.setrlimit(getattr(resource, sys.argv[1]), [int(sys.argv[2])] * 2)
from edge.cli import main
sys.exit(main(sys.argv[3:]))
"""


def run(*words, limit=("RLIMIT_DATA", 500 * 2**20), stdout=subprocess.PIPE):
    # Each thread of a pool reserves memory, so the cap would otherwise depend on the number of cores.
    one_thread = {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1", "PYTHONUNBUFFERED": ""}
    return subprocess.run(
        [sys.executable, "-c", _LAUNCH, *map(str, (*limit, *words))],
        env=os.environ | one_thread,
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
    )


def refusal(done):
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    return done.stderr


def claiming(kind, side_px):
    """A small photo whose header gives it this size."""
    file = bytearray(heic(UPRIGHT) if kind == "HEIC" else encoded(kind))
    if kind == "PNG":
        struct.pack_into(">II", file, 16, side_px, side_px)
        struct.pack_into(">I", file, 29, zlib.crc32(file[12:29]))
    elif kind == "TIFF":
        for tag in (256, 257):
            struct.pack_into("<I", file, file.index(struct.pack("<HHI", tag, 4, 1)) + 8, side_px)
    elif kind == "WEBP":
        struct.pack_into("<HH", file, file.index(b"\x9d\x01\x2a") + 3, side_px, side_px)
    else:
        struct.pack_into(">II", file, file.index(b"ispe") + 8, side_px, side_px)
    return file


def test_photos_past_the_limits_or_the_memory_are_refused_one_by_one(tmp_path):
    photos = {kind: (claiming(kind, 16383), "260 megapixels") for kind in ("PNG", "TIFF", "WEBP", "HEIC")}
    photos |= {f"{kind} within": (claiming(kind, 15000), "memory") for kind in ("PNG", "TIFF", "HEIC")}
    photos |= {"JPEG": (enormous(), "260 megapixels"), "film": (heic(UPRIGHT), "1,000 MB")}
    for name, (content, _) in photos.items():
        (tmp_path / name).write_bytes(content)
    os.truncate(tmp_path / "film", 4 * 2**30)
    done = run("prick", *(tmp_path / name for name in photos), PHOTO, "--threads", 1)
    assert done.returncode == 2 and PHOTO.name in done.stdout
    for line, (name, (_, cause)) in zip(done.stderr.splitlines(), photos.items(), strict=True):
        assert name in line and cause in line


def test_a_200_megapixel_jpeg_is_read_in_less_memory_than_its_pixels(tmp_path):
    # Restart markers let one encoded band be repeated, where encoding it all would take seconds.
    width, height, band = 16320, 12240, io.BytesIO()
    skin = np.random.default_rng(0).normal((200, 150, 125), 2, (128, width, 3)).astype(np.uint8)
    Image.fromarray(skin).save(band, "JPEG", restart_marker_rows=1)
    jpeg = bytearray(band.getvalue()[:-2])
    struct.pack_into(">H", jpeg, jpeg.index(b"\xff\xc0") + 5, height)
    scan = jpeg[jpeg.index(b"\xff\xda") + 14 :]
    (tmp_path / "a.jpg").write_bytes(jpeg + (b"\xff\xd7" + scan) * (height // 128) + b"\xff\xd9")
    done = run("prick", tmp_path / "a.jpg", "--mm-per-px", 0.012, "--threads", 1, "--json")
    assert done.returncode == 0, done.stderr
    assert f"[{width}, {height}]" in done.stdout


@pytest.mark.parametrize(
    ("first", "piece", "times", "cause"),
    [
        (HEADER, b"cat,4,3\n", 7 * 10**6, "50 MB"),
        (HEADER, b"\n", 4 * 10**7, "1,048,576 lines"),
        (HEADER, b",", 4 * 10**7, "16,384 columns"),
        (HEADER[:-1] + b"," * 16000 + b"\n", b"cat,4,3\n", 10**4, "5,000,000 cells"),
    ],
    ids=["bytes", "lines", "columns", "cells"],
)
def test_tables_past_the_limits_are_refused(tmp_path, first, piece, times, cause):
    (table := tmp_path / "t.csv").write_bytes(first + piece * times)
    assert cause in refusal(run("score", table))
    table.unlink()


@pytest.fixture
def table(tmp_path):
    (tmp_path / "t.csv").write_bytes(HEADER + b"cat,4,3\n")
    return tmp_path / "t.csv"


def test_a_closed_pipe_ends_the_command_without_a_word(table):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        done = run("score", table, stdout=pipe)
    assert (done.returncode, done.stderr) == (141, "")


def test_output_to_a_full_disk_is_refused(table):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        assert "No space left" in refusal(run("score", table, stdout=full))


def test_a_disk_that_fills_leaves_only_whole_reports(tmp_path):
    done = run("prick", PHOTO, "--panel", PANEL, "--out", tmp_path, limit=("RLIMIT_FSIZE", 50_000))
    assert str(tmp_path) in refusal(done)
    assert all(0 < path.stat().st_size < 50_000 and path.name[0] != "." for path in tmp_path.iterdir())


@pytest.mark.parametrize("words", [("demo",), ("tag",), ("prick", PHOTO), ("prick", PHOTO, PHOTO)], ids=len)
def test_an_unwritable_out_is_refused_by_name(skinread, table, words):
    assert skinread(*words, "--out", table / "out").refused(str(table))
