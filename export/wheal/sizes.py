"""Finding where a TFLite file states the size of its pictures, so that a device can give it another."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema


def size_offsets(content: bytes) -> list[int]:
    """The place in the file of each height, which is followed by its width. The input's is first."""
    model = schema.Model.GetRootAs(content)
    graph = model.Subgraphs(0)
    pairs = [graph.Tensors(graph.Inputs(0)).ShapeAsNumpy()[1:]]
    pictures = {graph.Inputs(0)}
    for step in map(graph.Operators, range(graph.OperatorsLength())):
        if pictures.isdisjoint(step.InputsAsNumpy().tolist()):  # it only unpacks weights
            continue
        pictures.add(step.Outputs(0))
        pairs.append(graph.Tensors(step.Outputs(0)).ShapeAsNumpy()[1:])
        if model.OperatorCodes(step.OpcodeIndex()).BuiltinCode() == schema.BuiltinOperator.RESIZE_BILINEAR:
            pairs.append(model.Buffers(graph.Tensors(step.Inputs(1)).Buffer()).DataAsNumpy())
    start = np.frombuffer(content, np.uint8).ctypes.data
    return list(dict.fromkeys(pair.ctypes.data - start for pair in pairs))
