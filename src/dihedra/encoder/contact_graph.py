"""Write ESM-2's contact head (Rao et al. 2021) as a second graph on the encoder's matrices.

It maps `tokens` (1, L + 2) to `contacts` (L, L). The head is linear in each attention map once
that is symmetrised and corrected for its average product, so each layer adds its share to one sum
and no more than a layer's maps are in memory. Layers past the last that the encoder runs add none.
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper
from safetensors import safe_open

from dihedra.encoder.graph import Array, Nodes
from dihedra.encoder.spec import EncoderSpec


def write_contact_graph(spec: EncoderSpec, checkpoint: Path, encoder: Path, target: Path) -> None:
    """`target` belongs in the folder of `encoder`, whose `.weights` file it shares."""
    with safe_open(checkpoint, "np") as tensors:
        weights, bias = (
            tensors.get_tensor(f"esm.contact_head.regression.{name}") for name in ("weight", "bias")
        )
    model = onnx.load(encoder, load_external_data=False)
    builder = _Builder(spec, list(model.graph.node), list(model.graph.initializer))
    total = builder.constant(bias)
    attentions = [node for node in model.graph.node if node.op_type == "MultiHeadAttention"]
    for attention, heads in zip(
        attentions, weights.reshape(-1, spec.attention_heads), strict=False
    ):
        query, key, _ = attention.input
        total = builder.node("Add", total, builder.layer(query, key, heads))
    builder.nodes.append(helper.make_node("Sigmoid", [total], ["contacts"]))
    output = helper.make_tensor_value_info("contacts", TensorProto.FLOAT, ["L", "L"])
    model.graph.CopyFrom(
        helper.make_graph(builder.nodes, spec.name, model.graph.input, [output], builder.constants)
    )
    onnx.save(model, target)


class _Builder(Nodes):
    def __init__(
        self, spec: EncoderSpec, nodes: list[onnx.NodeProto], constants: list[TensorProto]
    ) -> None:
        self.spec, self.nodes, self.constants = spec, nodes, constants

    def layer(self, query: str, key: str, weights: Array) -> str:
        """One layer's share of the logits: shape (L, L)."""
        maps = self.attention(query, key)
        weights_name = self.constant(weights[:, None])
        weighted = self.node("Mul", maps, self.constant(weights[:, None, None]))
        summed = self.sum(weighted, axis=0)
        symmetric = self.node("Add", summed, self.node("Transpose", summed))
        margins = self.node("Add", self.sum(maps, axis=1), self.sum(maps, axis=2))
        shares = self.node("Div", margins, self.node("ReduceSum", margins, self.integers(1)))
        products = self.node(
            "MatMul", self.node("Transpose", self.node("Mul", shares, weights_name)), margins
        )
        return self.node("Sub", symmetric, products)

    def attention(self, query: str, key: str) -> str:
        """Shape (heads, L, L): without the start and end tokens."""
        heads = self.spec.attention_heads
        head_width = self.spec.width // heads
        query = self.node("Mul", query, self.constant(np.array(head_width**-0.5, np.float32)))
        shape = self.integers(-1, heads, head_width)
        scores = self.node(
            "MatMul",
            self.node("Transpose", self.node("Reshape", query, shape), perm=[1, 0, 2]),
            self.node("Transpose", self.node("Reshape", key, shape), perm=[1, 2, 0]),
        )
        inner = self.integers(1, 1), self.integers(-1, -1), self.integers(1, 2)
        return self.node("Slice", self.node("Softmax", scores), *inner)

    def sum(self, tensor: str, axis: int) -> str:
        return self.node("ReduceSum", tensor, self.integers(axis), keepdims=0)

    def integers(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))
