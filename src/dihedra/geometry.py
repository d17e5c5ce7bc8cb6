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
PAIRS_AT_ONCE = 1 << 18
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])

# L-alanine's CB: its bond to CA, the angle N-CA-CB and the dihedral C-N-CA-CB.
CB_BOND, CB_ANGLE, CB_DIHEDRAL = 1.53, 110.5, -122.6


def bend(a: Floats, b: Floats, c: Floats) -> Floats:
    """The angle at `b`, from 0 to 180, for points of shape (..., 3)."""
    cosine = _dot(_unit(a - b), _unit(c - b))
    return np.asarray(np.degrees(np.arccos(np.clip(cosine, -1, 1))))


def dihedral(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    """The torsion about `b`-`c`, from -180 to 180, for points of shape (..., 3)."""
    first, second = _cross(b - a, c - b), _cross(c - b, d - c)
    sine = _dot(_cross(first, second), _unit(c - b))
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
    normal = _unit(_cross(n - c, along))
    angle, torsion = np.radians(CB_ANGLE), np.radians(CB_DIHEDRAL)
    across = np.cos(torsion) * _cross(normal, along) + np.sin(torsion) * normal
    return np.asarray(ca + CB_BOND * (np.sin(angle) * across - np.cos(angle) * along))


def neighbour_counts(backbone: Floats) -> dict[str, Floats]:
    """The four half-sphere exposures and two contact numbers.

    NaN where the residue lacks an atom that the count needs; the alpha exposures also at a chain
    end and beside a break.
    """
    _, ca, _ = _atoms(backbone)
    cb = ideal_cb(backbone)
    counts = {}
    for kind, atoms, upward in ("alpha", ca, _outward(backbone)), ("beta", cb, cb - ca):
        counts[f"contacts_{kind}"] = np.add(*half_spheres(atoms, atoms * 0))
        counts[f"hse_{kind}_up"], counts[f"hse_{kind}_down"] = half_spheres(ca, upward)
    return counts


def half_spheres(points: Floats, upward: Floats) -> tuple[Floats, Floats]:
    """How many other points lie near each, above and below the plane normal to its `upward`."""
    squares, heights = _dot(points, points), _dot(upward, points)
    up, total = np.empty((2, len(points)))
    step = max(1, PAIRS_AT_ONCE // len(points))
    for rows in (slice(start, start + step) for start in range(0, len(points), step)):
        near = squares - 2 * points[rows] @ points.T < NEIGHBOUR_RADIUS**2 - squares[rows, None]
        np.fill_diagonal(near[:, rows], False)
        total[rows] = near.sum(axis=1)
        up[rows] = (near & (upward[rows] @ points.T > heights[rows, None])).sum(axis=1)
    up[np.isnan(heights)] = np.nan
    return up, total - up


def side_chain_starts(backbone: Floats) -> Floats:
    """`ideal_cb` or, where N or C is missing, a guess from the bend of the CA trace."""
    cb = ideal_cb(backbone)
    if np.isnan(cb).any():
        guess = backbone[:, 1] + CB_BOND * _unit(_outward(backbone))
        return np.where(np.isnan(cb), guess, cb)
    return cb


def _outward(backbone: Floats) -> Floats:
    _, ca, _ = _atoms(backbone)
    bonded = _bonded_to_next(backbone)
    return _unit(ca - _previous(ca, bonded)) + _unit(ca - _next(ca, bonded))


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


def _cross(a: Floats, b: Floats) -> Floats:
    # `np.cross` spends several times as long on its arguments as on a protein's worth of vectors.
    return np.asarray(a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1))


def _dot(a: Floats, b: Floats) -> Floats:
    return np.asarray(np.vecdot(a, b))


def _unit(vectors: Floats) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.asarray(vectors / np.sqrt(_dot(vectors, vectors))[..., None])
