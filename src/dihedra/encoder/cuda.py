"""Run the cached encoder graph in PyTorch, in half precision, on padded batches.

The graph stays the one definition of the encoder, and the GPU needs no download of its own.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor
from torch.nn import functional

from dihedra.devices import without_cudnn
from dihedra.encoder.runtime import END_TOKEN, START_TOKEN, TOKENS


class BatchEncoder:
    def __init__(self, graph: Path, device: torch.device) -> None:
        model = onnx.load(graph).graph
        half = torch.float16 if device.type == "cuda" else torch.float32
        self._nodes = [
            (
                node.op_type,
                list(node.input),
                list(node.output),
                {item.name: onnx.helper.get_attribute_value(item) for item in node.attribute},
            )
            for node in model.node
        ]
        self._last_use = {name: at for at, node in enumerate(self._nodes) for name in node[1]}
        constants = {t.name: torch.tensor(to_array(t), device=device) for t in model.initializer}
        for operator, (_, *inputs), _, _ in self._nodes:
            if operator == "DynamicQuantizeMatMul":
                matrix, scale = inputs[:2]
                constants[matrix] = (constants[matrix] * constants[scale]).T.contiguous().to(half)
        self._constants = {name: value.to(half) for name, value in constants.items()}
        self._tokens = torch.tensor(np.array(TOKENS), device=device)

    @torch.no_grad()
    def __call__(self, residues: Tensor, lengths: Tensor) -> Tensor:
        """From residues (B, L), of which each row's first `lengths` count, to (B, L, features)."""
        tokens = functional.pad(self._tokens[residues], (1, 1), value=START_TOKEN)
        places = torch.arange(tokens.shape[1], device=tokens.device)
        tokens = tokens.masked_fill(places > lengths[:, None], END_TOKEN)
        keys = (places <= lengths[:, None] + 1)[:, None, None]
        values: dict[str, Any] = {"": None, "tokens": tokens, **self._constants}
        with without_cudnn():
            for at, (operator, inputs, outputs, attributes) in enumerate(self._nodes):
                if operator == "MultiHeadAttention":
                    attributes = attributes | {"keys": keys}
                result = _OPERATORS[operator](*(values[name] for name in inputs), **attributes)
                values.update(zip(outputs, result if outputs[1:] else [result], strict=True))
                for name in inputs:
                    if self._last_use[name] == at:
                        del values[name]
        embedding: Tensor = values["embedding"]
        return embedding[:, 1:-1]


def _rotate(hidden: Tensor, _start: Tensor, cosines: Tensor, sines: Tensor) -> Tensor:
    length = hidden.shape[1]
    halves = torch.unflatten(hidden, 2, (-1, 2, cosines.shape[1]))
    cosines, sines = cosines[:length, None, None], sines[:length, None, None]
    signed = torch.cat([-sines, sines], dim=2)
    return (halves * cosines).addcmul_(halves.flip(3), signed).flatten(2)


def _attend(*roles: Tensor, num_heads: int, keys: Tensor) -> Tensor:
    query, key, value = (
        torch.unflatten(role, 2, (num_heads, -1)).transpose(1, 2) for role in roles
    )
    mixed = functional.scaled_dot_product_attention(query, key, value, keys)
    return mixed.transpose(1, 2).flatten(2)


_OPERATORS: dict[str, Callable[..., Any]] = {
    "Gather": lambda table, tokens: table[tokens],
    "LayerNormalization": lambda hidden, gain, epsilon: functional.layer_norm(
        hidden, gain.shape, gain, eps=epsilon
    ),
    "DynamicQuantizeMatMul": lambda hidden, matrix, _scale, _zero, bias: functional.linear(
        hidden, matrix, bias
    ),
    "Split": lambda packed, axis, num_outputs: packed.chunk(num_outputs, axis),
    "RotaryEmbedding": _rotate,
    "MultiHeadAttention": _attend,
    "Gelu": functional.gelu,
    "Add": torch.add,
    "Concat": lambda *parts, axis: torch.cat(parts, axis),
}
