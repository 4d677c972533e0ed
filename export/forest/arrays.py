"""From scikit-learn's trees to the device's arrays, and to their 8-bit form."""

from dataclasses import replace
from typing import Any

import numpy as np

from edge.arrays import Array
from edge.patch.trees import Trees

LEVELS = 255
_MOST_SPLITS = 2**15 - 2  # a split's number is an int16, and one is for the leaves


def to_trees(forest: Any) -> Trees:
    parts = [_nodes(estimator.tree_) for estimator in forest.estimators_]
    roots = np.cumsum([0, *(len(part[0]) for part in parts[:-1])]).astype(np.int32)
    return Trees(roots, *map(np.concatenate, zip(*parts, strict=True)))


def _nodes(tree: Any) -> tuple[Array, ...]:
    """Level by level, which puts each pair of children side by side."""
    children = np.column_stack([tree.children_left, tree.children_right])
    levels = [np.zeros(1, int)]
    while len(below := children[levels[-1]][children[levels[-1]] >= 0]):
        levels.append(below)
    order = np.concatenate(levels)
    place = np.argsort(order)
    is_leaf = children[order, 0] < 0
    return (
        np.where(is_leaf, 0, place[children[order, 0]] - np.arange(len(order))).astype(np.int16),
        np.where(is_leaf, 0, tree.feature[order]).astype(np.int32),
        np.where(is_leaf, np.float32(np.inf), _rounded_down(tree.threshold[order])),
        np.where(is_leaf, tree.value[order, 0, 1], 0).astype(np.float32),
        tree.weighted_n_node_samples[order].astype(np.float32),
    )


def _rounded_down(thresholds: Array) -> Array:
    """A float32 value is above the result exactly when it is above the float64 threshold."""
    nearest = thresholds.astype(np.float32)
    return np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)


def quantized(trees: Trees) -> Trees:
    """Leaves in 255 steps, and each feature's thresholds moved to the nearest of at most 255 of them."""
    threshold = trees.threshold.copy()
    features = np.unique(trees.feature)
    shares = np.linspace(0, 1, min(LEVELS, _MOST_SPLITS // len(features)))
    for feature in features:
        nodes = (trees.feature == feature) & (trees.step > 0)
        if len(np.unique(threshold[nodes])) > len(shares):
            kept = np.unique(np.quantile(threshold[nodes], shares, method="nearest"))
            threshold[nodes] = kept[np.searchsorted((kept[1:] + kept[:-1]) / 2, threshold[nodes])]
    return replace(trees, threshold=threshold, value=np.rint(trees.value * LEVELS) / np.float32(LEVELS))
