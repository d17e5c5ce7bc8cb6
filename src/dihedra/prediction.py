"""The one result type."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dihedra.columns import COLUMNS
from dihedra.grid import mixture_factors


@dataclass(frozen=True)
class Origin:
    """The model that made a result. A measured structure has none."""

    model: str = ""
    version: str = ""
    thresholds: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """One protein's columns, each an array with a row a residue: `p.phi`, or `p["phi"]`.

    Arrays count from 0, like all arrays; a position counts from 1.
    """

    id: str
    sequence: str
    columns: Mapping[str, NDArray[Any]]
    origin: Origin = field(default_factory=Origin)

    def __len__(self) -> int:
        return len(self.sequence)

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def __getitem__(self, column: str) -> NDArray[Any]:
        if column not in self.columns:
            raise KeyError(self._lacks(column))
        return self.columns[column]

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name not in COLUMNS:
            raise AttributeError(f"Prediction has no attribute {name!r}")
        if name not in self.columns:
            raise AttributeError(self._lacks(name))
        return self.columns[name]

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.columns})

    def __repr__(self) -> str:
        return f"<Prediction {self.id!r}: {len(self)} residues, {len(self.columns)} columns>"

    def ramachandran(self, position: int) -> NDArray[np.floating]:
        """Joint probabilities at a position from 1 to L: shape (72, 72), phi by psi."""
        if not 1 <= position <= len(self):
            raise IndexError(f"position {position} is outside 1 to {len(self)}")
        phi, psi = mixture_factors(self["ramachandran"][position - 1])
        return phi.T @ psi

    def _lacks(self, column: str) -> str:
        return f"this prediction has no column {column!r}, only {', '.join(self.columns)}"
