"""Compare `dihedra measure` with mkdssp, which sees each protein chain alone.

python benchmarks/dssp.py STRUCTURE_OR_FOLDER...
"""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import gemmi
import numpy as np

from dihedra.measuring.chains import measure_chain
from dihedra.readers.models import Model, map_models
from dihedra.readers.structures import ProteinChain


def mkdssp(protein: ProteinChain) -> dict[int, tuple[str, float]]:
    """The state and area of each residue that mkdssp keeps, by its index."""
    lines = ["HEADER", "CRYST1    1.000    1.000    1.000  90.00  90.00  90.00 P 1           1"]
    pairs = zip(protein.residues, protein.trace.sequence, strict=True)
    for number, (residue, letter) in enumerate(pairs, 1):
        name = gemmi.expand_one_letter(letter, gemmi.ResidueKind.AA)
        for atom in residue.first_conformer():
            element = atom.name.lstrip("0123456789")[0]
            if element != "H":
                x, y, z = atom.pos.tolist()
                lines.append(
                    f"ATOM  {len(lines):5}  {atom.name:<3} {name} A{number:4}    "
                    f"{x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00           {element}"
                )
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "chain.pdb").write_text("\n".join([*lines, "END", ""]))
        command = ["mkdssp", "--output-format", "dssp", path]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rows = output.partition("  #  RESIDUE")[2].splitlines()[1:]
    return {
        int(row[5:10]) - 1: ("C" if row[16] in " P" else row[16], float(row[34:38]))
        for row in rows
        if row[13] != "!"
    }


def compare(model: Model) -> list[tuple[bool, float, float]]:
    """For each residue: whether the states agree, and the two areas."""
    rows = []
    for protein in model.chains:
        measured = measure_chain("", protein)
        if measured.has_areas:
            _, places = protein.whole_sequence()
            for index, (state, area) in mkdssp(protein).items():
                at = places[index]
                rows.append((measured.chain.dssp[at] == state, measured.chain.asa[at], area))
    return rows


def agreement(paths: list[str]) -> dict[str, float]:
    results = (result for _, result in map_models(compare, paths, workers=1, first_only=True))
    same, ours, theirs = np.vstack([r for r in results if r and isinstance(r, list)]).T
    return {
        "residues": len(same),
        "same_ss8": same.mean(),
        "area_pearson": np.corrcoef(ours, theirs)[0, 1],
        "area_mae": np.abs(ours - theirs).mean(),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for figure, value in agreement(sys.argv[1:]).items():
        print(f"{figure}\t{value:.6g}")
