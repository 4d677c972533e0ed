"""Exact SHAP values of a forest's vote, as the path-dependent TreeExplainer defines them.

A leaf is a product over the features on its path: each gives `inside` (1 if the row passes its splits) when
it is known, and `share` (the part of the training weight that passed) when it is not. The Shapley value of
feature i in such a product is (inside_i − share_i) times the integral over t from 0 to 1 of the product, over
the other features, of share + t (inside − share). That is a polynomial, so a few Gauss points integrate it
exactly, for all leaves at once.
"""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Array
from edge.patch.trees import Trees


@dataclass(frozen=True)
class Paths:
    """Arrays of (depth, leaves), with each feature once on a path. Spare slots pass everything."""

    feature: Array
    low: Array
    high: Array
    share: Array
    value: Array  # for each leaf, already divided by the number of trees

    @property
    def baseline(self) -> float:
        """The vote when nothing is known. A row's contributions add up to its vote less this."""
        return float(self.share.prod(axis=0) @ self.value)


def leaf_paths(trees: Trees) -> Paths:
    nodes = trees.roots
    # For each node of a level and each slot: the feature, its lowest and highest value, and the share.
    slots = np.tile([-1, -np.inf, np.inf, 1], (len(nodes), max(trees.depth, 1), 1))
    leaves, leaf_slots = [], []
    for level in range(trees.depth + 1):
        is_leaf = trees.step[nodes] == 0
        leaves.append(nodes[is_leaf])
        leaf_slots.append(slots[is_leaf])
        parents, slots = np.repeat(nodes[~is_leaf], 2), np.repeat(slots[~is_leaf], 2, axis=0)
        each = np.arange(len(parents))
        is_right = each % 2
        nodes = trees.left[parents] + is_right
        met = slots[..., 0] == trees.feature[parents, None]
        slot = np.where(met.any(axis=1), met.argmax(axis=1), level)
        slots[each, slot, 0] = trees.feature[parents]
        bound = 2 - is_right
        tighter = np.stack([slots[each, slot, bound], trees.threshold[parents]])
        slots[each, slot, bound] = np.where(is_right, tighter.max(axis=0), tighter.min(axis=0))
        slots[each, slot, 3] *= trees.count[nodes].astype(float) / trees.count[parents]
    feature, low, high, share = np.ascontiguousarray(np.concatenate(leaf_slots).T)
    value = trees.value[np.concatenate(leaves)].astype(float) / len(trees.roots)
    useful = value > 0
    low, high, share = (np.ascontiguousarray(part[:, useful], np.float32) for part in (low, high, share))
    return Paths(np.maximum(feature[:, useful], 0).astype(np.intp), low, high, share, value[useful])


def contributions(paths: Paths, rows: Array) -> Array:
    """How far each feature moved each row's vote, as (rows, features). Rows must hold no NaN."""
    points, weights = np.polynomial.legendre.leggauss((len(paths.share) + 1) // 2)
    leaf_value = paths.value.astype(np.float32)
    result = np.zeros(rows.shape)
    for index, row in enumerate(rows.astype(np.float32)):
        values = row[paths.feature]
        gap = ((values > paths.low) & (values <= paths.high)) - paths.share
        integral = np.zeros_like(gap)
        for t, weight in zip(((points + 1) / 2).tolist(), (weights / 2).tolist(), strict=True):
            factors = paths.share + t * gap
            integral += factors.prod(axis=0) * weight / factors
        result[index] = np.bincount(paths.feature.ravel(), (gap * integral * leaf_value).ravel(), len(row))
    return result
