"""Telling the user what went wrong, and the log nothing that could name a patient."""

import logging
import traceback
from pathlib import Path

from edge.errors import SkinreadError
from mobile_app.i18n import _
from mobile_app.messages import worded

log = logging.getLogger("skinread")


def explain(error: BaseException) -> str:
    if isinstance(error, SkinreadError):
        return worded(error)
    if isinstance(error, OSError) and error.strerror:
        return _("{cause}. Check the drive or folder, and try again.").format(cause=error.strerror)
    # An exception's own text can quote what was typed.
    frames = traceback.extract_tb(error.__traceback__)
    log.error(
        "%s at %s", type(error).__name__, " > ".join(f"{Path(f.filename).name}:{f.lineno}" for f in frames)
    )
    return _("The app met a fault ({kind}). Everything up to this step is saved.").format(
        kind=type(error).__name__
    )
