"""The report on predictions: a summary of every protein, and the tracks of as many as fit."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from dihedra import summary, tracks
from dihedra.columns import COLUMNS
from dihedra.grid import ANGLES, PHI, PSI, mixture_factors
from dihedra.prediction import Origin, Prediction
from dihedra.regions import Region
from dihedra.report.page import PALETTE, as_json, page, write_json, write_packed

MOST_RESIDUES = 150_000
# A probability is stored as a byte: its square root in this many steps.
STEPS = 64
READOUT = (
    *("chain", "number", "ss3", "ss8", "p_helix", "p_strand", "p_coil"),
    *("disorder", "binding", "rsa", "psee", "phi", "psi", "theta", "tau"),
    *("phi_confidence", "psi_confidence"),
)
SHOWN = tuple(dict.fromkeys([*tracks.DRAWN, *READOUT, *summary.COLUMNS, "ramachandran"]))

Add = Callable[[Prediction, Sequence[Region]], None]


@contextmanager
def report(file: BinaryIO, columns: Sequence[str], origin: Origin) -> Iterator[Add]:
    rows: list[list[Any]] = []
    room = MOST_RESIDUES

    def add(prediction: Prediction, regions: Sequence[Region]) -> None:
        nonlocal room
        index = len(rows)
        rows.append([prediction.id, *(round(v, 3) for v in summary.summarise(prediction).values())])
        if len(prediction) <= room:
            room -= len(prediction)
            grids = _grids(prediction)
            write_packed(file, f"protein{index}", as_json(_details(prediction, regions, grids)))
            write_packed(file, f"grids{index}", b"".join(map(_quantised, grids.values())))

    with page(file, "proteins", ["grids", "panels", "proteins"]):
        yield add
        fields = [{"title": field.title, "kind": field.kind} for field in summary.fields(columns)]
        about = {"origin": str(origin), "mostResidues": MOST_RESIDUES, "steps": STEPS}
        write_json(file, "contents", {**about, "palette": PALETTE, "fields": fields, "rows": rows})


def _details(
    prediction: Prediction, regions: Sequence[Region], grids: dict[str, NDArray[Any]]
) -> dict[str, Any]:
    def listed(values: NDArray[Any], decimals: int) -> Any:
        return (
            values.astype(float).round(decimals) if values.dtype.kind == "f" else values
        ).tolist()

    def drawn(line: tracks.Line) -> dict[str, Any]:
        # A line that is a column as it stands is stored once.
        values = None if line.label in READOUT else listed(line.values, 3)
        return line._asdict() | {"values": values}

    return {
        "sequence": prediction.sequence,
        "columns": {
            name: listed(prediction[name], COLUMNS[name].decimals)
            for name in READOUT
            if name in prediction
        },
        "tracks": [
            track._asdict() | {"lines": list(map(drawn, track.lines))}
            for track in tracks.line_tracks(prediction)
        ],
        "regions": list(map(asdict, regions)),
        "grids": {name: values[0].size for name, values in grids.items()},
    }


def _grids(prediction: Prediction) -> dict[str, NDArray[Any]]:
    """The browser works out phi and psi from the joint grid's factors, where it has them."""
    grids = {
        angle.name: prediction[f"{angle.name}_grid"]
        for angle in ANGLES
        if f"{angle.name}_grid" in prediction
    }
    if "ramachandran" in prediction:
        phi, psi = mixture_factors(prediction["ramachandran"])
        # With both factors weighted, a component that does not matter is all zeros.
        grids["joint"] = np.stack([phi, psi * phi.sum(axis=2, keepdims=True)], axis=1)
        grids.pop(PHI.name, None)
        grids.pop(PSI.name, None)
    return grids


def _quantised(probabilities: NDArray[Any]) -> bytes:
    """Differences from the byte before, which compress better."""
    codes = np.rint(np.sqrt(probabilities) * STEPS).astype(np.uint8).ravel()
    return bytes(np.diff(codes, prepend=np.uint8(0)))
