"""CAID: `>id`, then a row a residue of position, residue, score and 0/1 call, between tabs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import BinaryIO

from dihedra.errors import DihedraError
from dihedra.prediction import Prediction
from dihedra.writers import cells
from dihedra.writers.base import Provenance, Write


@contextmanager
def writer(file: BinaryIO, names: Sequence[str], provenance: Provenance) -> Iterator[Write]:
    if not {"disorder", "disordered"} <= set(names):
        raise DihedraError("CAID's format needs the columns disorder and disordered")

    def write(prediction: Prediction) -> None:
        values = [cells.numbers(prediction.disorder, 3), cells.flags(prediction.disordered)]
        file.write(f">{prediction.id}\n".encode())
        file.write(cells.rows([*cells.keys(prediction.sequence), *values], "\t"))

    yield write
