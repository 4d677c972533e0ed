"""Time the store and the reports: python -m benchmarks.latency.records FOLDER [--tests 10000]

The first run fills FOLDER with simulated tests, one for each patient. Later runs use it again.
"""

import argparse
import io
import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from PIL import Image

from benchmarks.latency.process import SKINREAD
from edge import PrickReader, load_panel
from edge.imaging.photo import PhotoBytes
from edge.practice import PANEL, PHOTO
from edge.prick.corrections import Correction, ruler
from edge.records import clock, prick, review, signing
from edge.records.backup import back_up, restore
from edge.records.export import report_of
from edge.records.patient import new_id
from edge.records.photos import NewPhoto, set_corners, take_photo
from edge.records.record import PrickTest, edit
from edge.records.store import Store, create_store, has_store
from edge.reports.files import report_files, report_pdf
from edge.reports.text_table import format_table

_PASSPHRASE = "a benchmark's passphrase"
_WITH_PHOTOS = 50
_RUNS = 5


def _phone_photo(seed: int) -> PhotoBytes:
    """The practice photo at 12 MP, with the grain that makes a file of a phone's size."""
    with Image.open(PHOTO) as image:
        rgb = np.asarray(image.resize((4032, round(4032 * image.height / image.width))))
        exif = image.getexif()
    grain = np.random.default_rng(seed).integers(-4, 5, (*rgb.shape[:2], 1), np.int16)
    Image.fromarray((rgb + grain).clip(0, 255).astype(np.uint8)).save(
        file := io.BytesIO(), "JPEG", quality=93, exif=exif
    )
    return PhotoBytes("phone", file.getvalue())


def _twenty_sites(store: Store) -> tuple[PrickTest, list[NewPhoto]]:
    reader, photos = PrickReader(), [take_photo(_phone_photo(seed), clock.now()) for seed in (1, 2)]
    sites = reader.read(PhotoBytes("", photos[0].content), load_panel(PANEL)).sites
    corners = [at for index in (0, 5, 9, 4) if (at := sites[index].at_px)]
    patient = store.add_patient("Example Patient", date(2014, 2, 3))
    test = edit(prick.start(patient, load_panel("europe-inhalant"), store.settings()), medicines=())
    for strip, photo in enumerate(photos, 1):
        test = set_corners(prick.add_photo(test, photo), f"photo {strip}", {strip: corners})
    test = store.save(test, *photos)
    return store.save(prick.read(test, reader, store.photos(test))), photos


def _fill(store: Store, tests: int) -> None:
    draft, photos = _twenty_sites(store)
    test = prick.correct(draft, Correction("accept", tuple(range(20))))
    test = signing.sign(review.confirm_flat(test), "Example Signer")
    with store.database.transaction(write=True):
        for number in range(1, tests):
            patient = store.add_patient(
                f"Example Patient {number}", date(1950, 1, 1) + timedelta(number % 25_000), str(number)
            )
            captures = (
                [replace(one, id=new_id(), fingerprint=new_id()) for one in test.captures]
                if number < _WITH_PHOTOS
                else []
            )
            own = [NewPhoto(capture, photo.content) for capture, photo in zip(captures, photos, strict=False)]
            store.save(
                replace(test, id=new_id(), patient=patient.id, revision=0, captures=tuple(captures)), *own
            )


def _median_ms(step: Callable[[], object], runs: int = _RUNS) -> int:
    times = []
    for _ in range(runs):
        start = perf_counter()
        step()
        times.append(1000 * (perf_counter() - start))
    return round(median(times))


def _timings(store: Store) -> dict[str, int]:
    (test,) = store.active()
    assert isinstance(test, PrickTest)
    draft, phone = test, _phone_photo(3)
    photo = take_photo(phone, clock.now())

    def save(*photos: NewPhoto) -> None:
        nonlocal test
        assert isinstance(test, PrickTest)
        changed = prick.add_photo(draft, *photos) if photos else prick.correct(draft, ruler(3, 8, 6))
        test = store.save(replace(changed, revision=test.revision), *photos)

    def save_photo_ms() -> int:
        took_ms = _median_ms(lambda: save(photo), 1)
        save()
        return took_ms

    def search_command() -> None:
        words = [
            sys.executable,
            "-c",
            SKINREAD,
            "records",
            "search",
            "patient",
            "777",
            f"--store={store.folder}",
        ]
        subprocess.run(words, input=_PASSPHRASE, text=True, capture_output=True, check=True)

    return {
        "Open, with the passphrase": _median_ms(lambda: Store(store.folder, _PASSPHRASE).close()),
        "Search": _median_ms(lambda: store.search("patient 777")),
        "`skinread records search`, from process start": _median_ms(search_command),
        "List the tests under way": _median_ms(store.active),
        f"Clear a photo of {len(phone.content) / 1e6:.1f} MB": _median_ms(
            lambda: take_photo(phone, clock.now())
        ),
        "Save a draft with that photo": round(median(save_photo_ms() for _ in range(_RUNS))),
        "Correct a site and save": _median_ms(save),
        "PDF of 20 sites, with decoding two photos": _median_ms(lambda: report_pdf(report_of(store, draft))),
        "All of that test's files": _median_ms(lambda: report_files(report_of(store, draft))),
    }


def _backup(store: Store) -> str:
    with TemporaryDirectory(dir=store.folder) as folder:
        file = Path(folder, "backup")
        tracemalloc.start()
        backup_ms = _median_ms(lambda: back_up(store, file), 1)
        restore_ms = _median_ms(lambda: restore(file, Path(folder, "restored"), _PASSPHRASE), 1)
        peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        return (
            f"A backup of {file.stat().st_size / 1e6:.0f} MB took {backup_ms / 1000:.1f} s, and restoring it "
            f"{restore_ms / 1000:.1f} s. Python held at most {peak_mb:.0f} MB for either."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tests", type=int, default=10_000)
    args = parser.parse_args()
    if not has_store(args.folder):
        create_store(args.folder, _PASSPHRASE, practice=True)
        with Store(args.folder, _PASSPHRASE) as store:
            _fill(store, args.tests)
    with Store(args.folder, _PASSPHRASE) as store:
        print(f"{sum(store.test_counts().values())} tests. The median of {_RUNS} runs:")
        print(format_table(("Step", "ms"), list(_timings(store).items())))
        print(_backup(store))


if __name__ == "__main__":
    main()
