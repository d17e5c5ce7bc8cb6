"""DisPredict2's 57 values a residue (Iqbal 2016)."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from dihedra.energy import psee
from dihedra.papers.perceptron import Floats
from dihedra.papers.properties import EXTENDED_ASA, scaled_properties
from dihedra.residues import MAX_ASA, encode

PSEE = 55  # the one value that the first DisPredict lacks, counting from 0
HIGHEST_SCORE = 9
GRAM_SCALE = np.exp(6)
TERMINUS = 5


def disorder_features(sequence: str, profile: Floats, m2: Mapping[str, Floats]) -> Floats:
    """Shape (L, 57), before scaling; NaN for what an unknown residue lacks."""
    codes = encode(sequence)
    grams = np.column_stack([profile.sum(axis=0), profile[:-1].T @ profile[1:]]) / GRAM_SCALE
    from_start = np.maximum(TERMINUS - np.arange(len(sequence)), 0) / TERMINUS
    values: list[ArrayLike] = [
        codes + 1,
        scaled_properties(sequence),
        profile / HIGHEST_SCORE,
        *(2 * m2[name] - 1 for name in ("p_strand", "p_coil", "p_helix")),
        2 * m2["rsa"] * MAX_ASA[codes] / EXTENDED_ASA[codes] - 1,
        *(circular_spread(m2[name]) for name in ("phi_grid", "psi_grid")),
        np.vstack([grams, np.full(grams.shape[1], np.nan)])[codes],
        psee(sequence, m2["rsa"]),
        from_start[::-1] - from_start,
    ]
    return np.column_stack(values).astype(np.float32)


def circular_spread(grid: Floats) -> Floats:
    """The circular variance, from 0 (one bin) to 1 (even): shape (L,)."""
    directions = np.exp(2j * np.pi * np.arange(grid.shape[1]) / grid.shape[1])
    return np.asarray(1 - np.abs(grid @ directions))
