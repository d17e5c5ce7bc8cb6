"""A network of sigmoid layers that reads a sliding window of residues."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Tensors = dict[str, NDArray[Any]]

ROWS_AT_ONCE = 1024


def windows(features: Floats, width: int) -> Floats:
    """Each residue's centred window, zeros past the ends: a view of shape (L, width * features)."""
    padded = np.pad(features, ((width // 2, width // 2), (0, 0)))
    size = features.shape[1]
    return sliding_window_view(padded.ravel(), width * size)[::size]


def in_blocks(rows: Floats) -> Iterator[Floats]:
    """Copies of a few rows at a time, so that memory does not grow with the windows' width."""
    for start in range(0, len(rows), ROWS_AT_ONCE):
        yield np.ascontiguousarray(rows[start : start + ROWS_AT_ONCE])


def sigmoid(values: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * values))


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def part(tensors: Mapping[str, NDArray[Any]], name: str) -> Tensors:
    """The tensors that `nested(name, ...)` made."""
    prefix = f"{name}."
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}


def nested(name: str, tensors: Tensors) -> Tensors:
    return {f"{name}.{key}": values for key, values in tensors.items()}


@dataclass(frozen=True)
class Perceptron:
    layers: list[Floats]  # each (inputs + 1, outputs), with the biases in the last row

    def __call__(self, features: Floats) -> Floats:
        """The last layer's linear outputs, from features of shape (L, count)."""
        width = (len(self.layers[0]) - 1) // features.shape[1]
        return np.vstack([self._forward(block) for block in in_blocks(windows(features, width))])

    def tensors(self) -> Tensors:
        return {str(depth): layer.astype(np.float16) for depth, layer in enumerate(self.layers)}

    @classmethod
    def load(cls, tensors: Tensors) -> Self:
        return cls([tensors[str(depth)].astype(np.float32) for depth in range(len(tensors))])

    def _forward(self, values: Floats) -> Floats:
        for depth, layer in enumerate(self.layers):
            values = (sigmoid(values) if depth else values) @ layer[:-1] + layer[-1]
        return values
