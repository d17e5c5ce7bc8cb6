"""TSV and CSV: a header, then a row a residue. A missing number is `NaN`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import BinaryIO

from dihedra.columns import COLUMNS, KEYS
from dihedra.prediction import Prediction
from dihedra.writers import cells
from dihedra.writers.base import Provenance, Write

FORMULA_STARTS = ("=", "+", "-", "@")


@contextmanager
def writer(
    separator: str, file: BinaryIO, names: Sequence[str], provenance: Provenance
) -> Iterator[Write]:
    def write(prediction: Prediction) -> None:
        values = (cells.of_column(COLUMNS[name], prediction[name]) for name in names)
        prefix = as_text(prediction.id, separator) + separator
        file.write(cells.rows([*cells.keys(prediction.sequence), *values], separator, prefix))
        file.flush()

    file.write((separator.join([*KEYS, *names]) + "\n").encode())
    yield write


def as_text(name: str, separator: str) -> str:
    # Quotes alone do not stop a spreadsheet from running a formula.
    if name.startswith(FORMULA_STARTS):
        name = "'" + name
    if separator in name or '"' in name:
        name = '"' + name.replace('"', '""') + '"'
    return name
