"""Which wheal belongs to which site. Wheals are matched by where they lie, and never by counting."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from edge.arrays import Array, distances
from edge.imaging.grid import SiteGrid
from edge.panels import PanelSite
from edge.prick.finding import Found

# Distances from a site, as shares of the spacing between sites.
_AT_SITE = 0.28
_OWNED = 0.55
_NEAR = 0.8
_MOST_OFF_MM = 7.0
_WORTH_A_FLAG_MM = 2.0
_CLEAR_MM = 3.0


@dataclass(frozen=True)
class Placed:
    site: PanelSite
    grid: SiteGrid

    @cached_property
    def at_mm(self) -> Array:
        return self.grid.site_mm(self.site.row, self.site.column)


@dataclass
class Claim:
    """A site's wheal, as an index, and what makes that doubtful."""

    wheal: int | None = None
    reasons: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Beyond:
    """Where a column's first or last prick would lie if it were out by a row. `column` runs from that end."""

    at_mm: Array
    column: list[int]  # indices of its sites


def beyond_the_ends(placed: Sequence[Placed]) -> list[Beyond]:
    columns: dict[tuple[int, int], list[int]] = {}
    for index, place in sorted(enumerate(placed), key=lambda pair: pair[1].site.row):
        columns.setdefault((place.site.strip, place.site.column), []).append(index)
    return [
        Beyond(end.grid.site_mm(end.site.row - way, end.site.column), column[::way])
        for column in columns.values()
        if len(column) > 1
        for way, end in ((1, placed[column[0]]), (-1, placed[column[-1]]))
    ]


def flag_shifted(claims: Sequence[Claim], reacting: Iterable[Beyond]) -> None:
    """A reaction beyond one end, too faint to outline, and none at the other end."""
    for beyond in reacting:
        if claims[beyond.column[-1]].wheal is None:
            for index in beyond.column:
                claims[index].reasons.append("grid-shifted")


def reach_mm(placed: Sequence[Placed]) -> float:
    """How far from these sites another strip's wheal may lie, and have come from one of them."""
    return _OWNED * max((place.grid.spacing_mm for place in placed), default=0) + 2


def attribute(wheals: Sequence[Found], placed: Sequence[Placed], anothers: Sequence[bool]) -> list[Claim]:
    """One claim for each site on a piece of skin. `anothers` marks the wheals nearer to another strip."""
    claims = [Claim() for _ in placed]
    if not placed:
        return claims
    sites_mm = np.array([place.at_mm for place in placed])
    spacings_mm = np.array([place.grid.spacing_mm for place in placed])
    tolerances_mm = np.minimum(_AT_SITE * spacings_mm, _MOST_OFF_MM)

    aways_mm = [distances(sites_mm, wheal.measures.centre_mm) for wheal in wheals]

    def precedence(index: int) -> tuple[bool, float]:
        """The largest, but a clear wheal right at a site comes before a doubtful or a distant one."""
        measures = wheals[index].measures
        at_a_site = (aways_mm[index] <= tolerances_mm).any()
        clear = measures.longest_mm >= _CLEAR_MM and "low-confidence" not in wheals[index].reasons
        return bool(at_a_site and clear), measures.area_mm2

    for index in sorted(range(len(wheals)), key=precedence, reverse=True):
        wheal, away_mm = wheals[index], aways_mm[index]
        nearest = int(away_mm.argmin())
        outline = wheal.outline_mm.astype(np.float32)
        gaps_mm = away_mm - wheal.measures.longest_mm  # at least
        for i in np.flatnonzero(gaps_mm < tolerances_mm).tolist():
            gaps_mm[i] = -cv2.pointPolygonTest(outline, sites_mm[i].tolist(), True)
        at_site = away_mm[nearest] <= tolerances_mm[nearest]
        notable = wheal.measures.longest_mm >= _WORTH_A_FLAG_MM
        if not at_site and not notable:
            continue
        if anothers[index]:
            # The other strip measures it, but it may have come from here.
            if away_mm[nearest] < reach_mm([placed[nearest]]) or gaps_mm[nearest] < tolerances_mm[nearest]:
                claims[nearest].reasons.append("between-sites")
            continue

        # A wheal that reaches another site may be two that ran together.
        reached = [i for i in np.flatnonzero(gaps_mm < 0.6 * tolerances_mm).tolist() if i != nearest]
        near = [] if at_site else np.flatnonzero(away_mm < _NEAR * spacings_mm).tolist()
        for i in (*reached, nearest) if reached else ():
            claims[i].reasons.append("merged")
        for i in near:
            claims[i].reasons.append("between-sites" if len(near) > 1 else "off-site")

        if away_mm[nearest] < _OWNED * spacings_mm[nearest] or (gaps_mm[nearest] < 0 and reached):
            claim = claims[nearest]
            if claim.wheal is None:
                claim.wheal = index
            elif notable or not wheals[claim.wheal].is_at(sites_mm[nearest], tolerances_mm[nearest]):
                claim.reasons.append("several-wheals")
        if wheal.measures.longest_mm >= _CLEAR_MM and (
            column := _shifted_column(wheal, placed, placed[nearest])
        ):
            for place, claim in zip(placed, claims, strict=True):
                if (place.site.strip, place.site.column) == column:
                    claim.reasons.append("grid-shifted")
    return claims


def _shifted_column(wheal: Found, placed: Sequence[Placed], nearest: Placed) -> tuple[int, int] | None:
    """A wheal where nothing was to be pricked means that a whole column may be out by a row."""
    strip, grid = nearest.site.strip, nearest.grid
    if nearest.site.tested and wheal.is_at(nearest.at_mm, _AT_SITE * grid.spacing_mm):
        return None
    pricked = {(p.site.row, p.site.column) for p in placed if p.site.strip == strip and p.site.tested}
    places = [(row, column) for row in range(grid.rows[0] - 1, grid.rows[-1] + 2) for column in grid.columns]
    # A grid of one row doesn't continue, so its own places come first among equals.
    place = min(
        places,
        key=lambda at: (np.linalg.norm(grid.site_mm(*at) - wheal.measures.centre_mm), at not in pricked),
    )
    # A mole or a crease makes a doubtful wheal, which counts only right at the place.
    within = _AT_SITE if "low-confidence" in wheal.reasons else _OWNED
    there = wheal.is_at(grid.site_mm(*place), within * grid.spacing_mm)
    return (strip, place[1]) if place not in pricked and there else None
