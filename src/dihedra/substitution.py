"""Amino-acid frequencies as PSI-BLAST's scores."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from dihedra.residues import AMINO_ACIDS, encode

# PSI-BLAST's own: Robinson and Robinson 1991, PNAS 88:8880.
BACKGROUND = np.array([
    0.07805, 0.05129, 0.04487, 0.05364, 0.01925, 0.04264, 0.06295, 0.07377, 0.02199, 0.05142,
    0.09019, 0.05744, 0.02243, 0.03856, 0.05203, 0.07120, 0.05841, 0.01330, 0.03216, 0.06441,
])  # fmt: skip


def log_odds(frequencies: NDArray[np.floating]) -> NDArray[np.float32]:
    """Half bits, shape (L, 20). A row with no counts scores 0 throughout.

    Half of each frequency is first passed through BLOSUM62, so that no score is minus infinity.
    """
    totals = frequencies.sum(axis=1, keepdims=True)
    counted = totals > 0
    shares = frequencies / np.where(counted, totals, 1)
    smoothed = np.where(counted, (shares + shares @ _replacements()) / 2, BACKGROUND)
    return np.asarray(2 * np.log2(smoothed / BACKGROUND), np.float32)


def blosum62(sequence: str) -> NDArray[np.float32]:
    """The scores that PSI-BLAST starts from, before it finds a homologue: shape (L, 20)."""
    return np.asarray(_matrix()[encode(sequence)])


@cache
def _matrix() -> NDArray[np.float32]:
    from Bio.Align import substitution_matrices

    table = substitution_matrices.load("BLOSUM62")
    return np.array([[table[a, b] for b in AMINO_ACIDS] for a in AMINO_ACIDS + "X"], np.float32)


@cache
def _replacements() -> NDArray[np.float64]:
    """The probability of the column's amino acid, given the row's."""
    odds = BACKGROUND * 2 ** (_matrix()[:-1] / 2)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))
