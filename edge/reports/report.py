"""What every report is made from: a test, whose it is, and its photos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, TypeVar

from edge.imaging.photo import Photo, PhotoSource, load_photo
from edge.inference.bundle import sha256
from edge.panels import Panel, PanelSite
from edge.patch.reading import PatchReading
from edge.prick.reading import Reading
from edge.records.patient import Patient
from edge.records.photos import time_in
from edge.records.record import Capture, Finding, PatchDay, PatchTest, PrickTest, SkinTest

_Test = TypeVar("_Test", bound=SkinTest, covariant=True)


@dataclass(frozen=True)
class Report(Generic[_Test]):
    """`images` are by the name that the reading gives each photo."""

    test: _Test
    images: dict[str, Photo]
    patient: Patient | None = None
    clinic: str = ""

    @cached_property
    def simulated(self) -> bool:
        warnings = self.test.reading.warnings if self.test.reading else ()
        return self.test.simulated or any(warning.code == "simulated" for warning in warnings)


def decoded(photos: Sequence[PhotoSource]) -> dict[str, Photo]:
    return {str(photo): load_photo(photo) for photo in photos}


def prick_report(reading: Reading, photos: Sequence[PhotoSource] = ()) -> Report[PrickTest]:
    """Of photos that are in no record: unsigned, and of no named patient. `photos` stand in for the files."""
    panel = Panel(reading.panel or "", tuple(seen.site for seen in reading.observations))
    test = PrickTest(patient="", started=None, panel=panel, machine=reading, reading=reading)
    return _loose(test, photos)


def patch_report(reading: PatchReading, photos: Sequence[PhotoSource] = ()) -> Report[PatchTest]:
    sites = tuple(
        PanelSite(
            p.allergen, p.row or 1, p.column or 1, p.strip or 1, tested=site.result.state != "not-tested"
        )
        for site in reading.sites
        for p in [site.place]
    )
    test = PatchTest(
        patient="",
        started=None,
        panel=Panel(reading.panel or "", sites),
        relevance=(None,) * len(sites),
        days=tuple(PatchDay(one.hours, None, (Finding(),) * len(sites), one.file) for one in reading.photos),
        reading=reading,
    )
    return _loose(test, photos)


def _loose(test: _Test, photos: Sequence[PhotoSource]) -> Report[_Test]:  # type: ignore[misc]
    """The same photos and panel give the same id."""
    assert test.reading
    by_name = {str(photo): photo for photo in photos}
    images = decoded([by_name.get(read.file, read.file) for read in test.reading.photos])
    prints = {name: sha256(image.rgb[::8, ::8].tobytes()) for name, image in images.items()}
    captures = tuple(
        Capture(prints[name], at, "photo", prints[name], name)
        for name in images
        if (at := time_in(images[name]))
    )
    sites = [(site.allergen, site.strip, site.row, site.column) for site in test.panel.sites]
    id = sha256(repr([*prints.values(), *sites]).encode())[:32]
    return Report(replace(test, id=id, captures=captures), images)
