"""An int8 graph as one in float32, since a GPU has none of the int8 operators."""

from pathlib import Path

import onnx
from onnx import helper, numpy_helper


def in_floats(int8: Path) -> bytes:
    """The same weights, with rows that are no longer rounded on their way into each product.

    An int8 product is three steps: round the rows, multiply, and scale each row back.
    """
    model = onnx.load(int8)
    graph = model.graph
    makers = {node.output[0]: node for node in graph.node}
    constants = {constant.name: constant for constant in graph.initializer}
    for node in graph.node:
        product = makers.get(node.input[0]) if node.op_type == "Mul" else None
        if product and product.op_type == "MatMulIntegerToFloat":
            rounded, weights, _, scales, _ = product.input
            integers, steps = (numpy_helper.to_array(constants[own]) for own in (weights, scales))
            constants[weights].CopyFrom(numpy_helper.from_array(integers * steps, weights))
            rows = makers[rounded].input[0]
            node.CopyFrom(helper.make_node("MatMul", [rows, weights], list(node.output)))

    needed = {output.name for output in graph.output}
    for number in reversed(range(len(graph.node))):
        if needed.isdisjoint(graph.node[number].output):
            del graph.node[number]
        else:
            needed.update(graph.node[number].input)
    for number in reversed(range(len(graph.initializer))):
        if graph.initializer[number].name not in needed:
            del graph.initializer[number]
    return bytes(model.SerializeToString())
