"""Reading a patch test from one patient's photos, or from a table of measurements."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from warnings import catch_warnings

from edge.arrays import Point
from edge.errors import Notice, SkinreadError
from edge.imaging.grid import Corners
from edge.imaging.locate import open_and_locate
from edge.imaging.paper import TAG_MM
from edge.imaging.photo import PhotoSource
from edge.imaging.skin import Setup
from edge.inference.bundle import sha256
from edge.panels import Panel, PanelSite
from edge.patch.cautions import angry_back, reacting_blanks, time_warnings
from edge.patch.chambers import measure_photo
from edge.patch.features import PHOTO_SOURCE
from edge.patch.layout import Day, Placed, check_corners, layout_warnings, place_strips
from edge.patch.model import DEFAULT_MODEL, load_model
from edge.patch.reading import PatchPhoto, PatchReading, Place, StripSeen, Visit
from edge.patch.scoring import decide, describe, score_visits
from edge.patch.series import MOST_HOURS, nominal_hours
from edge.patch.table import score_table
from edge.timing import stage

_ONE_CHAMBER = Panel("", (PanelSite("chamber", 1, 1),))
_LEAST_HOURS = 12
_LEAST_PX_PER_MM = 3.0  # a half-size decode with less than this is done again in full


class PatchReader:
    """Holds a loaded model. Make one and read many tests with it, from one thread at a time."""

    def __init__(self, model: str | Path = DEFAULT_MODEL, runtime: str = "numpy") -> None:
        self.model = load_model(model, runtime)

    def read_table(self, table: str | Path, explain: bool = False) -> PatchReading:
        return score_table(table, self.model, explain)

    def read(
        self,
        photos: PhotoSource | Sequence[PhotoSource],
        hours: Sequence[float],
        panel: Panel | None = None,
        *,
        corners: Sequence[Corners] = (),
        at: Sequence[Point] = (),
        mm_per_px: float | Sequence[float | None] | None = None,
        tag_mm: float = TAG_MM,
        explain: bool = False,
    ) -> PatchReading:
        """Read one patient's test, with one value of `hours` for each photo.

        `corners` has four points for each strip of the panel, or `at` one for a single chamber. They are
        either the first photo's alone, or every photo's in turn.
        """
        sources = [photos] if isinstance(photos, PhotoSource) else photos
        paths = [str(source) for source in sources]
        scales = mm_per_px if isinstance(mm_per_px, Sequence) else [mm_per_px] * len(paths)
        self._check_source()
        _check_hours(paths, hours)
        layout, corners = _layout(panel, corners, at, len(paths))
        setups = [Setup(scale, tag_mm, "back") for _, scale in zip(sources, scales, strict=True)]
        # Decoding lets go of the interpreter. Its threads each save and restore the warning filters.
        with stage("decode"), catch_warnings(), ThreadPoolExecutor(2) as pool:
            days = list(pool.map(_open, sources, setups))
        placed = place_strips(layout, corners, days)

        seen, measured, warnings = [], [], []
        for position, index in enumerate(sorted(range(len(paths)), key=lambda index: hours[index])):
            day, file = days[index], paths[index]
            with stage("features"):
                own = measure_photo(
                    day, layout, placed[index], Visit(hours[index], "unreadable", photo=position)
                )
            measured.append(own.visits)
            strips = tuple(_strip_seen(day, strip) for strip in placed[index])
            fingerprint = sha256(day.photo.stored[::16, ::16].tobytes())
            seen.append(
                PatchPhoto(file, hours[index], day.photo.size_px, fingerprint, own.colour_corrected, strips)
            )
            prefix = f"{Path(file).name}: " if len(paths) > 1 else ""
            warnings += [
                Notice(n.code, prefix + n.message) for n in (*layout_warnings(placed[index]), *own.warnings)
            ]

        with stage("forest"):
            scored = score_visits(
                self.model, [[day[site] for day in measured] for site in layout.sites], explain
            )
        sites = tuple(
            decide(Place(site.allergen, site.strip, site.row, site.column), visits)
            for site, visits in zip(layout.sites, scored, strict=True)
        )
        warnings += time_warnings(self.model, scored)
        high = [site.place for site in sites if site.result.band == "above-standard"]
        warnings += [*angry_back(high), *reacting_blanks(high)]
        warnings += _test_warnings(layout, seen)
        return PatchReading(
            paths[0], tuple(seen), describe(self.model), layout.name or None, sites, tuple(warnings)
        )

    def _check_source(self) -> None:
        if self.model.source != PHOTO_SOURCE:
            raise SkinreadError(
                "wrong-source",
                f"The model {self.model.name} was trained on {self.model.source} measurements, so it can't "
                "score photos. Use it with --table, or train one on the features.csv that --out writes.",
            )


def _check_hours(paths: Sequence[str], hours: Sequence[float]) -> None:
    if not paths or len(hours) != len(paths):
        raise SkinreadError(
            "bad-hours",
            f"There are {len(paths)} photo(s) and {len(hours)} reading time(s). "
            "Give one time each, as --hours 48,72.",
        )
    if not all(_LEAST_HOURS <= one <= MOST_HOURS for one in hours):
        raise SkinreadError(
            "bad-hours",
            f"Give the hours since the strips went on, from {_LEAST_HOURS} to {MOST_HOURS:g}; not days.",
        )
    if len(set(map(nominal_hours, hours))) < len(hours):
        raise SkinreadError(
            "bad-hours",
            "Two photos are of the same reading. Give one photo a day, and read other strips in another run.",
        )


def _layout(
    panel: Panel | None, corners: Sequence[Corners], at: Sequence[Point], photos: int
) -> tuple[Panel, Sequence[Corners]]:
    if at and not (panel or corners):
        if len(at) not in (1, photos):
            raise SkinreadError(
                "bad-corners", "--at scores one chamber. Give it once, or once for each photo."
            )
        panel, corners = _ONE_CHAMBER, [[point] * 4 for point in at]
    elif at or not panel:
        raise SkinreadError(
            "no-chambers",
            "Say where the chambers are: either --panel with --corners for each strip, or --at X,Y.",
        )
    check_corners(panel, corners, photos)
    return panel, corners


def _open(path: PhotoSource, setup: Setup) -> Day:
    try:
        photo, skins = open_and_locate(path, setup, _LEAST_PX_PER_MM)
    except SkinreadError as error:
        if str(path) in error.message:
            raise
        raise SkinreadError(error.code, f"{path}: {error.message}") from None
    return Day(photo, skins[0])


def _strip_seen(day: Day, placed: Placed) -> StripSeen:
    corners_px = day.skin.surface.to_px(placed.grid.corners_mm).round(1).tolist() if placed.grid else []
    return StripSeen(placed.strip, placed.placement, tuple((x, y) for x, y in corners_px))


def _test_warnings(panel: Panel, photos: Sequence[PatchPhoto]) -> Iterator[Notice]:
    if len({photo.fingerprint for photo in photos}) < len(photos):
        yield Notice(
            "same-photo", "The same photo was given for two readings, so no change can show. Check the files."
        )
    if panel.confirm:
        yield Notice("confirm-panel", panel.confirm)
