"""From a column of grades to positive and negative, by a rule that is always reported."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from edge.arrays import Array
from edge.errors import SkinreadError
from edge.patch.grades import SEVERITY, parse_grade, spelling
from edge.tables import Row, Table
from edge.tables.values import MISSING

Use = Literal["positive", "negative", "exclude"]


@dataclass(frozen=True)
class LabelRule:
    """Without `positive`, + and above are positive. Doubtful is neither, and an irritant is no allergy."""

    positive: Sequence[str] = ()
    doubtful: Use = "exclude"
    irritant: Use = "negative"


@dataclass(frozen=True)
class LabelCount:
    value: str
    use: Use
    rows: int


@dataclass(frozen=True)
class Labels:
    positive: Array
    known: Array
    severity: Array  # 0 to 3, and NaN off the ICDRG scale
    counts: tuple[LabelCount, ...]


def read_labels(table: Table, column: str, rule: LabelRule) -> Labels:
    texts = [row.text(column) for row in table]
    for value in rule.positive:
        if _meaning(value) not in map(_meaning, set(texts)):
            seen = ", ".join(sorted(set(texts)))[:200]
            raise SkinreadError(
                "bad-label", f'No row has {column} "{value}". Give --positive some of: {seen}.'
            )
    uses = [_use(row, column, rule) for row in table]
    grades = [parse_grade(text) for text in texts]
    counts = Counter(zip((text.removeprefix("'") or "(empty)" for text in texts), uses, strict=True))
    return Labels(
        np.array(uses) == "positive",
        np.array(uses) != "exclude",
        np.array([SEVERITY.get(grade, np.nan) if grade else np.nan for grade in grades], float),
        tuple(LabelCount(value, use, rows) for (value, use), rows in sorted(counts.items())),
    )


def _meaning(text: str) -> str:
    return parse_grade(text) or spelling(text)


def _use(row: Row, column: str, rule: LabelRule) -> Use:
    text = row.text(column)
    grade = parse_grade(text)
    if _meaning(text) in map(_meaning, rule.positive):
        return "positive"
    if grade == "NT" or (grade is None and text.casefold() in MISSING - {"none"}):
        return "exclude"
    if grade in ("?+", "IR"):
        return rule.doubtful if grade == "?+" else rule.irritant
    if rule.positive or grade == "-":
        return "negative"
    if grade is None:
        raise row.bad_value(
            column,
            "is no grade. Write 0 or 1, or -, ?+, +, ++, +++, IR or NT, "
            "or name the positives with --positive",
        )
    return "positive"
