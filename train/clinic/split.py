"""Holding patients out, before any crop is cut or flipped."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from edge.errors import SkinreadError
from train.clinic.case import Case


@dataclass(frozen=True)
class Split:
    training: tuple[Case, ...]
    held_out: tuple[Case, ...]

    @property
    def training_sha256(self) -> str:
        """Changes with any training photo, outline or scale, and names none of them."""
        digest = hashlib.sha256()
        for case in self.training:
            digest.update(case.photo_id.encode())
            digest.update(repr((case.entry.setup, case.entry.panel)).encode())
            for outline in (*case.wheals_px, *(case.label.unknown_px if case.label else ())):
                digest.update(outline.round().astype("<i4").tobytes())
        return digest.hexdigest()


def patients(cases: Sequence[Case]) -> list[str]:
    return sorted({case.entry.patient for case in cases})


def split_by_patient(
    cases: Sequence[Case], held_out_percent: int, seed: int, seen: Collection[str] = ()
) -> Split:
    """Each side gets patients with wheals. The index's order plays no part.

    A patient with a photo among the ids `seen`, which the starting weights learnt from, is never held out.
    """
    spent = patients([case for case in cases if case.photo_id in seen])
    reacting = patients([case for case in cases if case.wheals_px])
    if len(reacting) < 2:
        raise SkinreadError(
            "too-few-patients",
            f"Only {len(reacting)} patient(s) have outlined wheals. Add more: one at least is held out to "
            "test on.",
        )

    if set(reacting) <= set(spent):
        raise SkinreadError(
            "too-few-patients",
            "The starting model was trained on every patient here. Add new ones to test on.",
        )

    def first(names: Sequence[str], count: int) -> list[str]:
        return sorted(
            set(names) - set(spent), key=lambda name: hashlib.sha256(f"{seed}:{name}".encode()).digest()
        )[:count]

    others = sorted(set(patients(cases)) - set(reacting))
    count = min(max(1, round(len(reacting) * held_out_percent / 100)), len(reacting) - 1)
    held_out = {*first(reacting, count), *first(others, round(len(others) * held_out_percent / 100))}
    ordered = sorted(cases, key=lambda case: case.photo_id)
    return Split(
        tuple(case for case in ordered if case.entry.patient not in held_out),
        tuple(case for case in ordered if case.entry.patient in held_out),
    )
