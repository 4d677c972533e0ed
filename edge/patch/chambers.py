"""Measuring every chamber in one photo, or saying why it can't be measured."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from edge.arrays import Array, compass, percentile
from edge.errors import Notice
from edge.imaging.colour import could_be_skin, ita_degrees, to_linear
from edge.imaging.quality import ADVICE, photo_warnings
from edge.imaging.tag_colour import light_rgb
from edge.imaging.unwrap import unwrap
from edge.imaging.visibility import MOST_BLUR_MM, Visibility
from edge.panels import Panel, PanelSite
from edge.patch.features import CHAMBER_RADIUS_MM, FEATURES, PX_PER_MM, REDNESS, TILE_MM, haemoglobin, measure
from edge.patch.layout import Day, Placed, strips_of
from edge.patch.reading import Visit
from edge.patch.scoring import named
from edge.patch.strays import SPOT_MM, beyond_ends_mm, find_spots

_BROWN_ITA_DEGREES = 10
_STAIN_LIGHTNESS = -15.0
_STAIN_FEATURES = ("lightness_rel", "melanin_mean_rel", REDNESS)
_SURROUND_REDNESS = 0.15
_ENOUGH_TO_COMPARE = 4  # chambers
_SURROUND_AND_BEYOND_MM = ((9, 11, 13), (20, 24, 28, 32, 36))
_PLAINLY_RED = 0.1
_ADVICE = ADVICE | {
    "blur": "The photo is blurred. Hold still, tap the skin to focus, and retake it.",
    "glare": "There is glare on the skin. Wipe off grease, turn off the flash, and retake the photo.",
    "overexposed": "The skin is overexposed, which hides redness. Tap the skin to set the exposure, and "
    "retake the photo.",
    "tilt": "Skin is seen from too far to the side. Hold the camera square to the back, and retake the "
    "photo.",
    "out-of-frame": "Some chambers are outside the photo. Retake it from further away, or check the corners.",
    "covered": "Some chambers are covered or deeply stained. Move tape, clothes and the tag off them, and "
    "retake the photo.",
    "no-normal-skin": "Some chambers have too little bare skin round them. Retake the photo with 2 cm to "
    "spare.",
    "red-beyond-strip": "There is a red spot one row beyond a strip's end. If the corners are a row out, "
    "every score is on the wrong allergen: check the overlay.",
    "dark-skin": "Redness shows less on this skin, so a low score is less sure. Use side light, and feel "
    "every site.",
}


@dataclass(frozen=True)
class Measured:
    visits: dict[PanelSite, Visit]
    colour_corrected: bool
    warnings: tuple[Notice, ...]


def measure_photo(day: Day, panel: Panel, placed: Sequence[Placed], blank: Visit) -> Measured:
    """`blank` is an unreadable visit with this photo's hours and index."""
    light = light_rgb(day.photo, day.skin.sighting)
    grids = {strip.strip: strip.grid for strip in placed if strip.grid}
    centres_mm = {s: grids[s.strip].site_mm(s.row, s.column) for s in panel.sites if s.strip in grids}
    visits: dict[PanelSite, Visit] = {}
    codes: list[str] = []
    for strip, sites in zip(placed, strips_of(panel).values(), strict=True):
        if strip.grid is None:
            visits |= dict.fromkeys(sites, replace(blank, reasons=("not-aligned",)))
            continue
        beyond_mm = beyond_ends_mm(strip.grid, np.array(list(centres_mm.values())))
        view = _view(day, strip.grid.corners_mm, beyond_mm)
        spots, doubts = find_spots(view), strip.doubts
        if any(map(spots.at, beyond_mm)):
            doubts += ("red-beyond-strip",)
            codes.append("red-beyond-strip")
        usable = cv2.resize(
            view.bare.view(np.uint8), view.flat.seen.shape[::-1], interpolation=cv2.INTER_NEAREST
        )
        for site in sites:
            visit = _chamber(view, usable, light, centres_mm[site], blank)
            beside = ("off-centre",) if visit.state == "measured" and spots.beside(centres_mm[site]) else ()
            visits[site] = replace(visit, reasons=(*visit.reasons, *beside, *doubts))
            if site.tested and visit.state == "unreadable":
                codes.append("tilt" if visit.reasons[0] == "oblique" else visit.reasons[0])
        codes += _photo_faults(view, light)
    for site, visit in visits.items():
        if not site.tested:
            visits[site] = replace(visit, state="not-tested", reasons=(), features=None)
    warnings = tuple(Notice(code, _ADVICE[code]) for code in dict.fromkeys(codes))
    return Measured(_with_red_surrounds(visits, day, centres_mm), light is not None, warnings)


def _view(day: Day, corners_mm: Array, beyond_mm: Array) -> Visibility:
    """A strip with every chamber's tile, and the skin beyond its ends."""
    tile_mm = TILE_MM / 2 + 1
    points_mm = np.vstack(
        [corners_mm - tile_mm, corners_mm + tile_mm, beyond_mm - SPOT_MM, beyond_mm + SPOT_MM]
    )
    extent_mm = np.array([points_mm.min(axis=0), points_mm.max(axis=0)])
    return Visibility(day.photo, day.skin, unwrap(day.photo, day.skin.surface, extent_mm, PX_PER_MM))


def _photo_faults(view: Visibility, light: Array | None) -> Iterator[str]:
    yield from (notice.code for notice in photo_warnings(view))
    reflectance = to_linear(view.skin_rgb[None, None]).ravel() / (1 if light is None else light)
    if ita_degrees(reflectance) < _BROWN_ITA_DEGREES:
        yield "dark-skin"


def _chamber(view: Visibility, usable: Array, light: Array | None, centre_mm: Array, blank: Visit) -> Visit:
    surface = view.skin.surface
    x, y = surface.to_px(centre_mm).round(1).tolist()
    visit = replace(
        blank, at_px=(x, y), radius_px=round(CHAMBER_RADIUS_MM * surface.px_per_mm(centre_mm)[0], 1)
    )
    (faults,) = view.faults(centre_mm[None], CHAMBER_RADIUS_MM)
    if faults and not _could_be_a_reaction(view, centre_mm, faults):
        return replace(visit, reasons=faults)
    side_px = TILE_MM * PX_PER_MM
    left, top = np.rint(view.flat.grid.from_mm(centre_mm) - (side_px - 1) / 2).astype(int)
    window = np.s_[top : top + side_px, left : left + side_px]
    values = measure(view.flat.rgb[window], usable[window], light)
    if values is None or (faults and values[FEATURES.index("haemoglobin_low_rel")] < _PLAINLY_RED):
        return replace(visit, reasons=faults or ("no-normal-skin",))
    darker, browner, redder = (values[FEATURES.index(name)] for name in _STAIN_FEATURES)
    reasons = ("stained",) * bool(darker < _STAIN_LIGHTNESS and browner > redder) + ("intense",) * bool(
        faults
    )
    return replace(visit, state="measured", reasons=reasons, features=named(FEATURES, values))


def _could_be_a_reaction(view: Visibility, centre_mm: Array, faults: tuple[str, ...]) -> bool:
    """Swollen skin is as smooth as a blur, and the strongest redness is as unlike skin as a cloth."""
    sharp = view.blur_mm.max() <= MOST_BLUR_MM
    clear_of_tag = not view.share(view.paper, centre_mm, CHAMBER_RADIUS_MM)
    return bool(faults in (("blur",), ("covered",)) and sharp and clear_of_tag)


def _with_red_surrounds(
    visits: dict[PanelSite, Visit], day: Day, centres_mm: dict[PanelSite, Array]
) -> dict[PanelSite, Visit]:
    """A reaction that spreads over its own surround hides itself. Skin further off reveals it."""
    surrounds = {
        site: (visit.features["haemoglobin_mean"] or 0) - (visit.features[REDNESS] or 0)
        for site, visit in visits.items()
        if visit.features
    }
    usual = float(np.median(list(surrounds.values()) or [0]))
    few = len(surrounds) < _ENOUGH_TO_COMPARE
    return visits | {
        site: replace(visits[site], reasons=(*visits[site].reasons, "red-surround"))
        for site, redness in surrounds.items()
        if max(redness - usual, _redder_than_beyond(day, centres_mm[site]) if few else 0) > _SURROUND_REDNESS
    }


def _redder_than_beyond(day: Day, centre_mm: Array) -> float:
    """The haemoglobin of a chamber's surround, less that of the paler skin outside its tile."""
    circle = compass(48)
    levels = []
    for radii_mm in _SURROUND_AND_BEYOND_MM:
        points_px = day.skin.surface.to_px(centre_mm + circle * np.array(radii_mm)[:, None, None])
        rgb = day.photo.sample(points_px)
        values = haemoglobin(rgb)[day.photo.contains(points_px) & could_be_skin(rgb)]
        if len(values) < len(circle) / 2:
            return 0.0
        levels.append(percentile(values, 35))
    return levels[0] - levels[1]
