"""Colours and sizes. Text has a contrast of 4.5 or more against what it lies on."""

from typing import Literal

from kivy.metrics import dp, sp
from kivy.utils import get_color_from_hex as _hex

Colour = list[float]
Tone = Literal["plain", "good", "warn", "bad", "info"]

PAGE, CARD, LINE, WHITE = _hex("f1f4f6"), _hex("ffffff"), _hex("c9d3da"), _hex("ffffff")
INK, MUTED = _hex("16232c"), _hex("52616c")
BRAND, DEEP, TINT = _hex("0b6574"), _hex("0c3f4b"), _hex("dff0f3")
STAGE, OUTLINE = _hex("1a2227"), _hex("00ffc8")
CLEAR, DIM = [0.0, 0.0, 0.0, 0.0], [0.04, 0.09, 0.12, 0.55]
TONES: dict[Tone, tuple[Colour, Colour]] = {  # the text, and its ground
    "plain": (_hex("3c4a54"), _hex("e4e9ed")),
    "good": (_hex("17603a"), _hex("dff3e6")),
    "warn": (_hex("744600"), _hex("ffedc2")),
    "bad": (_hex("a3162b"), _hex("fde3e6")),
    "info": (DEEP, TINT),
}

TOUCH, GAP, PAD, RADIUS = dp(48), dp(8), dp(12), dp(8)
SMALL, BODY, LARGE, HUGE = sp(13), sp(15), sp(18), sp(26)
WIDE, FORM_WIDTH, PAGE_WIDTH = dp(700), dp(620), dp(1100)
