"""Taking a model bundle into a clinic's keeping."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal
from zipfile import BadZipFile, ZipFile

from edge.errors import SkinreadError
from edge.inference.bundle import MANIFEST, open_bundle, sha256
from edge.patch.model import KIND as PATCH
from edge.patch.reader import PatchReader
from edge.practice import read_practice_test
from edge.practice.patch import read_practice_patch
from edge.prick.reader import PrickReader
from edge.prick.segment import KIND as PRICK
from edge.records.store import Store

_MOST_BYTES = 2**31


def import_model(store: Store, source: Path, test: Literal["prick", "patch"]) -> None:
    """`source` is a bundle's folder, its manifest, or a zip of it. It must read the practice photos here."""
    models = store.folder / "models"
    models.mkdir(0o700, exist_ok=True)
    with TemporaryDirectory(prefix="unfinished-", dir=models) as scratch:
        copy = Path(scratch, "bundle")
        copy.mkdir()
        with _unpacked(source, Path(scratch, "zip")) as folder:
            bundle = open_bundle(folder, PRICK if test == "prick" else PATCH)
            for name in bundle.files:
                if Path(name).name != name:
                    raise _no_bundle()
                (copy / name).write_bytes(bundle.read(name))
            (copy / MANIFEST).write_bytes(manifest := (folder / MANIFEST).read_bytes())
        if test == "prick":
            read_practice_test(PrickReader(copy))
        else:
            read_practice_patch(PatchReader(copy))
        kept = models / sha256(manifest)[:16]
        shutil.rmtree(kept, ignore_errors=True)
        copy.rename(kept)
    old, path = store.settings(), str(kept.resolve())
    store.save_settings(replace(old, prick_model=path) if test == "prick" else replace(old, patch_model=path))


@contextmanager
def _unpacked(source: Path, scratch: Path) -> Iterator[Path]:
    if source.is_dir() or source.name == MANIFEST:
        yield source if source.is_dir() else source.parent
        return
    try:
        with ZipFile(source) as archive:
            if sum(part.file_size for part in archive.infolist()) > _MOST_BYTES:
                raise _no_bundle()
            archive.extractall(scratch)
    except BadZipFile as error:
        raise _no_bundle() from error
    manifests = list(scratch.rglob(MANIFEST))
    if len(manifests) != 1:
        raise _no_bundle()
    yield manifests[0].parent


def _no_bundle() -> SkinreadError:
    return SkinreadError("not-a-model", "That is no model bundle. Choose its manifest.json, or a zip of it.")
