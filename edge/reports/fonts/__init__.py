"""DejaVu Sans, which has the Latin, Greek and Cyrillic scripts."""

from functools import cache
from pathlib import Path

from PIL import ImageFont

REGULAR = Path(__file__).with_name("DejaVuSans.ttf")
BOLD = Path(__file__).with_name("DejaVuSans-Bold.ttf")
_NO_SUCH_CHARACTER = "\U0010ffff"


@cache
def image_font(size_px: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(REGULAR, size_px, layout_engine=ImageFont.Layout.BASIC)


def printable(text: str) -> str:
    """The text with each character that the font lacks spelt out as its code, so that none is lost."""
    return "".join(
        c if c.isascii() or _glyph(c) != _glyph(_NO_SUCH_CHARACTER) else f"[U+{ord(c):04X}]" for c in text
    )


@cache
def _glyph(character: str) -> bytes:
    return bytes(image_font(24).getmask(character))
