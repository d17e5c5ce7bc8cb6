"""The multi-task network, on an encoder's embedding or on the residues alone."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from dihedra.network.heads import Estimates, StructureHeads
from dihedra.network.layers import Dense, Trunk
from dihedra.network.shape import Shape
from dihedra.residues import UNKNOWN

TYPICAL_LENGTH, LONGEST_DISTINCT_LENGTH = 400, 4000


class Inputs(NamedTuple):
    residues: Tensor  # (B, L)
    protein_length: Tensor  # (B,), of the proteins that the windows are cut from
    embedding: Tensor | None = None  # (B, L, features)
    present: Tensor | None = None  # (B, L, 1), if there is padding


class Member(nn.Module):
    """Gives the raw numbers (B, L, count) of the structure heads, and of the labels."""

    def __init__(self, shape: Shape, features: int, counts: Sequence[int], dropout: float) -> None:
        super().__init__()
        first = shape.disorder_trunk or shape.trunk
        self.dropout = dropout
        self.project = Dense(features, first.width) if features else None
        self.residue = nn.Embedding(UNKNOWN + 1, first.width)
        nn.init.normal_(self.residue.weight, std=0.2 if features else 1)
        # The longer a protein, the smaller the share of it that DisProt annotates.
        self.length = nn.Parameter(torch.zeros(first.width))
        self.first = Trunk(first, dropout)
        self.second = None
        if shape.disorder_trunk:
            self.widen = Dense(first.width, shape.trunk.width)
            self.residue_again = nn.Embedding(UNKNOWN + 1, shape.trunk.width)
            self.second = Trunk(shape.trunk, dropout)
        self.structure = Dense(shape.trunk.width, counts[0], gain=0.2)
        self.labels = Dense(first.width, counts[1], gain=0.2)

    def forward(self, inputs: Inputs, size: Tensor) -> tuple[Tensor, Tensor]:
        residues, _, embedding, present = inputs
        hidden = self.residue(residues) + size * self.length
        if self.project and embedding is not None:
            if (
                self.training
            ):  # a feature is dropped for a whole window, which costs next to nothing
                kept = torch.ones_like(embedding[:, :1])
                embedding = embedding * nn.functional.dropout(kept, self.dropout)
            hidden = hidden + self.project(embedding)
        states = early = self.first(hidden, present)
        if self.second:
            states = self.second(self.widen(early) + self.residue_again(residues), present)
        return self.structure(states), self.labels(early)


class Network(nn.Module):
    """`mean` and `gain` standardise the embedding; training sets them."""

    mean: Tensor
    gain: Tensor

    def __init__(
        self, shape: Shape, features: int, labels: Sequence[str], dropout: float = 0
    ) -> None:
        super().__init__()
        self.shape, self.labels = shape, list(labels)
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("gain", torch.ones(features))
        self.heads = StructureHeads(shape.components, shape.members)
        counts = sum(self.heads.sizes.values()), max(1, len(labels))
        self.members = nn.ModuleList(
            Member(shape, features, counts, dropout) for _ in range(shape.members)
        )

    def forward(self, inputs: Inputs) -> Estimates:
        length = inputs.protein_length.clamp(max=LONGEST_DISTINCT_LENGTH)
        size = (length / TYPICAL_LENGTH).log().reshape(-1, 1, 1)
        on_gpu = inputs.residues.is_cuda
        if inputs.embedding is not None:
            embedding = (inputs.embedding - self.mean) * self.gain
            inputs = inputs._replace(embedding=embedding.to(self._half) if on_gpu else embedding)
        with torch.autocast("cuda", self._half, enabled=on_gpu):
            results = [member(inputs, size) for member in self.members]
        structure, labels = (_by_residue(raw) for raw in zip(*results, strict=True))
        estimates: Estimates = self.heads(structure)
        return estimates | {name: labels[:, :, index] for index, name in enumerate(self.labels)}

    @property
    def _half(self) -> torch.dtype:
        # Gradients need bfloat16's range, and predictions float16's precision.
        return torch.bfloat16 if self.training else torch.float16


def _by_residue(raw: Sequence[Tensor]) -> Tensor:
    """(members, B * L, count)"""
    joined = torch.cat(list(raw)) if len(raw) > 1 else raw[0]
    return joined.float().reshape(len(raw), -1, int(joined.shape[2]))
