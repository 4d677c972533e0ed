"""A model bundle: a folder of model files, and the manifest that describes and vouches for them."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

from edge.errors import SkinreadError

FORMAT = 1
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).parent.parent / "models"
_Spec = TypeVar("_Spec")


@dataclass(frozen=True)
class Bundle:
    """`spec` says how to feed this kind of model, and `training` and `accuracy` are for people."""

    folder: Path
    kind: str
    name: str
    files: dict[str, str]  # the SHA-256 of each
    spec: dict[str, Any]
    training: dict[str, Any]
    accuracy: dict[str, Any]

    def read(self, file: str) -> bytes:
        if file not in self.files:
            raise SkinreadError(
                "model-file-absent",
                f"The model {self.name} has no {file}. Choose another runtime, "
                "or export the model with that file.",
            )
        try:
            content = (self.folder / file).read_bytes()
        except FileNotFoundError as error:
            raise SkinreadError(
                "damaged-model", f"{self.folder / file} is missing. Install or export the model again."
            ) from error
        if sha256(content) != self.files[file]:
            raise SkinreadError(
                "damaged-model",
                f"{self.folder / file} is damaged or was changed. Install or export the model again.",
            )
        return content

    def spec_as(self, kind: Callable[..., _Spec]) -> _Spec:
        try:
            return kind(**self.spec)
        except TypeError as error:
            raise SkinreadError(
                "damaged-model",
                f"{self.folder / MANIFEST} doesn't fit this skinread. Export the model again.",
            ) from error

    def write_manifest(self) -> None:
        manifest = {"format": FORMAT} | {key: value for key, value in asdict(self).items() if key != "folder"}
        manifest["sha256"] = _seal(manifest)
        (self.folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _seal(manifest: dict[str, Any]) -> str:
    """A changed scale or threshold gives wrong sizes as surely as changed weights do."""
    return sha256(json.dumps([manifest["files"], manifest["spec"]], sort_keys=True).encode())


def shipped_models(kind: str) -> list[str]:
    manifests = SHIPPED.glob(f"*/{MANIFEST}")
    return sorted(path.parent.name for path in manifests if json.loads(path.read_bytes())["kind"] == kind)


def open_bundle(model: str | Path, kind: str) -> Bundle:
    """A shipped model by its name, or any bundle by its folder."""
    folder = SHIPPED / model if model in {path.name for path in SHIPPED.iterdir()} else Path(model)
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise SkinreadError(
                "model-too-new",
                f"The model {model} was made by a newer skinread. Upgrade skinread to use it.",
            )
        if manifest["sha256"] != _seal(manifest):
            raise ValueError
        bundle = Bundle(
            folder, *(manifest[key] for key in ("kind", "name", "files", "spec", "training", "accuracy"))
        )
    except (FileNotFoundError, NotADirectoryError) as error:
        raise SkinreadError(
            "no-model",
            f"There is no model {model}. Give a folder with a {MANIFEST}, or one of: "
            f"{', '.join(shipped_models(kind))}.",
        ) from error
    except (ValueError, KeyError, TypeError) as error:
        raise SkinreadError(
            "damaged-model",
            f"{folder / MANIFEST} is damaged or was changed. Install or export the model again.",
        ) from error
    if bundle.kind != kind:
        raise SkinreadError(
            "wrong-model", f"The model {model} is a {bundle.kind} model, and this needs a {kind} model."
        )
    return bundle
