"""TSV and CSV: a header, then a row a residue. A missing number is `NaN`."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO

import numpy as np

from dihedra.columns import COLUMNS, KEYS
from dihedra.prediction import Prediction
from dihedra.writers import cells
from dihedra.writers.base import SCALARS, Context, Format, Write

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# Proteins that arrive quickly are written together; one that was slow to come is written at once.
ROWS_AT_ONCE, PATIENCE = 4096, 0.05


def as_text(name: str, separator: str) -> str:
    # Quotes alone do not stop a spreadsheet from running a formula.
    if name.startswith(FORMULA_STARTS):
        name = "'" + name
    if any(special in name for special in (separator, '"', "\n", "\r")):
        name = '"' + name.replace('"', '""') + '"'
    return name


def line(values: Iterable[str | int | float], separator: str) -> str:
    """A row of a small table."""

    def cell(value: str | int | float) -> str:
        if isinstance(value, float):
            return f"{value:z.3f}".replace("nan", "NaN")
        return as_text(value, separator) if isinstance(value, str) else str(value)

    return separator.join(map(cell, values)) + "\n"


@contextmanager
def _writer(separator: str, file: BinaryIO, context: Context) -> Iterator[Write]:
    waiting: list[Prediction] = []
    rows, due = 0, 0.0

    def flush() -> None:
        nonlocal rows, due
        if waiting:
            file.write(_render(waiting, context.columns, separator))
            file.flush()
        waiting.clear()
        rows, due = 0, time.monotonic() + PATIENCE

    def write(prediction: Prediction) -> None:
        nonlocal rows
        waiting.append(prediction)
        rows += len(prediction)
        if rows >= ROWS_AT_ONCE or time.monotonic() >= due:
            flush()

    file.write(line([*KEYS, *context.columns], separator).encode())
    yield write
    flush()


def _render(predictions: Sequence[Prediction], names: Sequence[str], separator: str) -> bytes:
    ids = np.array([as_text(prediction.id, separator).encode() for prediction in predictions])
    sequences = [prediction.sequence for prediction in predictions]
    columns = [ids.repeat([len(sequence) for sequence in sequences]), *cells.keys(*sequences)]
    for name in names:
        values = np.concatenate([prediction.columns[name] for prediction in predictions])
        if name == "chain":
            values = np.array([as_text(chain, separator) for chain in values.tolist()])
        columns.append(cells.of_column(COLUMNS[name], values))
    return cells.rows(columns, separator)


def _format(name: str, suffixes: list[str], separator: str) -> Format:
    return Format(name, suffixes, partial(_writer, separator), holds=SCALARS, default=None)


TSV = _format("tsv", [".tsv", ".txt"], "\t")
CSV = _format("csv", [".csv"], ",")
