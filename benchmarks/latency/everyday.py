"""The smaller things that a person waits for."""

import io
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import cv2
from PIL import ExifTags, Image

from edge.imaging.photo import PhotoBytes, load_photo
from edge.imaging.preview import check_frame
from edge.panels import Panel
from edge.prick.corrections import apply, redraw
from edge.prick.reader import PrickReader
from edge.prick.tap import outline_tapped
from edge.reports.files import report_files
from edge.reports.report import prick_report
from edge.timing import Job

_PREVIEW, _EMPTY, _REDRAW, _TAP = LIMITED = (
    "Preview frame, 1280×960",
    "Preview frame with no tag",
    "Redraw an outline",
    "Outline a tapped wheal",
)
LIMITS = dict.fromkeys(LIMITED, 0.25)


def _other_files(reader: PrickReader, path: Path, panel: Panel | None) -> dict[str, Job]:
    files = {name: io.BytesIO() for name in ("A messenger's 1 MP copy", "12 MP, turned by EXIF")}
    small, turned = files.values()
    with Image.open(path) as image:
        image.resize((1280, 960)).save(small, "JPEG", quality=75)
        exif = image.getexif()
        exif[ExifTags.Base.Orientation] = 6
        image.save(turned, "JPEG", quality=95, exif=exif)
        if find_spec("pillow_heif"):  # a device install can decode HEIC, but not encode it
            heic = files["12 MP HEIC"] = io.BytesIO()
            import_module("pillow_heif").from_pillow(image).save(heic, enc_params={"preset": "ultrafast"})
    return {
        name: partial(reader.read, PhotoBytes(name, file.getvalue()), panel) for name, file in files.items()
    }


def jobs(reader: PrickReader, path: Path, panel: Panel | None) -> dict[str, Job]:
    reading, photo = reader.read(path, panel), load_photo(path)
    frame = cv2.resize(photo.rgb, (1280, 960), interpolation=cv2.INTER_AREA)
    site = max(range(len(reading.sites)), key=lambda index: reading.sites[index].longest_mm or 0)
    number, at_px = reading.sites[site].wheal, reading.sites[site].at_px
    assert number and at_px
    return _other_files(reader, path, panel) | {
        "12 MP, with a new reader": lambda: PrickReader(threads=reader.method.network.threads).read(
            path, panel
        ),
        _PREVIEW: partial(check_frame, frame),
        _EMPTY: partial(check_frame, cv2.resize(frame[:200], (1280, 960))),
        _REDRAW: partial(apply, reading, redraw(site, 0, reading.wheals[number - 1].outline_px)),
        _TAP: lambda: apply(reading, outline_tapped(reader, photo, reading, 0, at_px)),
        "Overlay, PDF, CSV and FHIR": lambda: report_files(prick_report(reading)),
    }
