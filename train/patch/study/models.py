"""The forest against other models, other ways of balancing, and other seeds."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from xgboost import XGBClassifier

from train.html_report import Block, figure, new_plot, paragraph, table
from train.patch.dataset import Rows
from train.patch.metrics import metrics
from train.patch.pipeline import fit_pipeline, preparation
from train.patch.study.context import Study, mean_and_sd
from train.patch.study.mlp import Ensemble, fit_perceptron
from train.patch.study.performance import roc_plot
from train.patch.validation import SEED, Split, Validated, held_out_patients, predict, split_rows, validate

_HEADLINES = ("Test AUC", "Sensitivity", "Specificity")


def models(study: Study) -> Iterator[Block]:
    split = study.split
    logistic = LogisticRegression(class_weight="balanced", max_iter=2000)
    boosting = XGBClassifier(
        n_estimators=study.effort.recipe.trees, max_depth=4, learning_rate=0.1, random_state=SEED, n_jobs=1
    )
    neighbours_name, neighbours = _best_neighbours(split)
    results = {
        "Random forest": study.forest,
        "Logistic regression": validate(partial(_fit, logistic), split),
        neighbours_name: neighbours,
        "MLP (mean of the five fold models)": validate(
            partial(fit_perceptron, epochs=study.effort.epochs), split, Ensemble
        ),
        "Gradient boosting (XGBoost)": validate(partial(_fit, boosting), split),
    }
    yield study.comparison("Five models on the same folds.", "Model", results)
    yield paragraph("KNN's settings were chosen on these folds, so its CV AUC is a little flattering.")
    if len(set(split.test.positive)) == 2:
        yield figure("ROC curves on the test set.", roc_plot(results))


def _fit(model: Any, rows: Rows) -> Any:
    return fit_pipeline(preparation(rows, scale=True), clone(model), rows)


def _best_neighbours(split: Split) -> tuple[str, Validated]:
    """A grid search by pooled AUC, since a fold with one class has no AUC of its own."""
    fewest = min(len(fitted) for fitted, _ in split.folds)
    grid = {
        f"KNN (k = {k}, {weights})": validate(partial(_fit, KNeighborsClassifier(k, weights=weights)), split)
        for k, weights in product((3, 5, 11, 21, 41, 81), ("uniform", "distance"))
        if k <= fewest
    }
    return max(grid.items(), key=lambda item: item[1].cv_auc)


def balancing(study: Study) -> Iterator[Block]:
    recipe = study.effort.recipe
    results = {
        "SMOTE and class weights": study.forest,
        "Class weights only": validate(replace(recipe, smote=False).fit, study.split),
        "No balancing": validate(replace(recipe, smote=False, balanced=False).fit, study.split),
    }
    yield study.comparison("The forest under three ways of balancing.", "Balancing", results)
    plot = new_plot()
    for index, (name, result) in enumerate(results.items()):
        heights = np.nan_to_num(metrics(result.split.test.positive, result.test_scores)[:3])
        plot.bar_label(plot.bar(np.arange(3) + 0.27 * (index - 1), heights, 0.25, label=name), fmt="%.2f")
    plot.set(xticks=range(3), xticklabels=_HEADLINES, ylim=(0, 1.2), yticks=np.linspace(0, 1, 6))
    plot.legend(ncols=3, loc="upper center", frameon=False, fontsize="small")
    yield figure("Balancing, on the test set at 0.5.", plot)


def seeds(study: Study) -> Iterator[Block]:
    rows, figures = study.dataset.single, []
    for seed in study.effort.seeds:
        split = split_rows(rows, held_out_patients(rows, seed))
        model = replace(study.effort.recipe, seed=seed).fit(split.train)
        figures.append(metrics(split.test.positive, predict(model, split.test.values))[:3].tolist())
    yield table(
        "The forest with other seeds, each of which draws its own test patients, SMOTE rows and trees.",
        ("Seed", *_HEADLINES),
        [
            *([seed, *own] for seed, own in zip(study.effort.seeds, figures, strict=True)),
            ["Mean ± SD", *map(mean_and_sd, np.array(figures).T)],
        ],
    )
