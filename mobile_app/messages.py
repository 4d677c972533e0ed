"""The runtime's warnings and refusals, in the app's words where they name a command-line option."""

import re

from edge.errors import Notice, SkinreadError
from mobile_app.i18n import N_, _, from_edge

REWORDED = {
    "no-tag": N_(
        "No tag was found, so there are no millimetres. Retake the photo with the whole strip or tag sharp "
        "and lying on the skin, or set the scale from a ruler."
    ),
    "sites-not-located": N_(
        "Some sites are in no photo, and are not read. Add a photo of them, place the corner sites, "
        "or type their sizes."
    ),
    "panel-does-not-fit": N_("The panel has more sites than the printed strip. Place the corner sites."),
    "curve-unknown": N_(
        "The arm's curve couldn't be told, so wheals may read small. Retake with both edges of the arm "
        "against a plain background, or place the corner sites."
    ),
    "arm-assumed": N_(
        "The arm's edges weren't both found, so its size was assumed and wheal sizes are less sure. "
        "Retake with both edges in view, or enter the arm's circumference."
    ),
    "not-aligned": N_("A strip wasn't found again, and is not read. Mark its corners in this day's photo."),
    "place-assumed": N_(
        "A strip couldn't be matched by the skin's marks. Check its place, or mark its corners."
    ),
    "wrong-source": N_("This model was trained on another instrument's measurements. It can't score photos."),
    "no-model": N_(
        "The clinic's model isn't on this device. In Settings, import it or use the built-in one."
    ),
}
_PHOTO = re.compile(r"(photo|day) (\d+)(: |$)")


def photo_name(name: str) -> str:
    kind, number = name.split()
    return (_("Photo {n}") if kind == "photo" else _("Day {n}")).format(n=number)


def worded(said: Notice | SkinreadError) -> str:
    named = _PHOTO.match(said.message)
    prefix = f"{photo_name(named[0].rstrip(': '))}: " if named else ""
    if said.code in REWORDED:
        return prefix + _(REWORDED[said.code])
    return prefix + from_edge(said.message[named.end() if named else 0 :])
