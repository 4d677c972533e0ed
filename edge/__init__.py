"""Everything that runs on the device."""

from importlib import import_module
from typing import TYPE_CHECKING

from edge.errors import SkinreadError

if TYPE_CHECKING:
    from edge.panels import load_panel, load_patch_panel
    from edge.patch.reader import PatchReader
    from edge.prick.reader import PrickReader
    from edge.prick.reading import Reading

__all__ = ["PatchReader", "PrickReader", "Reading", "SkinreadError", "load_panel", "load_patch_panel"]

# Imported on first use, so that commands without photos don't wait for OpenCV.
_HOMES = {
    "PrickReader": "edge.prick.reader",
    "Reading": "edge.prick.reading",
    "load_panel": "edge.panels",
    "load_patch_panel": "edge.panels",
    "PatchReader": "edge.patch.reader",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'edge' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)
