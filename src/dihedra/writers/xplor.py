"""Dihedral restraints for XPLOR-NIH and CNS: four atoms, weight, angle, half-width, exponent."""

from dihedra import restraints
from dihedra.prediction import Prediction
from dihedra.writers.base import NUMBERING, Context, Format, one_line, residue_numbers, streaming


def _render(prediction: Prediction, context: Context) -> str:
    lines = [f"! {one_line(prediction.id)}: {context.origin}\n"]
    for restraint, atoms in restraints.numbered(prediction.columns, residue_numbers(prediction)):
        a, b, c, d = (f"(resid {number:>4} and name {name:<2})" for number, name in atoms)
        # On two lines, as CNS reads no more than 132 columns.
        lines.append(
            f"assign {a} {b}\n       {c} {d} "
            f"1.0 {restraint.centre:z6.1f} {restraint.half_width:4.1f} 2\n"
        )
    return "".join(lines)


FORMAT = Format(
    "xplor",
    [".tbl"],
    streaming(_render),
    needs=restraints.GRIDS,
    takes=["disordered", *NUMBERING],
    one_protein=True,
)
