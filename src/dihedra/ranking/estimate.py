"""From terms to estimates of GDT_TS and of each residue's S-score: two logistic regressions.

`recipes/ranking` fits the weights: a set for each choice of terms that a model's columns allow.
"""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dihedra.geometry import Floats
from dihedra.ranking.terms import Terms

WEIGHTS = Path(__file__).parent.parent / "weights" / "ranking.json"
INTERCEPT = "intercept"
# A residue is judged with five neighbours on each side, the nearer the more.
_WINDOW = np.bartlett(13)[1:-1]


@dataclass(frozen=True)
class Weights:
    whole: dict[str, float]
    local: dict[str, float]
    agreement: float  # its share of `consensus`

    def estimate(self, terms: Terms) -> tuple[float, NDArray[np.float32]]:
        """The score, which a residue that the model lacks adds nothing to, and each residue's."""
        logit = _linear(self.whole, terms.whole)
        residues = logistic(_linear(self.local, local_inputs(terms, logit)))
        residues = np.where(terms.weights > 0, residues, np.nan).astype(np.float32)
        return float(logistic(logit) * terms.weights.sum()), residues


def weights_for(terms: Collection[str]) -> Weights:
    """The fullest set that needs no other terms."""
    return next(weights for weights in _shipped() if {*weights.whole} <= {*terms, INTERCEPT})


def local_inputs(terms: Terms, logit: float) -> dict[str, Floats]:
    def smooth(values: Floats) -> Floats:
        return np.convolve(values, _WINDOW)[len(_WINDOW) // 2 :][: len(values)]

    present = terms.weights > 0
    total = np.maximum(smooth(present.astype(float)), 1e-12)
    inputs = {
        name: smooth(np.where(present & np.isfinite(values), values, 0)) / total
        for name, values in terms.local.items()
    }
    return inputs | {"whole": np.full(len(present), logit)}


def logistic(logit: Any) -> Any:
    return 0.5 + 0.5 * np.tanh(logit / 2)


def _linear(weights: Mapping[str, float], inputs: Mapping[str, Any]) -> Any:
    return sum(
        weight * (1 if name == INTERCEPT else inputs[name]) for name, weight in weights.items()
    )


@cache
def _shipped() -> list[Weights]:
    return [Weights(**fit["weights"]) for fit in json.loads(WEIGHTS.read_bytes())["fits"]]
