"""Angles and neighbour counts of a backbone.

A backbone has shape (L, 4, 3): N, CA, C and O in Å, NaN where an atom is missing. Results have
shape (L,); angles are in degrees.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

LONGEST_PEPTIDE_BOND = 2.0
LONGEST_CA_STEP = 4.3
NEIGHBOUR_RADIUS = 13.0

# L-alanine's CB: its bond to CA, the angle N-CA-CB and the dihedral C-N-CA-CB.
CB_BOND, CB_ANGLE, CB_DIHEDRAL = 1.53, 110.5, -122.6


def bend(a: Floats, b: Floats, c: Floats) -> Floats:
    """The angle at `b`, from 0 to 180, for points of shape (..., 3)."""
    cosine = _dot(_unit(a - b), _unit(c - b))
    return np.asarray(np.degrees(np.arccos(np.clip(cosine, -1, 1))))


def dihedral(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    """The torsion about `b`-`c`, from -180 to 180, for points of shape (..., 3)."""
    first, second = np.cross(b - a, c - b), np.cross(c - b, d - c)
    sine = _dot(np.cross(first, second), _unit(c - b))
    return np.asarray(np.degrees(np.arctan2(sine, _dot(first, second))))


def backbone_angles(backbone: Floats) -> dict[str, Floats]:
    """Phi, psi, theta and tau. NaN at a chain end, beside a missing atom and across a break."""
    n, ca, c = _atoms(backbone)
    bonded = _bonded_to_next(backbone)
    ca_before, ca_after = _previous(ca, bonded), _next(ca, bonded)
    return {
        "phi": dihedral(_previous(c, bonded), n, ca, c),
        "psi": dihedral(n, ca, c, _next(n, bonded)),
        "theta": bend(ca_before, ca, ca_after),
        "tau": dihedral(_previous(ca_before, bonded), ca_before, ca, ca_after),
    }


def breaks(backbone: Floats) -> NDArray[np.intp]:
    """The residues, after the first, that are not bonded to the one before."""
    return np.flatnonzero(~_bonded_to_next(backbone)) + 1


def ideal_cb(backbone: Floats) -> Floats:
    """Where CB would be, glycine's too: shape (L, 3)."""
    n, ca, c = _atoms(backbone)
    along = _unit(ca - n)
    normal = _unit(np.cross(n - c, along))
    angle, torsion = np.radians(CB_ANGLE), np.radians(CB_DIHEDRAL)
    across = np.cos(torsion) * np.cross(normal, along) + np.sin(torsion) * normal
    return np.asarray(ca + CB_BOND * (np.sin(angle) * across - np.cos(angle) * along))


def neighbour_counts(backbone: Floats) -> dict[str, Floats]:
    """The four half-sphere exposures and two contact numbers.

    NaN where the residue lacks an atom that the count needs; the alpha exposures also at a chain
    end and beside a break.
    """
    _, ca, _ = _atoms(backbone)
    cb = ideal_cb(backbone)
    bonded = _bonded_to_next(backbone)
    near = _near(ca)
    counts = {
        "contacts_alpha": _count(near, defined_by=ca),
        "contacts_beta": _count(_near(cb), defined_by=cb),
    }
    upward = {
        "alpha": _unit(ca - _previous(ca, bonded)) + _unit(ca - _next(ca, bonded)),
        "beta": cb - ca,
    }
    for kind, direction in upward.items():
        above = direction @ ca.T > _dot(direction, ca)[:, None]
        counts[f"hse_{kind}_up"] = _count(near & above, defined_by=direction)
        counts[f"hse_{kind}_down"] = _count(near & ~above, defined_by=direction)
    return counts


def _atoms(backbone: Floats) -> tuple[Floats, Floats, Floats]:
    n, ca, c = backbone[:, :3].astype(np.float64).transpose(1, 0, 2)
    return n, ca, c


def _bonded_to_next(backbone: Floats) -> NDArray[np.bool_]:
    """Shape (L - 1,). Judged by the peptide bond or, where its atoms are missing, by the CAs."""
    n, ca, c = _atoms(backbone)
    bond = np.linalg.norm(n[1:] - c[:-1], axis=-1)
    step = np.linalg.norm(ca[1:] - ca[:-1], axis=-1)
    bonded = np.where(np.isnan(bond), step <= LONGEST_CA_STEP, bond <= LONGEST_PEPTIDE_BOND)
    return np.asarray(bonded)


def _previous(points: Floats, bonded: NDArray[np.bool_]) -> Floats:
    shifted = np.full_like(points, np.nan)
    shifted[1:][bonded] = points[:-1][bonded]
    return shifted


def _next(points: Floats, bonded: NDArray[np.bool_]) -> Floats:
    return _previous(points[::-1], bonded[::-1])[::-1]


def _near(points: Floats) -> NDArray[np.bool_]:
    squares = _dot(points, points)
    near = squares[:, None] + squares - 2 * points @ points.T < NEIGHBOUR_RADIUS**2
    np.fill_diagonal(near, False)
    return np.asarray(near)


def _count(pairs: NDArray[np.bool_], defined_by: Floats) -> Floats:
    return np.where(np.isnan(defined_by).any(axis=1), np.nan, pairs.sum(axis=1))


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray((a * b).sum(axis=-1))


def _unit(vectors: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
