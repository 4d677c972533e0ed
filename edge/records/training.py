"""Signed results as training sets, with a random key for each patient and no name, number, date or note."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from edge.errors import SkinreadError
from edge.panels import BUILT_IN_PANELS, PATCH_PANELS, load_panel, load_patch_panel
from edge.patch.columns import SIMULATED_COLUMN
from edge.prick.corrections import strays
from edge.records.grading import is_valid
from edge.records.prick import last_change
from edge.records.private import write_private
from edge.records.record import PatchTest, PrickTest
from edge.records.store import Store
from edge.reports.files import json_bytes, reading_json
from edge.reports.patch_features import HEADER, feature_rows
from edge.reports.spreadsheet import csv_bytes

Rename = Callable[[str], str]


@dataclass(frozen=True)
class Exported:
    wheal_photos: int
    patch_rows: int


def export_training(store: Store, folder: Path) -> Exported:
    """`wheal/` is for `train wheal`, and `patch.csv` for `train patch`."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    rename = _public_names(store)
    index = [
        row
        for test in store.signed(PrickTest)
        for row in _write_photos(store, test, folder / "wheal", rename)
    ]
    rows = [row for test in store.signed(PatchTest) for row in _patch_rows(store, test, rename)]
    if not (index or rows):
        raise SkinreadError("nothing-signed", "No signed test has a photo, so there is nothing to train on.")
    if index:
        write_private(
            folder / "wheal",
            {"index.csv": csv_bytes(("photo", "patient", "label", "tag_mm", SIMULATED_COLUMN), index)},
        )
    if rows:
        write_private(folder, {"patch.csv": csv_bytes((*HEADER, SIMULATED_COLUMN), rows)})
    return Exported(len(index), len(rows))


def _public_names(store: Store) -> Rename:
    """What was typed for one patient, such as their own cream, may name them."""
    settings = store.settings()
    panels = (*map(load_panel, BUILT_IN_PANELS), *map(load_patch_panel, PATCH_PANELS))
    known = {
        site.allergen
        for panel in (*panels, *settings.prick_panels, *settings.patch_panels)
        for site in panel.sites
    }
    return lambda allergen: allergen if allergen in known else "other"


def _keys(store: Store, test: PrickTest | PatchTest) -> tuple[str, str]:
    """The patient's and the test's. Neither is on any report."""
    key = store.patient(test.patient).training_key
    return f"p-{key[:16]}", f"t-{store.key.derive(f'training/{test.id}'.encode()).secret[:8].hex()}"


def _write_photos(store: Store, test: PrickTest, folder: Path, rename: Rename) -> Iterator[list[object]]:
    patient, key = _keys(store, test)
    contents = {photo.name: photo.content for photo in store.photos(test)}
    names = [f"{key}-{number}" for number in range(1, len(test.reading.photos) + 1)]
    for index, name in enumerate(names):
        label = json_bytes(_label(test, index, names, rename))
        write_private(
            folder, {f"{name}.jpg": contents[test.reading.photos[index].file], f"{name}.json": label}
        )
        yield [f"{name}.jpg", patient, f"{name}.json", test.setup.tag_mm, test.simulated]


def _label(test: PrickTest, photo: int, names: list[str], rename: Rename) -> dict[str, Any]:
    """Skin is unlabelled where the signer vouched for a size or a state, but for no outline."""
    reading, untied = test.reading, strays(test.reading)
    unlabelled = [np.mean(wheal.longest_px, axis=0).tolist() for wheal in untied if wheal.photo == photo]
    for index, site in enumerate(reading.sites):
        change = last_change(test, index)
        no_outline = site.state == "unreadable" or (site.state == "measured" and site.wheal is None)
        unseen = site.state == "flat" and test.machine.sites[index].state == "unreadable"
        if site.photo == photo and (no_outline or unseen or (change and change.action == "not-tested")):
            unlabelled.append(site.at_px)
    public = replace(
        reading,
        photos=tuple(
            replace(read, file=f"{name}.jpg") for read, name in zip(reading.photos, names, strict=True)
        ),
        panel=None,
        wheals=tuple(wheal for wheal in reading.wheals if wheal not in untied),
        sites=tuple(
            replace(site, allergen=site.control or rename(site.allergen), cutoffs=())
            for site in reading.sites
        ),
        warnings=(),
    )
    return reading_json(replace(test, reading=public)) | {"unlabelled_px": unlabelled}


def _patch_rows(store: Store, test: PatchTest, rename: Rename) -> Iterator[list[object]]:
    """Each day's features with that day's grade. A site's key is its test's own, since patients come back."""
    if test.reading is None:
        return
    patient, key = _keys(store, test)
    days = [next(day for day in test.days if day.capture == photo.file) for photo in test.reading.photos]
    for index, site in enumerate(test.reading.sites):
        if is_valid(test, index):
            for day, cells in zip(
                days, feature_rows(replace(test.reading, sites=(site,)), patient), strict=True
            ):
                row = dict(zip(HEADER, cells, strict=True))
                row |= {
                    "site": f"{key}-{row['site']}",
                    "allergen": rename(site.place.allergen),
                    "grade": day.findings[index].grade,
                }
                yield [*row.values(), test.simulated]
