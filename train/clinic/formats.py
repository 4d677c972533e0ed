"""Telling a label's format from its content."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

import cv2

from train.clinic.label import Label, bad_label
from train.clinic.label_image import read_label_image
from train.clinic.polygons import coco_label, labelme_label
from train.clinic.readings import reading_label


def read_label(path: Path, photo: Path) -> Label:
    if not path.is_file():
        raise bad_label(f"{path} is missing. Check the name in the index")
    if path.suffix.lower() != ".json":
        return read_label_image(path)
    try:
        document = _document(path, path.stat().st_mtime_ns)
        if "shapes" in document:
            return labelme_label(document, photo)
        if "annotations" in document:
            return coco_label(document, photo)
        if "wheals" in document:
            return reading_label(document, photo)
    except (ValueError, LookupError, TypeError, AttributeError, cv2.error) as error:
        raise bad_label(f"{path} is damaged or incomplete. Save or export it again") from error
    raise bad_label(f"{path} is not from LabelMe, COCO or skinread. Export it as one of those")


@lru_cache(maxsize=2)
def _document(path: Path, changed_ns: int) -> Any:
    """One COCO file serves every photo."""
    return json.loads(path.read_bytes())
