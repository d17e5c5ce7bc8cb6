"""Secondary structure and accessible area as DSSP defines them, worked out by MDTraj."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from dihedra.geometry import Floats, breaks
from dihedra.residues import AMINO_ACIDS, encode

UNRESOLVED = "-"
NANOMETRE = 10.0
# Kabsch and Sander 1983, in Å. Their radii take in the hydrogens.
BACKBONE_RADII = {"N": 1.65, "CA": 1.87, "C": 1.76, "O": 1.4}
SIDE_CHAIN_RADIUS = 1.8
SPHERE_POINTS = 400


def secondary_structure(sequence: str, backbone: Floats) -> NDArray[np.str_]:
    """One of HGIEBTSC a residue, or `UNRESOLVED` where a backbone atom is missing."""
    # `compute_dssp` wraps this, but takes ten times as long to find the atoms in a topology.
    from mdtraj.geometry._geometry import _dssp

    states = np.full(len(sequence), UNRESOLVED)
    whole = np.isfinite(backbone).all(axis=(1, 2))
    if count := np.count_nonzero(whole):
        atoms = np.arange(4 * count, dtype=np.int32).reshape(count, 4)
        stretches = np.bincount(breaks(backbone[whole]), minlength=count).cumsum()
        states[whole] = list(
            _dssp(
                (backbone[whole].reshape(1, -1, 3) / NANOMETRE).astype(np.float32),
                np.ascontiguousarray(atoms[:, [0, 2, 3]]),
                np.ascontiguousarray(atoms[:, 1]),
                (encode(sequence)[whole] == AMINO_ACIDS.index("P")).astype(np.int32),
                stretches.astype(np.int32),
            )
        )
    return np.where(states == " ", "C", states)


def accessible_areas(residues: Sequence[Iterable[tuple[str, Sequence[float]]]]) -> Floats:
    """Each residue's area in Å², from the name and place of each of its heavy atoms."""
    import mdtraj
    from mdtraj.core.element import Element

    # MDTraj gives radii to elements, so each kind of atom poses as an element of its own.
    radii = [*BACKBONE_RADII.values(), SIDE_CHAIN_RADIUS]
    elements = [Element.getByAtomicNumber(number + 1) for number in range(len(radii))]
    kinds = dict(zip(BACKBONE_RADII, elements, strict=False))
    topology = mdtraj.Topology()
    residue = topology.add_residue("UNK", topology.add_chain())
    # MDTraj ends the process if two atoms coincide.
    atoms = {
        tuple(round(x, 3) for x in place): (place, name, owner)
        for owner, members in enumerate(residues)
        for name, place in members
    }
    places, names, owners = zip(*atoms.values(), strict=True)
    for name in names:
        topology.add_atom(name, kinds.get(name, elements[-1]), residue)
    (areas,) = mdtraj.shrake_rupley(
        mdtraj.Trajectory(np.array([places]) / NANOMETRE, topology),
        n_sphere_points=SPHERE_POINTS,
        change_radii={e.symbol: r / NANOMETRE for e, r in zip(elements, radii, strict=True)},
    )
    return np.bincount(owners, areas, len(residues)) * NANOMETRE**2
