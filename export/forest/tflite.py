"""A forest as a TFLite graph of gathers, written straight into the flatbuffer.

TFLite has no tree operator, and TensorFlow's converter takes longer to import than a forest to fit.
"""

from collections.abc import Sequence
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

from edge.arrays import Array
from edge.patch.model import BATCH_ROWS
from edge.patch.trees import Trees
from export.forest.arrays import LEVELS, quantized

_GATHER_WITH_BATCH_VERSION = 5


class _Graph:
    """Tensors are known by their index. Shapes of computed tensors are left for the interpreter to infer."""

    def __init__(self) -> None:
        self.tensors: list[Any] = []
        self.buffers = [schema.BufferT()]
        self.operators: list[Any] = []
        self.codes: list[str] = []

    def tensor(self, kind: str, shape: Sequence[int] = (), buffer: int = 0) -> int:
        tensor = schema.TensorT()
        tensor.name, tensor.type = f"t{len(self.tensors)}", getattr(schema.TensorType, kind.upper())
        tensor.shape, tensor.buffer = list(shape), buffer
        self.tensors.append(tensor)
        return len(self.tensors) - 1

    def constant(self, values: Array | float, kind: str) -> int:
        array = np.asarray(values, kind)
        buffer = schema.BufferT()
        buffer.data = np.frombuffer(array.tobytes(), np.uint8)
        self.buffers.append(buffer)
        return self.tensor(kind, array.shape, len(self.buffers) - 1)

    def apply(self, code: str, inputs: list[int], kind: str, options: str = "", **settings: object) -> int:
        if code not in self.codes:
            self.codes.append(code)
        operator = schema.OperatorT()
        operator.opcodeIndex = self.codes.index(code)
        result = self.tensor(kind)
        operator.inputs, operator.outputs = inputs, [result]
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, options)
            operator.builtinOptions = getattr(schema, f"{options}T")()
            vars(operator.builtinOptions).update(settings)
        self.operators.append(operator)
        return result

    def gather(self, table: int, indices: int, kind: str, **settings: int) -> int:
        return self.apply("GATHER", [table, indices], kind, "GatherOptions", **settings)

    def cast(self, tensor: int, kind: str) -> int:
        return self.apply("CAST", [tensor], kind)

    def add(self, one: int, other: int) -> int:
        return self.apply("ADD", [one, other], "int32", "AddOptions")

    def to_bytes(self, rows: int, votes: int) -> bytes:
        for index, name, width in ((rows, "features", self.tensors[rows].shape[1]), (votes, "score", 1)):
            tensor = self.tensors[index]
            tensor.name, tensor.shape, tensor.shapeSignature = name, [BATCH_ROWS, width], [-1, width]
        graph = schema.SubGraphT()
        graph.tensors, graph.operators = self.tensors, self.operators
        graph.inputs, graph.outputs = [rows], [votes]
        model = schema.ModelT()
        model.version, model.subgraphs, model.buffers = 3, [graph], self.buffers
        model.operatorCodes = [_operator_code(code) for code in self.codes]
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())


def _operator_code(name: str) -> Any:
    code = schema.OperatorCodeT()
    code.builtinCode = code.deprecatedBuiltinCode = getattr(schema.BuiltinOperator, name)
    code.version = _GATHER_WITH_BATCH_VERSION if name == "GATHER" else 1
    return code


def to_tflite(trees: Trees, features: int, quantize: bool = False) -> bytes:
    """Float32 rows of (n, features), with no NaN, in; votes of (n, 1) out."""
    graph = _Graph()
    rows = graph.tensor("float32", (BATCH_ROWS, features))
    step = graph.cast(graph.constant(trees.step, "int16"), "int32")
    feature, threshold, value = _narrow_tables(graph, trees) if quantize else _tables(graph, trees)

    nodes = graph.constant(trees.roots, "int32")
    for level in range(max(trees.depth, 1)):
        # All rows start at the same roots, and have nodes of their own from then on.
        asked = graph.gather(feature, nodes, "int32")
        values = graph.gather(rows, asked, "float32", axis=1, batchDims=min(level, 1))
        is_right = graph.apply("GREATER", [values, graph.gather(threshold, nodes, "float32")], "bool")
        nodes = graph.add(graph.add(nodes, graph.gather(step, nodes, "int32")), graph.cast(is_right, "int32"))
    leaves, across_trees = graph.gather(value, nodes, "float32"), graph.constant(np.array([1]), "int32")
    return graph.to_bytes(
        rows, graph.apply("MEAN", [leaves, across_trees], "float32", "ReducerOptions", keepDims=True)
    )


def _tables(graph: _Graph, trees: Trees) -> tuple[int, int, int]:
    return (
        graph.constant(trees.feature, "int32"),
        graph.constant(trees.threshold, "float32"),
        graph.constant(trees.value, "float32"),
    )


def _narrow_tables(graph: _Graph, trees: Trees) -> tuple[int, int, int]:
    """The same tables, unpacked from a 16-bit split number and an 8-bit value for each node."""
    trees = quantized(trees)
    splits, numbers = np.unique(
        np.column_stack([trees.feature, trees.threshold]), axis=0, return_inverse=True
    )
    split = graph.cast(graph.constant(numbers.ravel(), "int16"), "int32")
    level = graph.cast(graph.constant(np.rint(trees.value * LEVELS), "uint8"), "int32")
    return (
        graph.gather(graph.constant(splits[:, 0], "int32"), split, "int32"),
        graph.gather(graph.constant(splits[:, 1], "float32"), split, "float32"),
        graph.gather(graph.constant(np.arange(LEVELS + 1) / LEVELS, "float32"), level, "float32"),
    )
