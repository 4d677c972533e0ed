"""The ICDRG grade as a number, from XGBoost."""

from collections.abc import Iterator

import numpy as np
from sklearn.pipeline import Pipeline
from xgboost import XGBRegressor

from edge.arrays import Array
from edge.patch.grades import SEVERITY
from train.html_report import Block, figure, new_plot, table
from train.patch.dataset import Rows
from train.patch.pipeline import preparation
from train.patch.study.context import Study, unsupported
from train.patch.validation import SEED, split_rows
from train.statistics import bootstrap, ratio


def severity(study: Study) -> Iterator[Block]:
    grades, single = study.dataset.labels.severity, study.dataset.single
    graded = single.take(~np.isnan(grades[single.index]))
    if len(set(grades[graded.index])) < 3:
        raise unsupported(
            "It needs at least three of the grades -, +, ++ and +++ (or 0 to 3) in the label column."
        )
    split = split_rows(graded, study.held_out)

    def predicted(fitted: Rows, scored: Rows) -> Array:
        trees = study.effort.recipe.trees
        model = XGBRegressor(n_estimators=trees, max_depth=4, learning_rate=0.1, random_state=SEED, n_jobs=1)
        pipeline = Pipeline([*preparation(fitted, smote=False), ("model", model)])
        return np.asarray(pipeline.fit(fitted.values, grades[fitted.index]).predict(scored.values))

    def errors(rows: Rows, guess: Array) -> list[str]:
        truth = grades[rows.index]
        found = bootstrap(
            lambda some: _rmse_and_r2(truth[some], guess[some]), rows.patients, study.effort.draws
        )
        return [one.text() for one in found]

    out_of_fold = np.empty(len(split.train))
    for fitted, held in split.folds:
        out_of_fold[held] = predicted(split.train.take(fitted), split.train.take(held))
    on_test = predicted(split.train, split.test)
    yield table(
        "Grades as 0 to 3. Doubtful and irritant reactions are off that scale, and left out.",
        ("Rows", "RMSE", "R²"),
        [("Five folds, pooled", *errors(split.train, out_of_fold)), ("Test", *errors(split.test, on_test))],
    )
    plot = new_plot()
    plot.boxplot(
        [on_test[grades[split.test.index] == level] for level in SEVERITY.values()],
        tick_labels=list(SEVERITY),
    )
    plot.set(xlabel="Grade in the table", ylabel="Predicted grade")
    yield figure("Predicted severity on the test set.", plot)


def _rmse_and_r2(truth: Array, guess: Array) -> Array:
    square_error = float(np.mean((truth - guess) ** 2))
    return np.array([np.sqrt(square_error), 1 - ratio(square_error, truth.var())])
