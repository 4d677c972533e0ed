"""A forest as ONNX."""

from typing import Any

from skl2onnx import convert_sklearn
from skl2onnx.common.data_types import FloatTensorType


def to_onnx(forest: Any) -> bytes:
    """Float32 rows of (n, features), with no NaN, in; the negative and positive votes of (n, 2) out."""
    model = convert_sklearn(
        forest,
        "patch-forest",
        [("features", FloatTensorType([None, forest.n_features_in_]))],
        options={"zipmap": False},
        target_opset={"": 15, "ai.onnx.ml": 1},
        model_optim=False,
    )
    # The label would be a call at 0.5 that knows nothing of the screening threshold.
    del model.graph.output[0]
    # Hit rates and missing-value routes are optional, hold nothing here, and are a fifth of the file.
    attributes = model.graph.node[0].attribute
    for unused in [a for a in attributes if a.name in ("nodes_hitrates", "nodes_missing_value_tracks_true")]:
        attributes.remove(unused)
    return bytes(model.SerializeToString())
