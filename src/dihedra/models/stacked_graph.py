"""Turn the graph of one window into that of a stack of windows, all of one length.

The stored graph quantises a whole tensor with one scale, which would tie a window's result to its
company. Here each window gets the scale that it would have alone, by the same arithmetic.
"""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import NodeProto, TensorProto, helper
from onnx.numpy_helper import from_array, to_array

LEVELS = 255
_TRUNKS = "/network/members."  # the heads, which follow, see only rows of residues


def stack(path: Path) -> bytes:
    """The graph takes `residues` (windows, L), and gives the windows' rows end to end."""
    model = onnx.load(path)
    graph = model.graph
    rewriter = _Rewriter(graph)
    for node in graph.node:
        rewriter.add(node)
    residues = helper.make_tensor_value_info("residues", TensorProto.INT64, ["windows", "L"])
    inputs = [residues if given.name == "residues" else given for given in graph.input]
    outputs = [helper.make_tensor_value_info(o.name, TensorProto.FLOAT, None) for o in graph.output]
    constants = [*graph.initializer, *rewriter.constants]
    graph.CopyFrom(helper.make_graph(rewriter.nodes, "stacked", inputs, outputs, constants))
    return bytes(model.SerializeToString())


class _Rewriter:
    def __init__(self, graph: onnx.GraphProto) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._stored = {tensor.name: tensor for tensor in graph.initializer} | {
            node.output[0]: node.attribute[0].t for node in graph.node if node.op_type == "Constant"
        }

    def add(self, node: NodeProto) -> None:
        if node.op_type == "Unsqueeze" and node.input[0] == "residues":
            self._node("Identity", "residues", output=node.output[0])
        elif node.op_type == "DynamicQuantizeLinear":
            self._quantise(node.input[0], *node.output)
        elif node.op_type == "MatMulInteger":
            self._multiply(node.output[0], *node.input)
        elif node.op_type == "Reshape" and node.name.startswith(_TRUNKS):
            self._reshape(node)
        else:
            self.nodes.append(node)

    def _reshape(self, node: NodeProto) -> None:
        data, shape = node.input
        if shape in self._stored and (sizes := to_array(self._stored[shape]))[0] == 1:
            shape = self._constant([0, *sizes[1:]], np.int64)  # 0 keeps the input's size
        self._node("Reshape", data, shape, output=node.output[0])

    def _quantise(self, states: str, quantised: str, scale: str, zero: str) -> None:
        """`scale` and `zero` get the shape (windows, 1, 1)."""
        axes, nought = self._constant([1, 2], np.int64), self._constant(0, np.float32)
        low = self._node("Min", self._node("ReduceMin", states, axes), nought)
        high = self._node("Max", self._node("ReduceMax", states, axes), nought)
        levels = self._constant(LEVELS, np.float32)
        self._node("Div", self._node("Sub", high, low), levels, output=scale)
        self._node("Round", self._node("Div", self._node("Neg", low), scale), output=zero)
        scales, zeros = (self._node("Squeeze", each, axes) for each in (scale, zero))
        zeros = self._node("Cast", zeros, to=TensorProto.UINT8)
        self._node("QuantizeLinear", states, scales, zeros, axis=0, output=quantised)

    def _multiply(self, output: str, states: str, matrix: str, zero: str, _: str) -> None:
        """The operator takes one zero point, so each window's is taken off afterwards.

        That is exact, as the weights are symmetric and every sum is a whole number below 2**24.
        """
        sums = self._constant(to_array(self._stored[matrix]).sum(axis=0), np.float32)
        product = self._node(
            "Cast", self._node("MatMulInteger", states, matrix), to=TensorProto.FLOAT
        )
        self._node("Sub", product, self._node("Mul", zero, sums), output=output)

    def _node(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"stacked_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def _constant(self, values: Any, kind: type) -> str:
        name = f"stacked_constant_{len(self.constants)}"
        self.constants.append(from_array(np.array(values, kind), name))
        return name
