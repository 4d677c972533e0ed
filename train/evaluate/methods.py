"""Each way of sizing a wheal, as a function of its row. `None` means that the method has no size for it."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from train.evaluate.agreement import Paired
from train.evaluate.rows import Row
from train.evaluate.shapes import Deviation, deviations, ma1_mm2, ma2_mm2

Method = Callable[[Row], float | None]
ML, OUTLINES, RULER, AS_PAPER = "ML", "outlines", "ruler", ", paper's scaling"


def _model(size: str) -> Method:
    """0 where the model gave nothing, so that a miss is an error and doesn't drop out."""
    return lambda row: getattr(row.model, size) if row.model and not row.unreadable else 0.0


def _outline(size: str) -> Method:
    return lambda row: getattr(row.outline, size) if row.outline else None


def _ruler_area(formula: Callable[[float, float], float]) -> Method:
    def area_mm2(row: Row) -> float | None:
        ruler = row.ruler
        return formula(ruler.longest_mm, ruler.perpendicular_mm) if ruler and ruler.perpendicular_mm else None

    return area_mm2


AREAS: dict[str, Method] = {
    ML: _model("area_mm2"),
    OUTLINES: _outline("area_mm2"),
    "MA1": _ruler_area(ma1_mm2),
    "MA2": _ruler_area(ma2_mm2),
}
SCALED_AREAS = AREAS | {
    ML + AS_PAPER: lambda row: _model("paper_area_mm2")(row) if row.has_tag else None,
    OUTLINES + AS_PAPER: _outline("paper_area_mm2"),
}
LONGEST: dict[str, Method] = {
    ML: _model("longest_mm"),
    OUTLINES: _outline("longest_mm"),
    RULER: lambda row: row.ruler.longest_mm or None if row.ruler else None,
}


def is_wheal(row: Row) -> bool:
    return bool(row.outline or LONGEST[RULER](row))


def paired(rows: Sequence[Row], methods: Mapping[str, Method], first: str, second: str) -> Paired:
    """The wheals that both methods have a size for."""
    both = [row for row in rows if is_wheal(row) and None not in (methods[first](row), methods[second](row))]
    return Paired(
        (first, second),
        np.array([methods[first](row) for row in both], float),
        np.array([methods[second](row) for row in both], float),
        np.array([row.patient for row in both]),
        np.array([first.startswith(ML) and not row.found for row in both], bool),
    )


def distributions(rows: Sequence[Row]) -> dict[str, list[float]]:
    """Each method's areas in order, over the same wheals: those that the most methods have."""
    sized = [
        {name: area for name, method in AREAS.items() if (area := method(row)) is not None}
        for row in filter(is_wheal, rows)
    ]
    names = max(sized, key=len, default={}).keys()
    return {
        name: sorted(areas[name] for areas in sized if areas.keys() == names)
        for name in names
        if len(names) > 1
    }


def outline_deviations(rows: Sequence[Row], regular: bool) -> dict[str, Deviation]:
    """How far each way of finding an area is from the area inside the reference outline."""
    pairs = []
    for row in rows:
        if row.outline and row.regular == regular:
            diameters = row.outline.longest_mm, row.outline.perpendicular_mm
            areas = {
                "outline's MA1": ma1_mm2(*diameters),
                "outline's MA2": ma2_mm2(*diameters),
                "ruler's MA1": AREAS["MA1"](row),
                "ruler's MA2": AREAS["MA2"](row),
                ML: AREAS[ML](row),
            }
            pairs.append(
                {name: (area, row.outline.area_mm2) for name, area in areas.items() if area is not None}
            )
    return deviations(pairs)
