"""ChimeraX's `.defattr`: an attribute of residues for each column.

Names start with `dihedra_`, since setting ChimeraX's own `phi` or `psi` would bend the structure.
Residues go by the structure's own chain and numbers if there was one, and else by position in A.
"""

from dihedra.columns import COLUMNS
from dihedra.prediction import Prediction
from dihedra.writers import cells
from dihedra.writers.base import (
    NUMBERING,
    SCALARS,
    Context,
    Format,
    one_line,
    residue_numbers,
    streaming,
)


def _render(prediction: Prediction, context: Context) -> str:
    chain = one_line(prediction.chain[0]) if "chain" in prediction else "A"
    prefix = f"/{chain}:" if chain else ":"
    numbers = residue_numbers(prediction)
    lines = [f"# {one_line(prediction.id)}: {context.origin}"]
    for name in (name for name in context.columns if name not in NUMBERING):
        values = cells.of_column(COLUMNS[name], prediction[name]).astype(str).tolist()
        lines += [f"attribute: dihedra_{name}", "recipient: residues"]
        lines += [
            f"\t{prefix}{number}\t{value}"
            for number, value in zip(numbers, values, strict=True)
            if number and value not in ("NaN", "-")
        ]
    return "\n".join(lines) + "\n"


FORMAT = Format(
    "defattr",
    [".defattr"],
    streaming(_render),
    takes=NUMBERING,
    holds=[name for name in SCALARS if name not in NUMBERING],
    default=["disorder", "binding", "rsa", "psee"],
    one_protein=True,
)
