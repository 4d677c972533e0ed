"""Which readings to use, and whether the change between them adds anything."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from edge.arrays import Array
from edge.errors import SkinreadError
from train.html_report import Block, paragraph, table
from train.patch.dataset import Change, Rows
from train.patch.metrics import metrics, screening_threshold
from train.patch.study.context import Study, mean_and_sd, unsupported
from train.patch.validation import Validated
from train.statistics import Estimate, auc, bootstrap


def _change(study: Study) -> tuple[Change, Validated]:
    if study.dataset.change is None or study.change_forest is None:
        raise unsupported("It needs readings of the same sites at two times: give --site and --hours.")
    return study.dataset.change, study.change_forest


def configurations(study: Study) -> Iterator[Block]:
    change, with_change = _change(study)
    single, (first, second) = study.dataset.single, change.hours
    assert study.dataset.hours is not None
    hours = study.dataset.hours[single.index]
    rows = [_row("All readings", study.forest)]
    for name, times in (
        (f"{first:g} h only", [first]),
        (f"{second:g} h only", [second]),
        (f"{first:g} h and {second:g} h", [first, second]),
    ):
        chosen = np.isin(hours, times)
        row = [name, int(chosen.sum()), "too few graded rows"]
        with suppress(SkinreadError):
            row = _row(name, study.forest if chosen.all() else study.forest_on(single.take(chosen)))
        rows.append(row)
    rows.append(_row(f"{second:g} h and the change since {first:g} h", with_change))
    yield table(
        "The forest on five sets of rows. Each has its own screening threshold. The rows differ, so these "
        "figures cannot show what the change adds: the next section does.",
        (
            *(
                "Readings",
                "Rows",
                "Positive",
                "CV AUC",
                "Test AUC",
                "Sensitivity at 0.5",
                "Specificity at 0.5",
            ),
            *("Screening threshold", "Sensitivity there", "Specificity there"),
        ),
        rows,
    )


def _row(name: str, result: Validated) -> list[object]:
    train, test = result.split.train, result.split.test
    screening = screening_threshold(train.positive, result.out_of_fold)
    return [
        name,
        len(train) + len(test),
        f"{np.concatenate([train.positive, test.positive]).mean():.1%}",
        mean_and_sd(result.fold_aucs),
        *metrics(test.positive, result.test_scores)[:3].tolist(),
        f"{screening:.2f}",
        *metrics(test.positive, result.test_scores, screening)[1:3].tolist(),
    ]


def paired(study: Study) -> Iterator[Block]:
    change, with_change = _change(study)
    without = study.forest_on(change.rows.only(range(len(study.dataset.single.features))))
    split, draws = with_change.split, study.effort.draws
    folds = _gain(split.train, without.out_of_fold, with_change.out_of_fold, draws)
    test = _gain(split.test, without.test_scores, with_change.test_scores, draws)
    yield table(
        f"The {change.hours[1]:g} h reading without and with its change: the same rows, folds and bootstrap "
        "draws.",
        ("Rows", "AUC without", "AUC with", "Gain"),
        [
            (name, *(one.text() for one in own))
            for name, own in (("Five folds, pooled", folds), ("Test", test))
        ],
    )
    gain = folds[2]
    verdict = (
        "helps"
        if gain.low > 0
        else "harms"
        if gain.high < 0
        else "makes no difference that this table can show"
    )
    yield paragraph(f"In cross-validation, adding the change {verdict}.")


def _gain(rows: Rows, without: Array, with_change: Array, draws: int) -> list[Estimate]:
    def both(some: Array) -> Array:
        before, after = (auc(rows.positive[some], scores[some]) for scores in (without, with_change))
        return np.array([before, after, after - before])

    return bootstrap(both, rows.patients, draws)
