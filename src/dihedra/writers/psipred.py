"""PSIPRED's `.ss2`: position, residue, state, and the probabilities of coil, helix and strand."""

from dihedra.prediction import Prediction
from dihedra.writers.base import Context, Format, streaming

_COLUMNS = ("ss3", "p_coil", "p_helix", "p_strand")


def _render(prediction: Prediction, context: Context) -> str:
    rows = zip(prediction.sequence, *(prediction[name].tolist() for name in _COLUMNS), strict=True)
    return f"# PSIPRED VFORMAT ({context.origin})\n\n" + "".join(
        f"{position:4d} {residue} {state}  {coil:6.3f} {helix:6.3f} {strand:6.3f}\n"
        for position, (residue, state, coil, helix, strand) in enumerate(rows, 1)
    )


FORMAT = Format("ss2", [".ss2"], streaming(_render), needs=_COLUMNS, one_protein=True)
