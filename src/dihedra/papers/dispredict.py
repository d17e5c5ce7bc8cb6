"""DisPredict2: a support vector machine on windows of 21 residues (Iqbal 2016)."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from dihedra.papers.features import disorder_features
from dihedra.papers.grids import M2
from dihedra.papers.perceptron import Floats, Tensors, in_blocks, nested, part, sigmoid, windows

WINDOW = 21
STEPS = 127  # from 0 to 1, so that a scaled value fits in a byte
THRESHOLD = 0.5


def scale(features: Floats, limits: Floats) -> Floats:
    """From -1 at each feature's lower limit to 1 at its upper. 0 if unknown, or if they agree."""
    low, high = limits
    spread = np.where(high > low, high - low, np.nan)
    scaled = np.nan_to_num(2 * (features - low) / spread - 1).clip(-1, 1)
    return np.asarray(np.rint(scaled * STEPS) / STEPS, np.float32)


def squared_norms(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def rescale(probabilities: Floats, threshold: float) -> Floats:
    """Stretch each side of `threshold`, so that it comes to lie at 0.5."""
    return np.interp(probabilities, [0, threshold, 1], [0, THRESHOLD, 1]).astype(np.float32)


@dataclass(frozen=True)
class Machine:
    """A fitted SVM with a radial kernel. Its support vectors overlap, so it stores residues."""

    limits: Floats  # (2, features)
    residues: NDArray[np.int8]  # scaled features, in `STEPS`
    centres: NDArray[np.int32]  # the rows of `residues` whose windows are support vectors
    weights: Floats  # one a support vector
    gamma: float
    # Platt's sigmoid takes the place of the machine's own intercept.
    slope: float = 1.0
    intercept: float = 0.0
    threshold: float = THRESHOLD

    def __call__(self, features: Floats) -> Floats:
        return rescale(self.probabilities(self.margins(features)), self.threshold)

    def margins(self, features: Floats, wanted: NDArray[np.bool_] | slice = slice(None)) -> Floats:
        """The weighted sum of kernels, for the `wanted` residues of a protein."""
        support, support_norms = self._support
        sums = []
        for block in in_blocks(windows(scale(features, self.limits), WINDOW)[wanted]):
            exponents = block @ support
            exponents -= support_norms
            exponents -= self.gamma * squared_norms(block)[:, None]
            sums.append(np.exp(exponents, out=exponents) @ self.weights)
        return np.concatenate(sums)

    def probabilities(self, margins: Floats) -> Floats:
        return sigmoid(self.slope * margins + self.intercept)

    def tensors(self) -> Tensors:
        return {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)}

    @classmethod
    def load(cls, tensors: Tensors) -> Self:
        values = {name: array if array.ndim else array.item() for name, array in tensors.items()}
        return cls(**values)  # type: ignore[arg-type]

    @cached_property
    def _support(self) -> tuple[Floats, Floats]:
        """The two terms of -gamma |x - v|² that depend on the support vectors v."""
        vectors = windows(np.divide(self.residues, STEPS, dtype=np.float32), WINDOW)[self.centres]
        return 2 * self.gamma * vectors.T, self.gamma * squared_norms(vectors)


@dataclass(frozen=True)
class DisPredict2:
    OUTPUTS: ClassVar[tuple[str, ...]] = ("disorder", "rsa")

    m2: M2
    machine: Machine

    def __call__(self, sequence: str, profile: Floats) -> dict[str, Floats]:
        structure = self.m2(sequence, profile)
        disorder = self.machine(disorder_features(sequence, profile, structure))
        return {"disorder": disorder, "rsa": structure["rsa"]}

    def tensors(self) -> Tensors:
        return nested("m2", self.m2.tensors()) | nested("svm", self.machine.tensors())

    @classmethod
    def load(cls, tensors: Tensors) -> Self:
        return cls(M2.load(part(tensors, "m2")), Machine.load(part(tensors, "svm")))
