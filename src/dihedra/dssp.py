"""Secondary structure and accessible area as DSSP defines them, worked out by MDTraj."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dihedra.geometry import Floats, breaks

UNRESOLVED = "-"
NANOMETRE = 10.0
BACKBONE_ATOMS = ("N", "CA", "C", "O")
# Kabsch and Sander 1983, in Å. Their radii take in the hydrogens.
BACKBONE_RADII = {"N": 1.65, "CA": 1.87, "C": 1.76, "O": 1.4}
SIDE_CHAIN_RADIUS = 1.8
SPHERE_POINTS = 400


def secondary_structure(sequence: str, backbone: Floats) -> NDArray[np.str_]:
    """One of HGIEBTSC a residue, or `UNRESOLVED` where a backbone atom is missing."""
    import mdtraj

    states = np.full(len(sequence), UNRESOLVED)
    whole = np.isfinite(backbone).all(axis=(1, 2))
    if whole.any():
        prolines = np.array([*sequence])[whole] == "P"
        topology = _backbone_topology(prolines.tobytes(), (*breaks(backbone[whole]).tolist(),))
        frame = mdtraj.Trajectory(backbone[whole].reshape(1, -1, 3) / NANOMETRE, topology)
        states[whole] = mdtraj.compute_dssp(frame, simplified=False)[0]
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
        tuple(np.round(place, 1)): (place, name, owner)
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


@lru_cache(maxsize=8)
def _backbone_topology(prolines: bytes, starts: tuple[int, ...]) -> Any:
    """Models of one protein mostly share one. Each unbroken stretch is a chain to MDTraj."""
    import mdtraj

    topology = mdtraj.Topology()
    for index, proline in enumerate(prolines):
        if index == 0 or index in starts:
            chain = topology.add_chain()
        residue = topology.add_residue("PRO" if proline else "ALA", chain)
        for name in BACKBONE_ATOMS:
            topology.add_atom(name, None, residue)
    return topology
