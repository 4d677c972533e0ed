"""What the name that a user typed stands for: a control, a food, or neither."""

from typing import Literal

ControlName = Literal["histamine", "saline"]


def control_named(allergen: str) -> ControlName | None:
    return "histamine" if allergen == "histamine" else "saline" if allergen == "saline" else None
