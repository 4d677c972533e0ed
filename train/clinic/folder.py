"""Checking a whole folder, so that every fault is named before any long work starts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from edge.errors import Notice, SkinreadError
from edge.tables import plain_text
from train.clinic.case import Case, open_case
from train.clinic.index import (
    Entry,
    beside,
    find_index,
    read_entry,
    read_index,
    rows_by_photo,
    unused_columns,
)

COUNTS_TEXT = "Photos: {photos}. Patients: {patients}. Outlines: {outlines}. Ruler sizes: {ruler_sizes}."
_NAMED = 8  # in one line of a message
_CAMERA_SUFFIXES = {".jpg", ".jpeg", ".heic"}


@dataclass(frozen=True)
class Fault:
    photo: str
    code: str
    message: str

    def __str__(self) -> str:
        return f"{self.photo}: {self.message}"


@dataclass(frozen=True)
class Folder:
    cases: tuple[Case, ...]
    faults: tuple[Fault, ...]
    unlisted: tuple[str, ...]
    unused_columns: tuple[str, ...]

    @property
    def counts(self) -> dict[str, int]:
        return {
            "photos": len(self.cases),
            "patients": len({case.entry.patient for case in self.cases}),
            "outlines": sum(len(case.wheals_px) for case in self.cases),
            "ruler_sizes": sum(len(case.rulers) for case in self.cases),
        }

    @property
    def notices(self) -> list[Notice]:
        return [*(Notice("left-out", f"Left out {fault}") for fault in self.faults), *self.cautions]

    @property
    def cautions(self) -> list[Notice]:
        """Each once, with the photos that it is about."""
        photos: dict[Notice, list[str]] = {}
        for case in self.cases:
            for notice in case.notices:
                photos.setdefault(notice, []).append(case.entry.name)
        if self.unlisted:
            photos[Notice("not-in-index", "Not in the index, so not used.")] = list(self.unlisted)
        if self.unused_columns:
            photos[Notice("unused-columns", "Not among the index's columns, so not used.")] = list(
                self.unused_columns
            )
        return [Notice(notice.code, f"{listed(names)}: {notice.message}") for notice, names in photos.items()]


def listed(names: Sequence[object], separator: str = ", ") -> str:
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return separator.join(map(str, names[:_NAMED])) + more


def check_folder(folder: Path, need_outlines: bool) -> Folder:
    index = find_index(folder)
    table = read_index(index)
    unused, photos = unused_columns(table), rows_by_photo(index, table)
    cases: list[Case] = []
    faults = []
    for rows in tqdm(photos.values(), "Checking", unit=" photos", leave=False, disable=None):
        try:
            case = open_case(_with_truth(read_entry(index, rows), need_outlines))
            _check_unique(case, cases)
            cases.append(case)
        except SkinreadError as error:
            faults.append(Fault(rows[0].text("photo"), error.code, error.message))
    labels = {beside(index, row.text("label")) for rows in photos.values() for row in rows}
    return Folder(tuple(cases), tuple(faults), tuple(_unlisted(set(photos), labels)), tuple(unused))


def _check_unique(case: Case, earlier: Sequence[Case]) -> None:
    for other in earlier:
        if other.photo_id == case.photo_id:
            raise SkinreadError("same-photo", f"it is the same photo as {other.entry.name}. Remove one.")
        if (
            case.label
            and case.label.kind in ("label image", "LabelMe")
            and other.entry.label == case.entry.label
        ):
            raise SkinreadError("same-label", f"it has the label of {other.entry.name}. Give each its own.")


def _with_truth(entry: Entry, need_outlines: bool) -> Entry:
    if entry.label is None and need_outlines:
        raise SkinreadError("no-label", "it has no label. Name its label file in the column label.")
    if entry.label is None and not entry.rulers:
        raise SkinreadError("no-label", "it has no label and no ruler size. Fill in label or longest_mm.")
    return entry


def _unlisted(photos: set[Path], labels: set[Path]) -> Iterator[str]:
    for parent in sorted({photo.parent for photo in photos}):
        for path in sorted(parent.glob("[!.]*")):
            if path.suffix.lower() in _CAMERA_SUFFIXES and path not in photos and path not in labels:
                yield plain_text(path.name)


def load_folder(folder: Path, need_outlines: bool, skip_bad: bool = False) -> Folder:
    """The checked folder, or a refusal that names what is wrong with it."""
    checked = check_folder(folder, need_outlines)
    if checked.faults and not (skip_bad and checked.cases):
        count = len(checked.faults)
        remedy = " Mend them, or leave them out with --skip-bad." if checked.cases else ""
        raise SkinreadError(
            "bad-folder",
            f"{count} of {count + len(checked.cases)} photos can't be used. {listed(checked.faults, ' ')}"
            f"{'; --check lists all.' if count > _NAMED else ''}{remedy}",
        )
    return checked
