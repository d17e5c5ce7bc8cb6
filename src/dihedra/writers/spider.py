"""SPIDER2's `.spd3` (structure, area and angles), `.hsa2` and `.hsb2` (half-sphere exposures).

Their readers expect a number in every cell. So the angles come from the grids, which hold an
estimate at the chain's ends too, and an unknown residue has the area of an average one.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dihedra.errors import DihedraError
from dihedra.grid import ANGLES
from dihedra.prediction import Prediction
from dihedra.residues import MAX_ASA, encode
from dihedra.writers.base import Context, Format, streaming

_STATES = ("p_coil", "p_strand", "p_helix")


def _table(header: str, row: str, sequence: str, columns: Sequence[NDArray[Any]]) -> str:
    rows = enumerate(zip(sequence, *(values.tolist() for values in columns), strict=True), 1)
    lines = [header, *(f"%d\t%s\t{row}" % (position, *values) for position, values in rows)]
    return "\n".join(lines) + "\n"


def _structure(prediction: Prediction, context: Context) -> str:
    most = np.nan_to_num(MAX_ASA, nan=float(np.nanmean(MAX_ASA)))[encode(prediction.sequence)]
    angles = [angle.point_estimate(prediction[f"{angle.name}_grid"]) for angle in ANGLES]
    return _table(
        "#\tAA\tSS\tASA\tPhi\tPsi\tTheta(i-1=>i+1)\tTau(i-2=>i+1)\tP(C)\tP(E)\tP(H)",
        "%s\t%5.1f" + "\t%6.1f" * 4 + "\t%.3f" * 3,
        prediction.sequence,
        [prediction.ss3, prediction.rsa * most, *angles, *(prediction[name] for name in _STATES)],
    )


def _exposure(names: Sequence[str], prediction: Prediction, context: Context) -> str:
    counts = [prediction[name] for name in names]
    if np.isnan(counts).any():
        raise DihedraError(f"SPIDER2's formats need every exposure, but {prediction.id} lacks some")
    # SPIDER2 heads its count of the upper half-sphere `HSEd`, and its readers go by position.
    return _table("#index\tAA\tCN\tHSEd\tHSEu", "%.1f\t%.1f\t%.1f", prediction.sequence, counts)


def _exposure_format(name: str, atom: str) -> Format:
    names = (f"contacts_{atom}", f"hse_{atom}_up", f"hse_{atom}_down")
    writer = streaming(partial(_exposure, names))
    return Format(name, [f".{name}"], writer, needs=names, one_protein=True)


FORMATS = (
    Format(
        "spd3",
        [".spd3"],
        streaming(_structure),
        needs=("ss3", *_STATES, "rsa", *(f"{angle.name}_grid" for angle in ANGLES)),
        one_protein=True,
    ),
    _exposure_format("hsa2", "alpha"),
    _exposure_format("hsb2", "beta"),
)
