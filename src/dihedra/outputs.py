"""What a network puts out, and how each column follows from that."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dihedra.columns import COLUMNS
from dihedra.energy import psee
from dihedra.grid import ANGLES, Angle, entropy, mixture_factors
from dihedra.residues import MAX_ASA, SS3_OF_SS8, SS3_STATES, SS8_STATES, encode

Array = NDArray[Any]

COUNTS = (
    "hse_alpha_up",
    "hse_alpha_down",
    "hse_beta_up",
    "hse_beta_down",
    "contacts_alpha",
    "contacts_beta",
)
PROBABILITIES = ("disorder", "idr", "binding", "linker")
SS3_COLUMNS = ("p_helix", "p_strand", "p_coil")


@dataclass
class Derivation:
    """A protein's arrays, or several's end to end. A column is worked out when first asked for."""

    sequence: str
    thresholds: Mapping[str, float]
    arrays: dict[str, Array] = field(repr=False)  # at first, the network's outputs
    lengths: Sequence[int] = ()  # if there are several

    def __getitem__(self, name: str) -> Array:
        if name not in self.arrays:
            values = _RULES[name].compute(self)
            self.arrays[name] = values.astype(np.float32) if values.dtype.kind == "f" else values
        return self.arrays[name]


def sources_of(columns: Iterable[str], outputs: Collection[str]) -> set[str]:
    """Those of a model's outputs that the columns come from, and any that the model lacks."""
    sources = set()
    for column in columns:
        given = column in outputs or column not in _RULES
        sources |= {column} if given else sources_of(_RULES[column].sources, outputs)
    return sources


def available_columns(outputs: Collection[str]) -> list[str]:
    return [column for column in COLUMNS if sources_of([column], outputs) <= set(outputs)]


@dataclass(frozen=True)
class _Rule:
    sources: Sequence[str]
    compute: Callable[[Derivation], Array]


def _state_probability(state: str, protein: Derivation) -> Array:
    members = [merged == state for merged in SS3_OF_SS8]
    return np.asarray(protein["ss8_probabilities"][:, members].sum(axis=1).clip(0, 1))


def _likeliest(states: str, probabilities: Array) -> Array:
    return np.asarray(np.array(list(states))[probabilities.argmax(axis=1)])


def _ss3(protein: Derivation) -> Array:
    return _likeliest(SS3_STATES, np.column_stack([protein[name] for name in SS3_COLUMNS]))


def _psi_grid(protein: Derivation) -> Array:
    phi, psi = mixture_factors(protein["ramachandran"])
    return np.asarray(np.einsum("lk,lkb->lb", phi.sum(axis=2), psi))


def _angle_rules(angle: Angle) -> dict[str, _Rule]:
    grid = f"{angle.name}_grid"

    def where_defined(protein: Derivation, values: Array) -> Array:
        return np.where(angle.defined(protein.lengths or len(values)), values, np.nan)

    def estimate(protein: Derivation) -> Array:
        return where_defined(protein, angle.point_estimate(protein[grid]))

    def confidence(protein: Derivation) -> Array:
        estimates = np.nan_to_num(protein[angle.name])
        return where_defined(protein, angle.confidence(protein[grid], estimates))

    return {
        angle.name: _Rule([grid], estimate),
        f"{angle.name}_confidence": _Rule([grid], confidence),
        f"{angle.name}_entropy": _Rule([grid], lambda p: where_defined(p, entropy(p[grid]))),
    }


_RULES = {
    "ss3": _Rule(SS3_COLUMNS, _ss3),
    "ss8": _Rule(["ss8_probabilities"], lambda p: _likeliest(SS8_STATES, p["ss8_probabilities"])),
    **{
        name: _Rule(["ss8_probabilities"], partial(_state_probability, state))
        for name, state in zip(SS3_COLUMNS, SS3_STATES, strict=True)
    },
    "phi_grid": _Rule(
        ["ramachandran"], lambda p: mixture_factors(p["ramachandran"])[0].sum(axis=1)
    ),
    "psi_grid": _Rule(["ramachandran"], _psi_grid),
    **{name: rule for angle in ANGLES for name, rule in _angle_rules(angle).items()},
    "asa": _Rule(["rsa"], lambda p: p["rsa"] * MAX_ASA[encode(p.sequence)]),
    "psee": _Rule(["rsa"], lambda p: psee(p.sequence, p["rsa"], lengths=p.lengths)),
    "disordered": _Rule(["disorder"], lambda p: p["disorder"] >= p.thresholds["disorder"]),
}
