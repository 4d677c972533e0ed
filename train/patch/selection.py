"""Which of a table's columns become features, and why the others do not."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from edge.arrays import Array
from edge.errors import SkinreadError
from edge.panels.names import words
from edge.patch.columns import SOURCE_COLUMN, Column, category
from edge.patch.features import MEASURES, PHOTO_SOURCE, RELATIVE
from edge.patch.grades import parse_grade
from edge.patch.series import Keys
from edge.tables import Table
from edge.tables.values import MISSING, NO, YES, column_key
from train.patch.labels import Labels

_MOST_CATEGORIES = 100
# An answer that fewer patients gave could identify them in the bundle, and teaches a forest nothing.
_LEAST_PATIENTS = 3
_OUTCOME_WORDS = frozenset(
    {"grade", "icdrg", "result", "outcome", "label", "target", "diagnosis", "relevance", "positive"}
)
_IDENTIFIER_WORDS = frozenset({"id", "uuid", "mrn", "unnamed", "surname", "filename", "date", "dob"})
# With the forms that are refused, such as (0.2) or <0.1, lest a measurement be dropped as free text.
_NUMBER = re.compile(r"'?[+−(<>-]?[\d.,' ]*\d[.,]?(e[+-]?\d+)? ?([)%°-]|[mµμ]m[2²3³]?)?", re.IGNORECASE)
_ANTERA = frozenset(map(column_key, ("R_Aver", "R_Max", "R_Var", "R_Score", "C_L*", "C_a*", "C_ITA")))


@dataclass(frozen=True)
class Selection:
    source: str
    columns: tuple[Column, ...]
    left_out: dict[str, str]


def select_columns(
    table: Table, keys: Keys, labels: Labels, patients: Array, drop: Sequence[str], keep: Sequence[str]
) -> Selection:
    """`keep` overrides the rules that guess, but cannot make the label or the patient a feature."""
    require_columns(table, (*drop, *keep))
    roles = {table.position(name): f"the {role}" for role, name in vars(keys).items() if name}
    roles |= {table.position(name): "dropped on request" for name in drop}
    kept = set(map(table.position, keep))
    ours = _is_our_export(table)

    columns, left_out = [], {}
    for position, name in enumerate(table.headings):
        if not column_key(name):
            continue
        texts = [cells[position] for _, cells in table.lines]
        found = roles.get(table.position(name)) or _column(name, texts, patients)
        if isinstance(found, Column) and position not in kept:
            found = (_not_from_photo(name) if ours else _suspicion(found, texts, keys, labels)) or found
        if isinstance(found, str):
            left_out[name] = found
        else:
            columns.append(replace(found, of_patient=_follows_patient(texts, patients)))
    if not columns:
        raise SkinreadError(
            "no-features", f"{table.source} has no column to learn from. Add the measurements."
        )
    return Selection(_source(columns, ours), tuple(_with_volumes(columns)), left_out)


def require_columns(table: Table, names: Sequence[str]) -> None:
    for name in names:
        if not table.has(name):
            raise SkinreadError(
                "table-columns", f'{table.source} has no column "{name}". Check its spelling.'
            )


def _is_our_export(table: Table) -> bool:
    sources = {row.text(SOURCE_COLUMN) for row in table} - {""}
    if len(sources) > 1:
        raise SkinreadError(
            "mixed-sources",
            f"{table.source} mixes features from {' and '.join(sorted(sources))}. "
            "Train on one source at a time.",
        )
    return sources == {PHOTO_SOURCE}


def _source(columns: Sequence[Column], ours: bool) -> str:
    names = {column_key(column.name) for column in columns}
    if ours and names <= set(map(column_key, (*MEASURES, *RELATIVE))):
        return PHOTO_SOURCE
    return "antera-3d" if names & _ANTERA else "table"


def _not_from_photo(name: str) -> str | None:
    if column_key(name) in map(column_key, RELATIVE):
        return None
    if column_key(name) in map(column_key, MEASURES):
        return "depends on the light: its relative form is used"
    return "not a measurement of one photo"


def _column(name: str, texts: Sequence[str], patients: Array) -> Column | str:
    filled = [text for text in texts if text.casefold() not in MISSING]
    if len({category(text) for text in texts} - {None}) < 2:
        return "the same on every row" if filled else "empty"
    # A stray word among numbers is refused later with its line, and must not turn them into categories.
    if sum(bool(_NUMBER.fullmatch(text)) for text in filled) > 0.7 * len(filled):
        return Column(name)
    answers = {text.casefold() for text in filled}
    if answers <= YES | NO and answers & YES and answers & NO:
        return Column(name, "flag")
    givers = defaultdict(set)
    for text, patient in zip(texts, patients, strict=True):
        givers[category(text)].add(patient)
    common = sorted(word for word, who in givers.items() if word and len(who) >= _LEAST_PATIENTS)
    if not common or len(common) > _MOST_CATEGORIES:
        return "free text or an identifier"
    return Column(name, "category", common)


def _follows_patient(texts: Sequence[str], patients: Array) -> bool:
    """Whether most patients with several rows gave one answer. Some will have mistyped it, or aged."""
    answers = defaultdict(list)
    for text, patient in zip(texts, patients, strict=True):
        if word := category(text):
            answers[patient].append(word)
    repeated = [len(set(own)) == 1 for own in answers.values() if len(own) > 1]
    return sum(repeated) >= 0.8 * len(repeated)


def _suspicion(column: Column, texts: Sequence[str], keys: Keys, labels: Labels) -> str | None:
    parts, label = words(re.sub("(?<=[a-z])(?=[A-Z])", " ", column.name)), words(keys.label)
    if _IDENTIFIER_WORDS.intersection(parts) or parts in (["name"], ["index"], ["no"], ["row"], ["line"]):
        return "an identifier"
    if _OUTCOME_WORDS.intersection(parts) or parts[: len(label)] == label:
        return "named like the label"
    if column.kind == "category" and {"+", "++"} & set(texts) and all(map(parse_grade, column.categories)):
        return "holds grades"
    answers = np.array([category(text) or "" for text in texts])[labels.known]
    positive = labels.positive[labels.known]
    if _gives_away(answers == "", positive) or _gives_away(answers, positive):
        return "gives the label away"
    return None


def _gives_away(answers: Array, positive: Array) -> bool:
    """Whether a handful of distinct answers sort nearly every row of both classes."""
    counts = Counter(answers.tolist())
    if len(counts) > min(12, len(answers) / 5) or positive.all() or not positive.any():
        return False
    shares = np.array([[(answers[side] == one).mean() for side in (positive, ~positive)] for one in counts])
    return bool(shares.max(axis=1).sum() / 2 >= 0.98)


def _with_volumes(columns: Sequence[Column]) -> list[Column]:
    """Tie each height, other than the patient's own, to the volumes whose names are most like it."""
    numbers = {column.name: set(words(column.name)) for column in columns if column.kind == "number"}
    volumes = [name for name, parts in numbers.items() if parts & {"volume", "vol"}]

    def tied(column: Column) -> Column:
        parts = numbers.get(column.name, set())
        if not volumes or not parts & {"height", "depth"} or parts & {"cm", "m", "body", "patient"}:
            return column
        shared = {name: len(parts & numbers[name]) for name in volumes}
        if column.of_patient and not any(shared.values()):
            return column
        return replace(column, zero_with=[name for name in volumes if shared[name] == max(shared.values())])

    return [tied(column) for column in columns]
