"""Constants of the amino acids. Rows follow `AMINO_ACIDS`."""

import numpy as np
from numpy.typing import NDArray

from dihedra.residues import encode

# Meiler et al. 2001, J Mol Model 7:360: steric parameter, polarisability, volume, hydrophobicity,
# isoelectric point, helix probability and sheet probability.
PROPERTIES = np.array([
    [1.28, 0.05, 1.00, 0.31, 6.11, 0.42, 0.23],  # A
    [2.34, 0.29, 6.13, -1.01, 10.74, 0.36, 0.25],  # R
    [1.60, 0.13, 2.95, -0.60, 6.52, 0.21, 0.22],  # N
    [1.60, 0.11, 2.78, -0.77, 2.95, 0.25, 0.20],  # D
    [1.77, 0.13, 2.43, 1.54, 6.35, 0.17, 0.41],  # C
    [1.56, 0.18, 3.95, -0.22, 5.65, 0.36, 0.25],  # Q
    [1.56, 0.15, 3.78, -0.64, 3.09, 0.42, 0.21],  # E
    [0.00, 0.00, 0.00, 0.00, 6.07, 0.13, 0.15],  # G
    [2.99, 0.23, 4.66, 0.13, 7.69, 0.27, 0.30],  # H
    [4.19, 0.19, 4.00, 1.80, 6.04, 0.30, 0.45],  # I
    [2.59, 0.19, 4.00, 1.70, 6.04, 0.39, 0.31],  # L
    [1.89, 0.22, 4.77, -0.99, 9.99, 0.32, 0.27],  # K
    [2.35, 0.22, 4.43, 1.23, 5.71, 0.38, 0.32],  # M
    [2.94, 0.29, 5.89, 1.79, 5.67, 0.30, 0.38],  # F
    [2.67, 0.00, 2.72, 0.72, 6.80, 0.13, 0.34],  # P
    [1.31, 0.06, 1.60, -0.04, 5.70, 0.20, 0.28],  # S
    [3.03, 0.11, 2.60, 0.26, 5.60, 0.21, 0.36],  # T
    [3.21, 0.41, 8.08, 2.25, 5.94, 0.32, 0.42],  # W
    [2.94, 0.30, 6.47, 0.96, 5.66, 0.25, 0.41],  # Y
    [3.67, 0.14, 3.00, 1.22, 6.02, 0.27, 0.49],  # V
])  # fmt: skip
HYDROPHOBICITY = PROPERTIES[:, 3]

# In Å², the areas in an extended chain by which DisPredict2 divides. None for `UNKNOWN`.
EXTENDED_ASA = np.array([
    110.2, 229.0, 146.4, 144.1, 140.4, 178.6, 174.7, 78.7, 181.9, 185.0,
    183.1, 205.7, 200.1, 200.7, 141.9, 117.2, 138.7, 240.5, 213.7, 153.7, np.nan,
])  # fmt: skip

_SCALED = np.vstack([
    2 * (PROPERTIES - PROPERTIES.min(axis=0)) / np.ptp(PROPERTIES, axis=0) - 1,
    np.zeros(PROPERTIES.shape[1]),
]).astype(np.float32)  # fmt: skip


def scaled_properties(sequence: str) -> NDArray[np.float32]:
    """Each from -1 to 1, and 0 for an unknown residue: shape (L, 7)."""
    return np.asarray(_SCALED[encode(sequence)])
