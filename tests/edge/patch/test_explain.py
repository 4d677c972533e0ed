import numpy as np
import pytest
import shap
from sklearn.ensemble import RandomForestClassifier

from edge.patch.explain import contributions, leaf_paths
from export.forest.arrays import to_trees


@pytest.mark.parametrize("depth", [1, 3, 10])
def test_contributions_equal_the_shap_librarys(depth):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(600, 12)).astype(np.float32)
    positive = values[:, 0] * values[:, 1] + values[:, 2] + rng.normal(0, 1, 600) > 1
    forest = RandomForestClassifier(15, max_depth=depth, class_weight="balanced", random_state=0).fit(
        values, positive
    )
    explainer, paths = shap.TreeExplainer(forest), leaf_paths(to_trees(forest))
    assert np.abs(contributions(paths, values[:20]) - explainer.shap_values(values[:20])[..., 1]).max() < 1e-6
    assert paths.baseline == pytest.approx(explainer.expected_value[1], abs=1e-6)
