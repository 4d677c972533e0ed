"""The forest's ROC curve, and its errors at the standard and the screening threshold."""

from collections.abc import Iterator, Mapping
from itertools import product

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from edge.patch.model import STANDARD_THRESHOLD
from train.html_report import Block, figure, new_plot, paragraph, table
from train.patch.metrics import METRICS, confusion, metrics, screening_threshold
from train.patch.study.context import Study
from train.patch.validation import Validated
from train.statistics import auc

_CLASSES = ("Negative", "Positive")
_TITLES = ("AUC", "Sensitivity", "Specificity", "PPV", "NPV", "F1")


def roc_plot(results: Mapping[str, Validated]) -> Axes:
    plot = new_plot(6, 5)
    plot.plot([0, 1], [0, 1], ":", color="grey")
    for name, result in results.items():
        positive, scores = result.split.test.positive, result.test_scores
        plot.plot(*roc_curve(positive, scores)[:2], label=f"{name}: {auc(positive, scores):.3f}")
    plot.set(xlabel="1 − specificity", ylabel="Sensitivity")
    plot.legend(loc="lower right", frameon=False, fontsize="small")
    return plot


def _confusion_plot(result: Validated, thresholds: Mapping[str, float]) -> Figure:
    whole = Figure(figsize=(7, 3.2), layout="constrained")
    for plot, (name, threshold) in zip(whole.subplots(1, len(thresholds)), thresholds.items(), strict=True):
        counts = confusion(result.split.test.positive, result.test_scores, threshold).reshape(2, 2)
        shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
        plot.imshow(shares, cmap="Blues", vmin=0, vmax=1)
        for row, column in product(range(2), repeat=2):
            ink = "white" if shares[row, column] > 0.5 else "black"
            text = f"{counts[row, column]}\n{shares[row, column]:.0%}"
            plot.text(column, row, text, color=ink, ha="center", va="center")
        plot.set(title=name, xlabel="The forest", xticks=(0, 1), xticklabels=_CLASSES)
        plot.set(ylabel="The table", yticks=(0, 1), yticklabels=_CLASSES)
    return whole


def thresholds(study: Study) -> Iterator[Block]:
    forest, split = study.forest, study.split
    screening = screening_threshold(split.train.positive, forest.out_of_fold)
    both = {
        f"Standard ({STANDARD_THRESHOLD:.2f})": STANDARD_THRESHOLD,
        f"Screening ({screening:.2f})": screening,
    }
    yield paragraph(
        "The screening threshold is the highest that catches 95% of the positives in the out-of-fold "
        "predictions. The test set had no part in choosing it."
    )
    tested = [study.tested(forest, threshold) for threshold in both.values()]
    yield table(
        "The forest on the test set.",
        ("Figure", *both),
        [
            (title, *(one[metric].text() for one in tested))
            for title, metric in zip(_TITLES, METRICS, strict=True)
        ],
    )
    sets = {"Test": (split.test, forest.test_scores), "Five folds, pooled": (split.train, forest.out_of_fold)}
    yield table(
        "Confusion matrices. No row is synthetic.",
        ("Rows", "Threshold", "True negative", "False positive", "False negative", "True positive"),
        [
            (which, name, *confusion(rows.positive, scores, threshold).tolist())
            for which, (rows, scores) in sets.items()
            for name, threshold in both.items()
        ],
    )
    yield figure("Confusion matrices on the test set.", _confusion_plot(forest, both))
    if len(set(split.test.positive)) == 2:
        plot = roc_plot({"Random forest": forest})
        for name, threshold in both.items():
            _, sensitivity, specificity = metrics(split.test.positive, forest.test_scores, threshold)[:3]
            plot.plot(1 - specificity, sensitivity, "o", label=name)
        plot.legend(loc="lower right", frameon=False)
        yield figure("The forest's ROC curve on the test set, with both thresholds.", plot)
