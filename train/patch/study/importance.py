"""Which features the forest uses: SHAP ranking, its stability over the folds, and doing without the rest."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import shap
from matplotlib.axes import Axes
from scipy.stats import rankdata

from edge.arrays import Array
from train.html_report import Block, figure, new_plot, paragraph, plot_text, table
from train.patch.dataset import Rows
from train.patch.study.context import Study
from train.patch.validation import FOLDS, SEED

_SHOWN = 15


def importance(study: Study) -> Iterator[Block]:
    limit, forest, split = study.effort.explained_rows, study.forest, study.split
    for name, result in (("single-reading", forest), ("change", study.change_forest)):
        if result:
            rows = result.split.test
            values, moves = _explained(result.model, rows, limit)
            yield figure(
                f"SHAP values of the {name} forest on {len(values)} test rows, ranked by their mean size.",
                _swarm(rows, values, moves),
            )

    sizes = np.array(
        [
            np.abs(_explained(model, split.train.take(held), limit // FOLDS)[1]).mean(axis=0)
            for model, (_, held) in zip(forest.fold_models, split.folds, strict=True)
        ]
    )
    order, ranks = np.argsort(-sizes.mean(axis=0)), rankdata(-sizes, "min", axis=1)
    yield table(
        "Each feature's rank in each fold, on that fold's held-out patients.",
        ("Feature", "Mean |SHAP|", *(f"Fold {fold + 1}" for fold in range(FOLDS))),
        [
            (split.train.features[i], f"{sizes[:, i].mean():.4f}", *ranks[:, i].astype(int).tolist())
            for i in order[:_SHOWN]
        ],
    )
    if ranks.std(axis=1).all():
        agreement = np.mean([np.corrcoef(one, other)[0, 1] for one, other in combinations(ranks, 2)])
        yield paragraph(f"The mean rank correlation between two folds is {agreement:.2f}.")

    fewer = {
        f"Top {count}": study.forest_on(study.dataset.single.only(order[:count].tolist()))
        for count in (1, 5, 10, 20)
        if count < len(order)
    }
    yield study.comparison(
        "Ablation. The ranking is the folds', which flatters the CV AUC but not the test AUC.",
        "Features",
        fewer | {f"All {len(order)}": forest},
    )


def _explained(pipeline: Any, rows: Rows, limit: int) -> tuple[Array, Array]:
    """The imputed values of at most `limit` rows, and their SHAP values."""
    values = pipeline["impute"].transform(
        rows.values[np.random.default_rng(SEED).permutation(len(rows))[:limit]]
    )
    return values, shap.TreeExplainer(pipeline["model"]).shap_values(values)[..., 1]


def _swarm(rows: Rows, values: Array, moves: Array) -> Axes:
    sizes = np.abs(moves).mean(axis=0)
    order = np.argsort(sizes)[-_SHOWN:]
    plot = new_plot(8, 1.2 + 0.3 * len(order))
    heights = np.arange(len(order)) + np.random.default_rng(SEED).uniform(
        -0.28, 0.28, (len(values), len(order))
    )
    levels = rankdata(values[:, order], axis=0) / len(values)
    dots = plot.scatter(moves[:, order], heights, 7, levels, cmap="coolwarm", vmin=0, vmax=1, linewidths=0)
    plot.axvline(0, color="grey", linewidth=0.6)
    plot.set_yticks(range(len(order)), [f"{plot_text(rows.features[i])}  {sizes[i]:.3f}" for i in order])
    plot.set_xlabel("Effect on the score")
    plot.figure.colorbar(dots, label="The feature's value, from lowest to highest", ticks=[])
    return plot
