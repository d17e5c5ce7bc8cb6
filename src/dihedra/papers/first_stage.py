"""The real-valued predictor that stands where Gao 2018 has SPIDER2."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from dihedra.grid import ANGLES
from dihedra.outputs import COUNTS, SS3_COLUMNS
from dihedra.papers.perceptron import Floats, Perceptron, Tensors, nested, part, sigmoid, softmax
from dihedra.papers.properties import scaled_properties

WINDOW = 17
PASSES = 3
FOLDS = 2
PROFILE_SPREAD = 3.0
COUNT_MEAN, COUNT_SPREAD = 20.0, 10.0

# Where the 18 outputs lie. Each angle has a sine and then a cosine; counts are standardised.
SS3, RSA, DIRECTIONS, NEIGHBOURS = slice(0, 3), slice(3, 4), slice(4, 12), slice(12, 18)
OUTPUTS = 18


def residue_features(sequence: str, profile: Floats) -> Floats:
    """What M1 and the first stage read: shape (L, 27)."""
    return np.hstack([profile / PROFILE_SPREAD, scaled_properties(sequence)])


def activate(linear: Floats) -> Floats:
    """A network's last layer as the 18 outputs."""
    values = linear.copy()
    values[:, SS3] = softmax(linear[:, SS3])
    values[:, RSA] = sigmoid(linear[:, RSA])
    values[:, DIRECTIONS] = np.tanh(linear[:, DIRECTIONS])
    return values


def centred(values: Floats) -> Floats:
    """The outputs as another network's inputs, with probabilities and rsa from -1 to 1."""
    shares = slice(SS3.start, RSA.stop)
    return np.hstack([2 * values[:, shares] - 1, values[:, shares.stop :]])


def run_passes(passes: Sequence[Perceptron], features: Floats) -> Floats:
    """Each pass after the first also reads the outputs of the one before: shape (L, 18)."""
    values = activate(passes[0](features))
    for network in passes[1:]:
        values = activate(network(np.hstack([features, centred(values)])))
    return values


def columns(values: Floats) -> dict[str, Floats]:
    counts = np.maximum(COUNT_MEAN + COUNT_SPREAD * values[:, NEIGHBOURS], 0)
    return {
        **dict(zip(SS3_COLUMNS, values[:, SS3].T, strict=True)),
        "rsa": values[:, RSA.start],
        **dict(zip(COUNTS, counts.T, strict=True)),
    }


def angles(values: Floats) -> dict[str, Floats]:
    """In degrees."""
    sines, cosines = values[:, DIRECTIONS][:, ::2], values[:, DIRECTIONS][:, 1::2]
    degrees = np.degrees(np.arctan2(sines, cosines)).T
    return {a.name: d if a.circular else np.abs(d) for a, d in zip(ANGLES, degrees, strict=True)}


@dataclass(frozen=True)
class FirstStage:
    """The mean of the networks that gave M2 its out-of-fold inputs."""

    folds: list[list[Perceptron]]

    def __call__(self, sequence: str, profile: Floats) -> Floats:
        features = residue_features(sequence, profile)
        return np.asarray(np.mean([run_passes(fold, features) for fold in self.folds], axis=0))

    def tensors(self) -> Tensors:
        tensors: Tensors = {}
        for fold, passes in enumerate(self.folds):
            for number, network in enumerate(passes):
                tensors |= nested(f"{fold}.{number}", network.tensors())
        return tensors

    @classmethod
    def load(cls, tensors: Tensors) -> Self:
        return cls(
            [
                [Perceptron.load(part(tensors, f"{fold}.{number}")) for number in range(PASSES)]
                for fold in range(FOLDS)
            ]
        )
