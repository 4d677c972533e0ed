"""The paper's pipeline: KNN imputation, SMOTE, then the model."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import Pipeline
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import KNNImputer
from sklearn.preprocessing import StandardScaler

from train.patch.dataset import Rows
from train.patch.validation import SEED

_NEIGHBOURS = 5


def preparation(
    rows: Rows, scale: bool = False, smote: bool = True, seed: int = SEED
) -> list[tuple[str, Any]]:
    steps = [("impute", KNNImputer(n_neighbors=_NEIGHBOURS, weights="distance", keep_empty_features=True))]
    if scale:
        steps.append(("scale", StandardScaler()))
    if smote:
        neighbours = min(_NEIGHBOURS, int(np.bincount(rows.positive, minlength=2).min()) - 1)
        steps.append(("smote", SMOTE(k_neighbors=neighbours, random_state=seed)))
    return steps


def fit_pipeline(steps: list[tuple[str, Any]], model: Any, rows: Rows) -> Any:
    return Pipeline([*steps, ("model", model)]).fit(rows.values, rows.positive.astype(int))


@dataclass(frozen=True)
class Recipe:
    """The defaults are the paper's."""

    trees: int = 200
    depth: int = 10
    least_leaf_rows: int = 1
    smote: bool = True
    balanced: bool = True
    seed: int = SEED

    def fit(self, rows: Rows) -> Any:
        forest = RandomForestClassifier(
            self.trees,
            max_depth=self.depth,
            min_samples_leaf=self.least_leaf_rows,
            class_weight="balanced" if self.balanced else None,
            random_state=self.seed,
        )
        return fit_pipeline(preparation(rows, smote=self.smote, seed=self.seed), forest, rows)
