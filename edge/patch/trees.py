"""A forest as plain arrays, and its vote in NumPy."""

import io
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from edge.arrays import Array

_ROWS_AT_ONCE = 128  # keeps the walk within the processor's cache


@dataclass(frozen=True)
class Trees:
    """The nodes of all trees in one list. A node's left child is `step` further on, and its right child next.

    A row goes right when its float32 value is above the threshold. A leaf has step 0 and an infinite
    threshold, so a row that has arrived stays, and every row can take the same number of steps.
    """

    roots: Array
    step: Array
    feature: Array
    threshold: Array
    value: Array  # at a leaf, the share of its training rows that were positive
    count: Array  # the weight of training rows that reached the node

    @classmethod
    def from_bytes(cls, content: bytes) -> "Trees":
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            return cls(**{field.name: arrays[field.name] for field in fields(cls)})

    def to_bytes(self) -> bytes:
        content = io.BytesIO()
        np.savez_compressed(content, **{field.name: getattr(self, field.name) for field in fields(self)})
        return content.getvalue()

    @cached_property
    def left(self) -> Array:
        left: Array = np.arange(len(self.step)) + self.step
        return left

    @cached_property
    def depth(self) -> int:
        nodes, depth = self.roots, 0
        while len(children := self.left[nodes[self.step[nodes] > 0]]):
            nodes, depth = np.concatenate([children, children + 1]), depth + 1
        return depth

    def vote(self, rows: Array) -> Array:
        """The mean leaf value for each row of (rows, features), which must hold no NaN."""
        rows = np.ascontiguousarray(rows, np.float32)
        votes = np.empty(len(rows))
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            part = rows[start : start + _ROWS_AT_ONCE]
            row_starts = np.arange(len(part))[:, None] * part.shape[1]
            nodes = np.tile(self.roots, (len(part), 1))
            for _ in range(self.depth):
                values = part.take(row_starts + self.feature.take(nodes))
                nodes = self.left.take(nodes) + (values > self.threshold.take(nodes))
            votes[start : start + len(part)] = self.value.take(nodes).mean(axis=1, dtype=float)
        return votes
