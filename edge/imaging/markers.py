"""Finding the printed tag and strips by their markers, the right way round or mirrored."""

from functools import cache
from itertools import accumulate, pairwise, starmap

import cv2
import numpy as np

from edge.arrays import Array
from edge.errors import SkinreadError
from edge.imaging.edges import trace_sides
from edge.imaging.paper import CODED, Paper, marker_bits
from edge.imaging.photo import Photo
from edge.imaging.sighting import Sighting

_PAPER_OF = {number: paper for paper in CODED for number in paper.markers}
_COUNT = len(_PAPER_OF)
_REACH = 0.1  # of a marker's side; its black border is a seventh


@cache
def _detector() -> cv2.aruco.ArucoDetector:
    """One pass finds both kinds: the mirror image of marker n is marker n + _COUNT."""
    cells = [marker_bits(number)[1:-1, 1:-1] for number in range(_COUNT)]
    cells += [np.ascontiguousarray(bits[::-1]) for bits in cells]
    codes = np.concatenate([cv2.aruco.Dictionary.getByteListFromBits(bits) for bits in cells])
    settings = cv2.aruco.DetectorParameters()
    settings.errorCorrectionRate = 0  # a mended bit could turn a marker into another's mirror image
    settings.adaptiveThreshWinSizeMin = settings.adaptiveThreshWinSizeMax = 15
    settings.minMarkerPerimeterRate = 0.04
    settings.polygonalApproxAccuracyRate = 0.05
    settings.perspectiveRemovePixelPerCell = 5
    settings.perspectiveRemoveIgnoredMarginPerCell = 0.25
    # The paper's edge on dark skin is a slightly larger square, which must not displace the marker.
    settings.minMarkerDistanceRate = 0.03
    return cv2.aruco.ArucoDetector(cv2.aruco.Dictionary(codes, 5, 0), settings)


def find_markers(photo: Photo, search: Photo, print_scale: float) -> list[Sighting]:
    """Look in `search`, which may be a reduced copy, and trace the edges in `photo`."""
    corners, numbers, _ = _detector().detectMarkers(cv2.cvtColor(search.stored, cv2.COLOR_RGB2GRAY))
    seen: dict[tuple[Paper, bool], list[tuple[int, Array]]] = {}
    for quad, code in zip(corners, np.ravel(numbers) if corners else (), strict=True):
        mirrored, number = divmod(int(code), _COUNT)
        seen.setdefault((_PAPER_OF[number], bool(mirrored)), []).append(
            (number, search.from_working(quad[0].astype(float)))
        )
    if not seen:
        return []
    # A whole photo is mirrored or not, so a marker of the rarer kind is a misreading or a reflection.
    mirrored = 2 * sum(len(found) for (_, flipped), found in seen.items() if flipped) > len(corners)
    quads = {paper: _each_once(found) for (paper, flipped), found in seen.items() if flipped == mirrored}
    sides = trace_sides(photo, np.array([quad for own in quads.values() for quad in own.values()]), _REACH)
    spans = starmap(slice, pairwise(accumulate(map(len, quads.values()), initial=0)))
    # A marker is centred on y = 0, so flipping the paper leaves its square in place.
    return [
        Sighting(
            paper, np.array([paper.markers[n] for n in own]) * print_scale, sides[span], print_scale, mirrored
        )
        for (paper, own), span in zip(quads.items(), spans, strict=True)
    ]


def _each_once(found: list[tuple[int, Array]]) -> dict[int, Array]:
    quads: dict[int, Array] = {}
    for number, quad in found:
        if (
            number in quads
            and cv2.pointPolygonTest(quad.astype(np.float32), quads[number].mean(axis=0).tolist(), False) < 0
        ):
            raise SkinreadError(
                "same-paper-twice",
                "The photo shows two copies of the same tag or strip. Give each arm its own strip, "
                "or photograph one arm at a time.",
            )
        quads[number] = quad
    return quads
