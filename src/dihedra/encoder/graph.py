"""Write ESM-2 as a quantised ONNX graph, straight from its safetensors file.

The graph names ONNX Runtime's fused kernels itself, as no exporter finds them in ESM-2. It maps
`tokens` (1, T) to `embedding` (1, T, features): the chosen layers, each normalised, side by side.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from dihedra.encoder.spec import MAX_WINDOW, EncoderSpec

Array = NDArray[Any]

RUNTIME_DOMAIN = "com.microsoft"
# Seven bits: on x86 processors without VNNI, full-range weights silently saturate the kernels.
LARGEST_WEIGHT = 63
# ESM-2 makes up at inference for the share of tokens that it masked in training.
TOKEN_DROPOUT_SCALE = 0.88
NORM_EPSILON = 1e-5
ROTARY_BASE = 10_000


def write_graph(spec: EncoderSpec, checkpoint: Path, target: Path) -> None:
    """Write the graph to `target`, and its matrices to a `.weights` file beside it."""

    def read(name: str) -> Array:
        # Opened for each tensor, so that the mapped file never counts as memory all at once.
        with safe_open(checkpoint, "np") as tensors:
            return np.asarray(tensors.get_tensor(f"esm.{name}"))

    with target.with_suffix(".weights").open("wb") as matrices:
        builder = _Builder(spec, read, matrices)
        builder.encoder()
    graph = helper.make_graph(
        builder.nodes,
        spec.name,
        [helper.make_tensor_value_info("tokens", TensorProto.INT64, [1, "T"])],
        [helper.make_tensor_value_info("embedding", TensorProto.FLOAT, [1, "T", spec.features])],
        builder.constants,
    )
    opsets = [helper.make_opsetid("", 20), helper.make_opsetid(RUNTIME_DOMAIN, 1)]
    onnx.save(helper.make_model(graph, ir_version=9, opset_imports=opsets), target)


class Nodes:
    """A graph in the making. Each method adds nodes and returns the name of their result."""

    nodes: list[onnx.NodeProto]
    constants: list[TensorProto]

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def constant(self, array: Array) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(array, name))
        return name


class _Builder(Nodes):
    def __init__(self, spec: EncoderSpec, read: Callable[[str], Array], matrices: BinaryIO) -> None:
        self.spec = spec
        self.read = read
        self.matrices = matrices
        self.nodes = []
        self.constants = []

    def encoder(self) -> None:
        table = self.read("embeddings.word_embeddings.weight") * TOKEN_DROPOUT_SCALE
        hidden = self.node("Gather", self.constant(table), "tokens")
        rotation = self.rotation()
        taps = []
        for layer in range(max(self.spec.layers)):
            prefix = f"encoder.layer.{layer}."
            hidden = self.node("Add", hidden, self.attention(hidden, prefix, rotation))
            hidden = self.node("Add", hidden, self.feed_forward(hidden, prefix))
            if layer + 1 in self.spec.layers:
                taps.append(self.normalise(hidden, np.ones(self.spec.width, np.float32)))
        self.nodes.append(helper.make_node("Concat", taps, ["embedding"], axis=2))

    def rotation(self) -> list[str]:
        head_width = self.spec.width // self.spec.attention_heads
        frequencies = 1 / ROTARY_BASE ** (np.arange(0, head_width, 2) / head_width)
        angles = np.outer(np.arange(MAX_WINDOW + 2), frequencies)
        tables = [table(angles).astype(np.float32) for table in (np.cos, np.sin)]
        return [self.constant(array) for array in (np.zeros(1, np.int64), *tables)]

    def attention(self, hidden: str, prefix: str, rotation: list[str]) -> str:
        roles = ("query", "key", "value")
        layers = [self.parameters(f"{prefix}attention.self.{role}") for role in roles]
        weight, bias = (np.concatenate(arrays) for arrays in zip(*layers, strict=True))
        packed = self.normalised_linear(hidden, f"{prefix}attention.LayerNorm", weight, bias)
        query, key, value = (prefix + role for role in roles)
        self.nodes.append(
            helper.make_node("Split", [packed], [query, key, value], axis=2, num_outputs=3)
        )
        mixed = self.node(
            "MultiHeadAttention",
            self.node("RotaryEmbedding", query, *rotation, domain=RUNTIME_DOMAIN),
            self.node("RotaryEmbedding", key, *rotation, domain=RUNTIME_DOMAIN),
            value,
            domain=RUNTIME_DOMAIN,
            num_heads=self.spec.attention_heads,
        )
        return self.linear(mixed, *self.parameters(f"{prefix}attention.output.dense"))

    def feed_forward(self, hidden: str, prefix: str) -> str:
        weight, bias = self.parameters(f"{prefix}intermediate.dense")
        wide = self.normalised_linear(hidden, f"{prefix}LayerNorm", weight, bias)
        return self.linear(self.node("Gelu", wide), *self.parameters(f"{prefix}output.dense"))

    def normalised_linear(self, hidden: str, norm: str, weight: Array, bias: Array) -> str:
        # The norm's shift moves into the bias, which narrows the range to quantise. Its gain
        # stays: moving that into the weights triples the error.
        gain, shift = self.parameters(norm)
        return self.linear(self.normalise(hidden, gain), weight, bias + weight @ shift)

    def normalise(self, hidden: str, gain: Array) -> str:
        return self.node("LayerNormalization", hidden, self.constant(gain), epsilon=NORM_EPSILON)

    def linear(self, hidden: str, weight: Array, bias: Array) -> str:
        scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / LARGEST_WEIGHT
        matrix = self.external(np.rint(weight / scale[:, None]).astype(np.int8).T)
        inputs = hidden, matrix, self.constant(scale), "", self.constant(bias)
        return self.node("DynamicQuantizeMatMul", *inputs, domain=RUNTIME_DOMAIN)

    def parameters(self, layer: str) -> tuple[Array, Array]:
        return self.read(f"{layer}.weight"), self.read(f"{layer}.bias")

    def external(self, matrix: Array) -> str:
        tensor = TensorProto(
            name=f"matrix_{len(self.constants)}",
            data_type=TensorProto.INT8,
            dims=matrix.shape,
            data_location=TensorProto.EXTERNAL,
        )
        place = {
            "location": Path(self.matrices.name).name,
            "offset": self.matrices.tell(),
            "length": matrix.nbytes,
        }
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        self.matrices.write(matrix.tobytes())
        self.constants.append(tensor)
        return str(tensor.name)
