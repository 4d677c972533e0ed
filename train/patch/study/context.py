"""What the study's sections share: the data, the split, the paper's forest, and how results are tabulated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edge.arrays import Array
from edge.errors import SkinreadError
from edge.patch.model import STANDARD_THRESHOLD
from train.html_report import Block, table
from train.patch.dataset import Dataset, Rows
from train.patch.metrics import estimates
from train.patch.pipeline import Recipe
from train.patch.selection import require_columns
from train.patch.validation import SEED, Split, Validated, held_out_patients, split_rows, validate
from train.statistics import DRAWS, Estimate


@dataclass(frozen=True)
class Effort:
    recipe: Recipe
    draws: int
    epochs: int
    seeds: range
    explained_rows: int


FULL = Effort(Recipe(), DRAWS, 200, range(SEED, SEED + 10), 1000)
QUICK = Effort(Recipe(trees=15), 100, 3, range(SEED, SEED + 3), 100)


def unsupported(reason: str) -> SkinreadError:
    """Raised by a section that this table cannot support. The report gives the reason in its place."""
    return SkinreadError("section-skipped", reason)


@dataclass(frozen=True)
class Study:
    dataset: Dataset
    effort: Effort = FULL
    allergen: str | None = None
    locations: Sequence[str] = ()

    def __post_init__(self) -> None:
        require_columns(self.dataset.table, [*filter(None, [self.allergen]), *self.locations])

    @cached_property
    def held_out(self) -> Array:
        return held_out_patients(self.dataset.single)

    @cached_property
    def split(self) -> Split:
        return split_rows(self.dataset.single, self.held_out)

    @cached_property
    def forest(self) -> Validated:
        return validate(self.effort.recipe.fit, self.split)

    @cached_property
    def change_forest(self) -> Validated | None:
        return self.forest_on(self.dataset.change.rows) if self.dataset.change else None

    def forest_on(self, rows: Rows) -> Validated:
        """Every variant holds out the same patients."""
        return validate(self.effort.recipe.fit, split_rows(rows, self.held_out))

    def tested(self, result: Validated, threshold: float = STANDARD_THRESHOLD) -> dict[str, Estimate]:
        return estimates(result.split.test, result.test_scores, threshold, self.effort.draws)

    def comparison(self, caption: str, what: str, results: Mapping[str, Validated]) -> Block:
        rows = []
        for name, result in results.items():
            tested = self.tested(result)
            figures = [tested[metric].text() for metric in ("auc", "sensitivity", "specificity")]
            rows.append([name, *figures, mean_and_sd(result.fold_aucs), result.cv_auc])
        header = (what, "Test AUC", "Sensitivity", "Specificity", "CV AUC, mean ± SD", "CV AUC, pooled")
        return table(f"{caption} Sensitivity and specificity are on the test set, at 0.5.", header, rows)


def mean_and_sd(values: Sequence[float] | Array, digits: int = 3) -> str:
    """Over the values that exist: a fold with one class has no AUC."""
    known = np.asarray(values)[~np.isnan(values)]
    return f"{known.mean():.{digits}f} ± {known.std(ddof=1):.{digits}f}" if len(known) > 1 else "n/a"
