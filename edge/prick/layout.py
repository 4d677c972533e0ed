"""Where a panel's sites are in a photo."""

from collections.abc import Mapping, Sequence

import numpy as np

from edge.arrays import Array, distances
from edge.errors import SkinreadError
from edge.imaging.grid import Corners, corner_grid, strip_grid
from edge.imaging.paper import COLUMNS, ROWS
from edge.imaging.photo import Photo
from edge.imaging.skin import Skin
from edge.imaging.unwrap import visible_extent
from edge.panels import Panel
from edge.prick.attribute import Placed

_MARGIN = 1.35  # of the spacing: far enough to see a prick that is out by a whole row
_SIDE_MARGIN = 0.9
_MARKER_REACH = 3.0  # a site is located within this many times the span of the markers that were seen


def corners_by_photo(
    panel: Panel | None, corners: Sequence[Corners], photos: int
) -> list[dict[int, Corners]]:
    """For each photo, the corner sites of each strip that it shows."""
    if not corners:
        return [{} for _ in range(photos)]
    if panel is None:
        raise SkinreadError("no-panel", "Corners need a panel that says what is at each site. Add --panel.")
    if any(np.shape(four) != (4, 2) or not np.isfinite(four).all() for four in corners):
        raise SkinreadError("bad-corners", "Give four corner sites for each strip, each as x,y.")
    strips = panel.strips
    if photos == 1 and len(corners) == len(strips):
        return [dict(zip(strips, corners, strict=True))]
    if len(corners) == photos and len(strips) in (1, photos):
        return [{strips[index % len(strips)]: four} for index, four in enumerate(corners)]
    raise SkinreadError(
        "bad-corners",
        f"The panel has {len(strips)} strip(s), "
        f"and there are {len(corners)} set(s) of corners for {photos} photo(s). "
        "Give --corners once for each strip, in order, with every strip in one photo or each in its own.",
    )


def place_sites(
    skins: Sequence[Skin], panel: Panel | None, corners: Mapping[int, Corners]
) -> list[list[Placed]]:
    """The sites on each piece of skin. Corners, where given, are used in place of the printed strip."""
    placed: list[list[Placed]] = [[] for _ in skins]
    if panel is None:
        return placed
    for strip, corners_px in corners.items():
        sites = [site for site in panel.sites if site.strip == strip]
        rows, columns = (
            range(min(at), max(at) + 1) for at in zip(*((s.row, s.column) for s in sites), strict=True)
        )
        nearest = int(
            np.argmin(
                [
                    np.linalg.norm(skin.surface.to_px(np.zeros(2)) - np.mean(corners_px, axis=0))
                    for skin in skins
                ]
            )
        )
        grid = corner_grid(skins[nearest], corners_px, rows, columns)
        placed[nearest] += [Placed(site, grid) for site in sites]
    for skin, on_skin in zip(skins, placed, strict=True):
        if skin.strip and not corners:
            number = skin.strip.number if panel.names_strips or len(skins) > 1 else 1
            sites = [site for site in panel.sites if site.strip == number]
            if any(site.row > ROWS or site.column > COLUMNS for site in sites):
                raise SkinreadError(
                    "panel-does-not-fit",
                    f"The printed strip has {ROWS} rows and {COLUMNS} columns, "
                    f"and the panel {panel.name} goes beyond them. "
                    "Add a strip column to the panel, or give --corners.",
                )
            grid = strip_grid(skin)
            on_skin += _located([Placed(site, grid) for site in sites], skin)
    return placed


def _located(placed: Sequence[Placed], skin: Skin) -> list[Placed]:
    assert skin.strip
    span_mm = np.ptp(skin.landmarks_mm, axis=0).max() + skin.strip.marker_mm
    return [one for one in placed if distances(skin.landmarks_mm, one.at_mm).min() < _MARKER_REACH * span_mm]


def extent_to_read(photo: Photo, skin: Skin, placed: Sequence[Placed]) -> Array:
    """The skin round the sites or the strip, or else all that the photo shows."""
    visible_mm = visible_extent(photo, skin.surface)
    grids = [place.grid for place in placed] or ([strip_grid(skin)] if skin.strip else [])
    if not grids:
        return visible_mm
    corners_mm = np.vstack([grid.corners_mm for grid in grids])
    along_u = skin.strip or skin.surface.curvature_per_mm
    margin_mm = max(grid.spacing_mm for grid in grids) * np.array(
        [_MARGIN, _SIDE_MARGIN if along_u else _MARGIN]
    )
    extent_mm: Array = np.clip(
        [corners_mm.min(axis=0) - margin_mm, corners_mm.max(axis=0) + margin_mm], *visible_mm
    )
    return extent_mm
