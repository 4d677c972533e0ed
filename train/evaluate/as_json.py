"""Results as plain JSON values."""

import math
from dataclasses import asdict, is_dataclass
from typing import Any

import numpy as np


def as_json(value: Any) -> Any:
    """A figure that the data cannot give is null. Six digits keep a small p-value."""
    if is_dataclass(value) and not isinstance(value, type):
        return as_json(asdict(value))
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if isinstance(value, np.generic):
        return as_json(value.item())
    if isinstance(value, float):
        return float(f"{value:.6g}") if math.isfinite(value) else None
    return value
