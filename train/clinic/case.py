"""One photo with its label and its scale, checked against each other."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from edge.arrays import Array
from edge.errors import Notice, SkinreadError
from edge.imaging.colour import ita_degrees, to_linear
from edge.imaging.photo import Photo
from edge.imaging.skin import Setup, Skin
from edge.imaging.surface import Surface
from edge.imaging.tag_colour import light_rgb
from edge.imaging.unwrap import unwrap
from edge.imaging.visibility import Visibility
from edge.inference.bundle import sha256
from edge.panels import Panel, load_panel
from edge.prick.layout import place_sites
from edge.prick.measure import measure
from edge.prick.ruler import MAX_WHEAL_MM
from edge.prick.rules import THRESHOLD_MM
from train.clinic.formats import read_label
from train.clinic.geometry import on_skin_mm
from train.clinic.index import Entry, Ruler
from train.clinic.label import Label, bad_label, fitted
from train.clinic.scale import Scaled, Source, find_scale
from train.wheal.matching import FOUND_DICE, dice

_SPECK_MM = 1.0
_TONE_REACH_MM = 25.0


@dataclass(frozen=True)
class Case:
    """Everything is in the photo's pixels. `setup` is what a reader needs to be told about the photo."""

    entry: Entry
    label: Label | None
    rulers: tuple[Ruler, ...]
    panel: Panel | None
    sites_px: tuple[Array, ...]  # pricked points, with or without a wheal
    size_px: tuple[int, int]
    setup: Setup
    surfaces: tuple[Surface, ...]
    scale_source: Source
    tags_px: tuple[Array, ...]
    ita: float
    ita_calibrated: bool  # by the tag's white paper or a colorimeter, so that exposure doesn't shift it
    photo_id: str  # the start of the file's SHA-256
    notices: tuple[Notice, ...]

    @property
    def wheals_px(self) -> list[Array]:
        """The outlines that can be trusted."""
        label = self.label
        return [wheal for wheal in label.wheals_px if label.knows(wheal.mean(axis=0))] if label else []


def open_case(entry: Entry) -> Case:
    label = read_label(entry.label, entry.photo) if entry.label else None
    panel = load_panel(entry.panel) if entry.panel else None
    scaled = find_scale(entry, label)
    photo, skin, notices = scaled.photo, scaled.skins[0], scaled.notices
    sites = _panel_sites(scaled, panel) if panel else []
    rulers = _placed(entry.rulers, sites, photo)
    if label:
        label = fitted(label, photo.size_px)
        _check_tag(label, scaled.tags_px)
        label, label_notices = _checked_wheals(label, scaled.surfaces, rulers)
        notices += [*label.notices, *label_notices]
    ita, calibrated = (entry.ita, True) if entry.ita is not None else _tone(photo, skin, label)
    return Case(
        entry=entry,
        label=label,
        rulers=rulers or (label.rulers if label else ()),
        panel=panel,
        sites_px=tuple(at_px for _, at_px in sites) or (label.sites_px if label else ()),
        size_px=photo.size_px,
        setup=scaled.setup,
        surfaces=scaled.surfaces,
        scale_source=scaled.source,
        tags_px=(label.tags_px if label and not skin.strip else ()) or scaled.tags_px,
        ita=ita,
        ita_calibrated=calibrated,
        photo_id=sha256(entry.photo.read_bytes())[:16],
        notices=tuple(dict.fromkeys(notices)),
    )


def _panel_sites(scaled: Scaled, panel: Panel) -> list[tuple[str, Array]]:
    """Each allergen that was pricked within the photo, and where."""
    sites = [
        (place.site.allergen.casefold(), skin.surface.to_px(place.at_mm))
        for skin, placed in zip(scaled.skins, place_sites(scaled.skins, panel, {}), strict=True)
        for place in placed
        if place.site.tested
    ]
    if not sites:
        raise SkinreadError(
            "no-strip",
            "it has a panel, but no printed strip places its sites. Empty the panel, and give x_px and y_px.",
        )
    return [site for site in sites if scaled.photo.contains(site[1])]


def _check_tag(label: Label, found_tags_px: tuple[Array, ...]) -> None:
    """The tag is the one thing that shows whether a label belongs to its photo."""
    overlaps = [dice(drawn, found) for drawn in label.tags_px for found in found_tags_px]
    if overlaps and max(overlaps) < FOUND_DICE:
        raise bad_label(
            "has the tag in another place than the photo. It may be turned, mirrored or another photo's"
        )


def _checked_wheals(
    label: Label, surfaces: tuple[Surface, ...], rulers: tuple[Ruler, ...]
) -> tuple[Label, list[Notice]]:
    wheals_px: list[Array] = []
    specks = 0
    for outline_px in label.wheals_px:
        outline_mm, where = on_skin_mm(surfaces, outline_px), "{:.0f},{:.0f}".format(*outline_px.mean(axis=0))
        if not np.isfinite(outline_mm).all() or (longest_mm := measure(outline_mm).longest_mm) > MAX_WHEAL_MM:
            raise bad_label(
                f"has a wheal over {MAX_WHEAL_MM} mm long at {where}. Check the outline and the scale"
            )
        if any(dice(outline_px, earlier) >= FOUND_DICE for earlier in wheals_px):
            raise bad_label(f"outlines the wheal at {where} twice. Remove one")
        if longest_mm < _SPECK_MM:
            specks += 1
        else:
            wheals_px.append(outline_px)
    measured = sum(ruler.longest_mm >= THRESHOLD_MM for ruler in rulers)
    if measured > len(wheals_px) + len(label.unknown_px):
        raise bad_label(
            f"outlines {len(wheals_px)} wheal(s), but the index has ruler sizes for {measured}. Outline "
            "every wheal"
        )
    notices = []
    if specks:
        notices.append(Notice("label-specks", "Marks under 1 mm in the label were not taken for wheals."))
    if not wheals_px and label.kind != "reading":
        notices.append(Notice("label-empty", "The label has no wheal, so the photo is taken to show none."))
    return replace(label, wheals_px=tuple(wheals_px)), notices


def _placed(rulers: tuple[Ruler, ...], sites: list[tuple[str, Array]], photo: Photo) -> tuple[Ruler, ...]:
    """With the position of its allergen's site, where a size has none of its own."""
    placed = []
    for ruler in rulers:
        if sites and ruler.allergen and not ruler.at_px:
            named = [at_px for allergen, at_px in sites if allergen == ruler.allergen.casefold()]
            if len(named) != 1:
                raise SkinreadError(
                    "bad-allergen",
                    f'"{ruler.allergen}" names {len(named)} of the sites in it. Correct the name, or give '
                    "x_px and y_px.",
                )
            ruler = replace(ruler, at_px=(float(named[0][0]), float(named[0][1])))
        if ruler.at_px and not photo.contains(np.array(ruler.at_px)):
            raise SkinreadError(
                "bad-position",
                "{:g},{:g} is outside it. Give pixels of the upright photo.".format(*ruler.at_px),
            )
        placed.append(ruler)
    for one, other in combinations(placed, 2):
        if one.at_px and one.at_px == other.at_px:
            raise SkinreadError(
                "repeated-site",
                "the site at {:.0f},{:.0f} has two ruler sizes. Remove one.".format(*one.at_px),
            )
    return tuple(placed)


def _tone(photo: Photo, skin: Skin, label: Label | None) -> tuple[float, bool]:
    """The ITA of the skin beside the tag or else round the wheals, and whether the light is known."""
    marked_px = [*label.wheals_px, *label.tags_px] if label else []
    centre_px = np.vstack(marked_px).mean(axis=0) if marked_px else np.array(photo.size_px) / 2
    centre_mm = np.nan_to_num(skin.surface.to_mm(centre_px))
    near = unwrap(
        photo, skin.surface, np.array([centre_mm - _TONE_REACH_MM, centre_mm + _TONE_REACH_MM]), 1.0
    )
    linear = to_linear(Visibility(photo, skin, near).skin_rgb[None, None]).ravel()
    light = light_rgb(photo, skin.sighting)
    return float(ita_degrees(linear if light is None else linear / light)), light is not None
