"""The array type used throughout. Names say the unit, and docstrings the shape."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Point = tuple[float, float]
