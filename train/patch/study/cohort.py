"""Who and what is in the table."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from edge.patch.columns import Column, category, encode
from train.html_report import Block, paragraph, table
from train.patch.study.context import Study, mean_and_sd, unsupported

_ANSWERS_SHOWN = 8


def data(study: Study) -> Iterator[Block]:
    dataset, split = study.dataset, study.split
    yield table(
        "The split by patient. No patient is in both sets, or in two folds.",
        ("Set", "Patients", "Rows", "Positive"),
        [
            (name, len(set(rows.patients)), len(rows), _share(int(rows.positive.sum()), len(rows)))
            for name, rows in (("All", dataset.single), ("Training", split.train), ("Test", split.test))
        ],
    )
    counts = [(count.value, count.use, count.rows) for count in dataset.labels.counts]
    yield table("How each label was counted.", ("Label", "Counted as", "Rows"), counts)
    yield paragraph(f"Features, from {dataset.selection.source}: {', '.join(dataset.single.features)}.")
    yield table("Columns that are not features.", ("Column", "Why"), dataset.selection.left_out.items())


def cohort(study: Study) -> Iterator[Block]:
    columns = [column for column in study.dataset.selection.columns if column.of_patient]
    rows = [row for column in columns for row in _described(study, column)]
    if not rows:
        raise unsupported("No feature describes the patient, as age or sex would.")
    count = len(set(study.dataset.single.patients))
    yield table(f"The {count} patients: mean ± SD, or number (%).", ("Characteristic", "Value"), rows)


def _described(study: Study, column: Column) -> Iterator[tuple[str, str]]:
    dataset = study.dataset
    if column.kind == "category":
        cells = [category(row.text(column.name)) for row in dataset.table]
    else:
        cells = [None if np.isnan(value) else value for value in encode(dataset.table, [column]).ravel()]
    answers: dict[str, list[object]] = {}
    for patient, index in zip(dataset.single.patients, dataset.single.index, strict=True):
        answers.setdefault(patient, []).extend([] if cells[index] is None else [cells[index]])
    first = [own[0] for own in answers.values() if own]
    if column.kind == "number" and not set(first) <= {0, 1}:
        yield column.name, mean_and_sd(np.array(first), 1)
    elif column.kind == "category":
        for answer, count in Counter(first).most_common(_ANSWERS_SHOWN):
            yield f"{column.name}: {answer}", _share(count, len(answers))
    else:
        yield column.name, _share(first.count(1), len(answers))
    if len(first) < len(answers):
        yield f"{column.name}: not recorded", _share(len(answers) - len(first), len(answers))


def _share(count: int, whole: int) -> str:
    return f"{count} ({count / whole:.1%})"
