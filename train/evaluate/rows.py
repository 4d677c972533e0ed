"""Reading photos with a model, into one row of sizes for each place. Every figure comes from these."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from edge.arrays import Array, Point
from edge.prick.measure import measure
from edge.prick.reader import PrickReader, View
from edge.prick.reading import Wheal
from edge.prick.rules import DEFAULT_RULE, THRESHOLD_MM
from edge.prick.site import Site
from train.clinic.case import Case
from train.clinic.geometry import area, on_skin_mm
from train.clinic.index import Ruler
from train.clinic.scale import is_whole
from train.evaluate.places import Place, line_up
from train.evaluate.shapes import is_regular
from train.simulate.tones import skin_group
from train.wheal.matching import FOUND_DICE


@dataclass(frozen=True)
class Sized:
    longest_mm: float
    perpendicular_mm: float
    area_mm2: float
    paper_area_mm2: float | None  # wheal pixels ÷ tag pixels × the tag's area


@dataclass(frozen=True)
class Row:
    """Where `labelled`, no `outline` means no wheal. `false` is a model's wheal that the folder denies."""

    photo: str
    patient: str
    skin_group: str
    at_px: Point | None
    listed: bool
    labelled: bool
    photo_has_rulers: bool
    has_tag: bool  # one whole square, which the paper's scaling needs
    outline: Sized | None
    ruler: Ruler | None
    model: Sized | None
    dice: float | None
    segmentation_accuracy: float | None
    regular: bool | None
    false: bool
    unreadable: bool
    review: bool
    paired_by_size: bool

    @property
    def found(self) -> bool:
        """Whether the model gave a size for the wheal here, on much the same skin if that is outlined."""
        return bool(self.model) and not self.unreadable and (self.dice is None or self.dice >= FOUND_DICE)


def read_rows(reader: PrickReader, cases: Sequence[Case], pen: bool = False) -> list[Row]:
    rows: list[Row] = []
    for case in tqdm(cases, "Reading", unit=" photos", leave=False, disable=None):
        reading = reader.read_views(
            [View(case.entry.photo, case.setup, {})], case.panel, pen, DEFAULT_RULE, None
        )
        rows += rows_of(case, reading.wheals, reading.sites)
    return rows


def rows_of(case: Case, wheals: Sequence[Wheal], sites: Sequence[Site] = ()) -> Iterator[Row]:
    for place in line_up(case, wheals, sites):
        at_px, outline_px, wheal = place.at_px, place.outline_px, place.wheal
        labelled = bool(case.label and at_px is not None and case.label.knows(at_px))
        outline_mm = None if outline_px is None else on_skin_mm(case.surfaces, outline_px)
        yield Row(
            photo=case.entry.name,
            patient=case.entry.patient,
            skin_group=skin_group(case.ita),
            at_px=None if at_px is None else (round(float(at_px[0]), 1), round(float(at_px[1]), 1)),
            listed=place.listed,
            labelled=labelled,
            photo_has_rulers=bool(case.entry.rulers),
            has_tag=_has_tag(case),
            outline=None if outline_px is None else _outline_size(case, outline_px),
            ruler=place.ruler,
            model=_model_size(case, wheal) if wheal else None,
            dice=None if outline_px is None else place.dice,
            segmentation_accuracy=_segmentation_accuracy(place),
            regular=None if outline_mm is None else is_regular(outline_mm),
            false=bool(wheal) and outline_px is None and (labelled if case.label else not place.listed),
            unreadable=bool(place.site and place.site.state == "unreadable"),
            review=place.site.review if place.site else bool(wheal and _is_doubtful(wheal)),
            paired_by_size=place.paired_by_size,
        )


def _is_doubtful(wheal: Wheal) -> bool:
    low_mm, high_mm = wheal.longest_interval_mm
    return bool(wheal.reasons) or low_mm < THRESHOLD_MM <= high_mm


def _outline_size(case: Case, outline_px: Array) -> Sized:
    size = measure(on_skin_mm(case.surfaces, outline_px))
    return Sized(size.longest_mm, size.perpendicular_mm, size.area_mm2, _paper_area_mm2(case, outline_px))


def _model_size(case: Case, wheal: Wheal) -> Sized:
    """As the product shows it."""
    paper_mm2 = _paper_area_mm2(case, np.array(wheal.outline_px))
    return Sized(wheal.longest_mm, wheal.perpendicular_mm, wheal.area_mm2, paper_mm2)


def _has_tag(case: Case) -> bool:
    return len(case.tags_px) == 1 and is_whole(case.tags_px[0], case.size_px)


def _paper_area_mm2(case: Case, outline_px: Array) -> float | None:
    if not _has_tag(case):
        return None
    return area(outline_px) / area(case.tags_px[0]) * case.setup.tag_mm**2


def _segmentation_accuracy(place: Place) -> float | None:
    """The share of rightly classed pixels in the smallest upright box round both outlines."""
    if place.outline_px is None or place.wheal is None:
        return None
    outlines = place.outline_px, np.array(place.wheal.outline_px)
    wrong_px2 = (1 - place.dice) * sum(map(area, outlines))
    return float(1 - wrong_px2 / np.ptp(np.vstack(outlines), axis=0).prod())
