"""M1 and M2, which put each of the four angles in a bin (Gao 2018)."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from dihedra.grid import ANGLES
from dihedra.outputs import COUNTS, SS3_COLUMNS
from dihedra.papers import first_stage
from dihedra.papers.first_stage import PROFILE_SPREAD, FirstStage, centred, residue_features
from dihedra.papers.perceptron import Floats, Perceptron, Tensors, nested, part, softmax

GRIDS = tuple(f"{angle.name}_grid" for angle in ANGLES)
BINS = np.array([angle.bins for angle in ANGLES])


def bin_counts(outputs: int) -> list[int]:
    """How a network's outputs divide among the angles. With wider bins there are fewer."""
    return [int(bins) * outputs // int(BINS.sum()) for bins in BINS]


def as_grids(logits: Floats) -> dict[str, Floats]:
    pieces = np.split(logits, np.cumsum(bin_counts(logits.shape[1]))[:-1], axis=1)
    return dict(zip(GRIDS, map(softmax, pieces), strict=True))


def m2_features(profile: Floats, first: Floats) -> Floats:
    """The profile and the first stage's outputs: shape (L, 38)."""
    return np.hstack([profile / PROFILE_SPREAD, centred(first)])


@dataclass(frozen=True)
class M1:
    WINDOW: ClassVar[int] = 13
    OUTPUTS: ClassVar[tuple[str, ...]] = GRIDS

    network: Perceptron

    def __call__(self, sequence: str, profile: Floats) -> dict[str, Floats]:
        return as_grids(self.network(residue_features(sequence, profile)))

    def tensors(self) -> Tensors:
        return self.network.tensors()

    @classmethod
    def load(cls, tensors: Tensors) -> Self:
        return cls(Perceptron.load(tensors))


@dataclass(frozen=True)
class M2:
    WINDOW: ClassVar[int] = 7
    OUTPUTS: ClassVar[tuple[str, ...]] = (*GRIDS, *SS3_COLUMNS, "rsa", *COUNTS)

    first: FirstStage
    network: Perceptron

    def __call__(self, sequence: str, profile: Floats) -> dict[str, Floats]:
        values = self.first(sequence, profile)
        return as_grids(self.network(m2_features(profile, values))) | first_stage.columns(values)

    def tensors(self) -> Tensors:
        return nested("first", self.first.tensors()) | nested("grids", self.network.tensors())

    @classmethod
    def load(cls, tensors: Tensors) -> Self:
        return cls(FirstStage.load(part(tensors, "first")), Perceptron.load(part(tensors, "grids")))
