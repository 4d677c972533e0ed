"""Training crops from labelled photos, unwrapped by the code that unwraps them on the device."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from tqdm import tqdm

from edge.arrays import Array
from edge.imaging.photo import Photo, load_photo
from edge.imaging.unwrap import Grid, unwrap
from train.clinic.case import Case
from train.clinic.geometry import resized_points, resized_surface, surface_at
from train.clinic.label import PAPER_SIZE_PX
from train.simulate.fields import Rng
from train.wheal.crops import STORED_PX, STORED_PX_PER_MM, UNLABELLED, CropSet

LABELS = ("wheal", "tag", UNLABELLED)
_DRAWN_PX = 4096  # outlines are filled this finely, since filling widens them by a pixel
_SHIFT_MM = 7.0
_ELSEWHERE = 4  # crops a photo that aren't aimed at a site
_LEAST_LABELLED = 0.1


@contextmanager
def clinic_crops(cases: Sequence[Case], seed: int, as_paper: bool, scratch: Path) -> Iterator[list[CropSet]]:
    """They lie in a file with no name, so no patient's skin is left behind however the run ends."""
    with tempfile.TemporaryFile(dir=scratch) as file:
        for index, case in enumerate(tqdm(cases, "Cutting crops", unit=" photos")):
            for crop in cut_crops(np.random.default_rng([seed, index]), case, as_paper):
                file.write(crop.data)
        file.flush()
        pixels = np.memmap(file, np.uint8, "r").reshape(-1, STORED_PX, STORED_PX, 3 + len(LABELS))
        yield [CropSet(view, LABELS) for view in (four_flips(pixels) if as_paper else [pixels])]


def four_flips(crops: Array) -> list[Array]:
    """As they are, mirrored, then turned by 180°, then mirrored again."""
    return [crops, crops[:, :, ::-1], crops[:, ::-1], crops[:, ::-1, ::-1]]


def standardised(photo: Photo) -> Photo:
    """Shrunk to fit the paper's 640×480, either way up."""
    factor = min(1.0, *np.divide(sorted(PAPER_SIZE_PX), sorted(photo.size_px)))
    width, height = (round(side * factor) for side in photo.size_px)
    return Photo(cv2.resize(photo.rgb, (width, height), interpolation=cv2.INTER_AREA), (width, height))


def cut_crops(rng: Rng, case: Case, as_paper: bool = False) -> Iterator[Array]:
    coarsest = min(surface.px_per_mm(np.zeros(2))[0] for surface in case.surfaces)
    photo = load_photo(case.entry.photo, max(case.size_px) * STORED_PX_PER_MM / coarsest)
    pictures = (standardised(photo) if as_paper else photo, _drawn_label(case))
    half_mm = STORED_PX / STORED_PX_PER_MM / 2

    def crop_at(centre_px: Array) -> Iterator[Array]:
        surface = surface_at(case.surfaces, centre_px)
        centre_mm = surface.to_mm(centre_px) + rng.uniform(-_SHIFT_MM, _SHIFT_MM, 2)
        if np.isnan(centre_mm).any():
            return
        skin, label = (
            unwrap(
                picture,
                resized_surface(surface, np.divide(picture.size_px, case.size_px)),
                np.array([centre_mm - half_mm, centre_mm + half_mm]),
                STORED_PX_PER_MM,
            )
            for picture in pictures
        )
        label.rgb[skin.seen == 0, LABELS.index(UNLABELLED)] = 255
        if (label.rgb[..., LABELS.index(UNLABELLED)] == 0).mean() > _LEAST_LABELLED:
            yield np.dstack([skin.rgb, label.rgb])

    for centre_px in (*(wheal.mean(axis=0) for wheal in case.wheals_px), *case.sites_px):
        yield from crop_at(centre_px)
    anywhere = (
        crop for point in rng.uniform(0, case.size_px, (10 * _ELSEWHERE, 2)) for crop in crop_at(point)
    )
    yield from (crop for _, crop in zip(range(_ELSEWHERE), anywhere, strict=False))


def _drawn_label(case: Case) -> Photo:
    """A picture of the photo's frame, whose three colours are `LABELS`."""
    assert case.label
    width, height = (round(side * _DRAWN_PX / max(case.size_px)) for side in case.size_px)
    factors, pixels = np.divide((width, height), case.size_px), Grid(np.full(2, -0.5), 1.0)

    def filled(outlines_px: Sequence[Array]) -> Array:
        return pixels.fill((height, width), [resized_points(outline, factors) for outline in outlines_px])

    unlabelled = filled(case.label.unknown_px)
    if case.label.read_px is not None:
        unlabelled |= 1 - filled(case.label.read_px)
    planes = cv2.merge([filled(case.label.wheals_px), filled(case.tags_px), unlabelled])
    return Photo(planes * np.uint8(255), (width, height))
