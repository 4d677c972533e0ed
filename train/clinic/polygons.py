"""Labels drawn as polygons, in LabelMe's and COCO's JSON."""

import re
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath
from typing import Any, Literal

import numpy as np

from edge.arrays import Array
from edge.imaging.paper import rectangle
from edge.imaging.unwrap import Grid
from edge.tables import plain_text
from train.clinic.geometry import area, circle
from train.clinic.label import Label, bad_label

# A name that isn't listed is refused: a mistyped wheal would otherwise be taught as bare skin.
_MEANINGS = {
    "wheal": ("wheal", "wheals", "weal", "papule"),
    "tag": ("tag", "referencetag", "rt"),
    "site": ("site", "prick"),
    "ignore": ("ignore", "unsure"),
    "other": ("other", "background", "skin", "flare", "erythema"),
}
_RASTER_PX = 400
_MEANING = {name: meaning for meaning, names in _MEANINGS.items() for name in names}


def labelme_label(document: dict[str, Any], photo: Path) -> Label:
    # Photos are often renamed after labelling, so a name proves a mix-up only if that photo is here too.
    drawn_on = photo.parent / PureWindowsPath(document.get("imagePath") or "").name
    if drawn_on.is_file() and photo.is_file() and not drawn_on.samefile(photo):
        raise bad_label(f"was drawn on {plain_text(drawn_on.name)}. Check its row in the index")
    shapes = [(meaning := _meaning(s["label"]), _labelme_points(s, meaning)) for s in document["shapes"]]
    return _label("LabelMe", (document["imageWidth"], document["imageHeight"]), shapes)


def _labelme_points(shape: dict[str, Any], meaning: str) -> Array:
    kind, points = shape.get("shape_type") or "polygon", np.array(shape["points"], float).reshape(-1, 2)
    if kind == "circle":
        return circle(points[0], float(np.linalg.norm(points[1] - points[0])))
    if kind == "rectangle" and meaning != "wheal":
        return rectangle(points.mean(axis=0), tuple(np.ptp(points, axis=0)))
    if kind == "polygon" or meaning in ("site", "other"):
        return points
    raise bad_label(f"draws a {meaning} as a {plain_text(kind)}. Draw it as a polygon or a circle")


def coco_label(document: dict[str, Any], photo: Path) -> Label:
    image = _coco_image(document["images"], photo)
    names = {category["id"]: category["name"] for category in document["categories"]}
    shapes = []
    for annotation in document["annotations"]:
        if annotation["image_id"] != image["id"]:
            continue
        meaning, polygons = _meaning(names[annotation["category_id"]]), annotation.get("segmentation")
        if meaning == "other":
            continue
        if not polygons or not isinstance(polygons, list):
            raise bad_label(f"gives a {meaning} as a box or a run-length mask. Export polygons")
        shapes += [(meaning, np.array(polygon, float).reshape(-1, 2)) for polygon in polygons]
    return _label("COCO", (image["width"], image["height"]), shapes)


def _coco_image(images: list[dict[str, Any]], photo: Path) -> dict[str, Any]:
    named = [image for image in images if shared_parts(image["file_name"], photo)]
    closest = max((shared_parts(image["file_name"], photo) for image in named), default=0)
    named = [image for image in named if shared_parts(image["file_name"], photo) == closest]
    if len(named) != 1:
        raise bad_label(f"file lists {len(named)} images called {photo.name}. It must list the photo once")
    return named[0]


def shared_parts(recorded: str, photo: Path) -> int:
    """How many names, from the end, a path recorded on any system shares with the photo's."""
    pairs = zip(PureWindowsPath(recorded).parts[::-1], photo.parts[::-1], strict=False)
    same = [plain_text(one).casefold() == plain_text(other).casefold() for one, other in pairs]
    return [*same, False].index(False)


def _meaning(name: str) -> str:
    key = re.sub(r"[\W\d_]", "", name.casefold())
    if key not in _MEANING:
        raise bad_label(
            f'has a shape called "{plain_text(name)[:40]}". Call it one of {", ".join(_MEANINGS)}'
        )
    return _MEANING[key]


def _crosses_itself(outline: Array) -> bool:
    """By enough to spoil its area: a loop drawn backwards subtracts, and one drawn twice adds."""
    grid = Grid(outline.min(axis=0), _RASTER_PX / float(np.ptp(outline, axis=0).max()))
    filled = np.count_nonzero(grid.fill((_RASTER_PX, _RASTER_PX), [outline])) / grid.px_per_mm**2
    return bool(abs(area(outline) / filled - 1) > 0.1)


def _label(
    kind: Literal["LabelMe", "COCO"], size_px: tuple[int, int], shapes: Iterable[tuple[str, Array]]
) -> Label:
    width, height = map(int, size_px)
    drawn: dict[str, list[Array]] = {meaning: [] for meaning in _MEANINGS}
    for meaning, points in shapes:
        if not np.isfinite(points).all() or min(width, height) < 1:
            raise ValueError
        if meaning not in ("site", "other") and (len(points) < 3 or not area(points)):
            raise bad_label(f"has a {meaning} that encloses nothing. Redraw or remove it")
        if not ((points.mean(axis=0) >= 0) & (points.mean(axis=0) <= (width, height))).all():
            raise bad_label(f"has a {meaning} outside the picture. Check that it belongs to this photo")
        if meaning in ("wheal", "tag") and _crosses_itself(points):
            raise bad_label(f"has a {meaning} whose outline crosses itself. Redraw it")
        # Both formats count from a pixel's corner, and the product from its centre.
        drawn[meaning].append(points - 0.5)
    return Label(
        kind,
        (width, height),
        tuple(drawn["wheal"]),
        tuple(drawn["tag"]),
        tuple(points.mean(axis=0) for points in drawn["site"]),
        tuple(drawn["ignore"]),
    )
