"""Ubiquitin (PDB entry 1UBI), and models made by spoiling it."""

from functools import cache

import gemmi
import numpy as np
from support import ROOT, UBIQUITIN

NATIVE = ROOT / "examples" / "1ubi.pdb"
ATOMS = ("N", "CA", "C", "O")


@cache
def native_backbone():
    residues = gemmi.read_structure(str(NATIVE))[0]["A"].get_polymer()
    return np.array([[residue[name][0].pos.tolist() for name in ATOMS] for residue in residues])


def twisted(turns):
    """Ubiquitin, with psi at each position of `turns` turned by so many degrees."""
    backbone = native_backbone().copy()
    atoms = backbone.reshape(-1, 3)
    for position, degrees in turns.items():
        _, ca, c, _ = backbone[position - 1].copy()
        axis, angle = (c - ca) / np.linalg.norm(c - ca), np.radians(degrees)
        arms = atoms[4 * position - 1 :] - c
        along = np.outer(arms @ axis, axis)
        turned = along + (arms - along) * np.cos(angle) + np.cross(axis, arms) * np.sin(angle)
        atoms[4 * position - 1 :] = c + turned
    return backbone


def atom_lines(backbone=None, sequence=UBIQUITIN, numbers=None, chain="A", keep=slice(None)):
    """PDB text for the residues that `keep` picks."""
    backbone = native_backbone() if backbone is None else backbone
    numbers = range(1, len(sequence) + 1) if numbers is None else numbers
    lines = []
    for index in np.arange(len(sequence))[keep]:
        name = gemmi.expand_one_letter(sequence[index], gemmi.ResidueKind.AA)
        for atom, (x, y, z) in zip(ATOMS, backbone[index], strict=True):
            lines.append(
                f"ATOM  {len(lines) + 1:5}  {atom:<3} {name} {chain:1}{numbers[index]:4}    "
                f"{x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00           {atom[0]}\n"
            )
    return "".join(lines)


def models():
    """From best to worst."""
    return {
        "crystal": native_backbone(),
        "loose_end": twisted({63: 120}),
        "opened": twisted({20: 60, 38: 150, 63: 120}),
        "unfolded": twisted(dict.fromkeys(range(3, 76, 4), 110)),
    }


def write_models(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, backbone in models().items():
        (folder / f"{name}.pdb").write_text(atom_lines(backbone) + "END\n")
    return folder


if __name__ == "__main__":
    write_models(ROOT / "examples" / "ubiquitin")
