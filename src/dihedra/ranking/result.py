"""What ranking returns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from dihedra.prediction import Origin, Prediction

SCORES = {
    "score": "Estimated GDT_TS, from 0 to 1, judged from this model alone",
    "pe_phi": "PE-score of phi: mean log odds of the model's bins; higher is better",
    "pe_psi": "PE-score of psi",
    "pe_theta": "PE-score of theta",
    "pe_tau": "PE-score of tau",
    "coverage": "Share of the target's residues that the model has",
}
CONSENSUS_SCORES = {
    "agreement": "Mean similarity to the other models, from 0 to 1",
    "consensus": "Estimated GDT_TS, from score and agreement together",
}


@dataclass(frozen=True, eq=False)
class RankedModel:
    """`SCORES` and `CONSENSUS_SCORES` describe the numbers. Arrays have a row a target residue."""

    model: str
    target: str
    rank: int  # from 1, among the models of its target
    score: float
    pe_phi: float
    pe_psi: float
    pe_theta: float
    pe_tau: float
    coverage: float
    # Estimated S-score, from 0 (far from the truth) to 1. NaN where the model lacks the residue.
    residue_scores: NDArray[np.float32] = field(repr=False)
    chain: str = field(repr=False)
    # The model's own residue numbers with any insertion code, empty where it lacks the residue.
    numbers: NDArray[np.str_] = field(repr=False)
    agreement: float | None = None
    consensus: float | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    """Models, target by target and best first. Iterate over it, or index it."""

    models: Sequence[RankedModel]
    targets: Mapping[str, Prediction]  # by name: what was predicted from each one's sequence
    skipped: Mapping[str, str] = field(default_factory=dict)  # by model: why

    def __len__(self) -> int:
        return len(self.models)

    def __iter__(self) -> Iterator[RankedModel]:
        return iter(self.models)

    def __getitem__(self, index: int) -> RankedModel:
        return self.models[index]

    def __repr__(self) -> str:
        return f"<Ranking: {len(self)} models of {', '.join(self.targets)}>"

    @property
    def columns(self) -> list[str]:
        """The attributes of a model that make up its row of the table."""
        consensus = any(model.consensus is not None for model in self)
        return [
            *("model", "rank", *SCORES),
            *(CONSENSUS_SCORES if consensus else ()),
            *(["target"] if len(self.targets) > 1 else []),
        ]

    @property
    def origin(self) -> Origin:
        """The model that predicted from the sequences."""
        return next(iter(self.targets.values())).origin

    def of(self, target: str) -> list[RankedModel]:
        """The models of one target, best first."""
        return [model for model in self if model.target == target]
