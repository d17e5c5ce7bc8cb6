"""Dihedral constraints for Rosetta: four atoms, then the angle and its deviation in radians."""

import re
from itertools import count
from math import radians

from dihedra import restraints
from dihedra.prediction import Prediction
from dihedra.writers.base import NUMBERING, Context, Format, one_line, residue_numbers, streaming


def _residues(prediction: Prediction) -> list[str]:
    """Rosetta takes a PDB number and chain (`52A`), or else a count along the residues it has."""
    numbers = residue_numbers(prediction)
    chain = prediction.chain[0] if "chain" in prediction else ""
    if re.fullmatch("[A-Za-z]", chain) and "".join(numbers).isdigit():
        return [number and number + chain for number in numbers]
    counter = count(1)
    return [number and str(next(counter)) for number in numbers]


def _render(prediction: Prediction, context: Context) -> str:
    lines = [f"# {one_line(prediction.id)}: {context.origin}\n"]
    for restraint, atoms in restraints.numbered(prediction.columns, _residues(prediction)):
        names = " ".join(f"{name} {number}" for number, name in atoms)
        centre, deviation = radians(restraint.centre), radians(restraint.deviation)
        lines.append(f"Dihedral {names} CIRCULARHARMONIC {centre:z.4f} {deviation:.4f}\n")
    return "".join(lines)


FORMAT = Format(
    "rosetta",
    [".cst"],
    streaming(_render),
    needs=restraints.GRIDS,
    takes=["disordered", *NUMBERING],
    one_protein=True,
)
