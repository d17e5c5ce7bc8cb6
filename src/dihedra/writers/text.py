"""TSV and CSV: a header, then a row a residue. A missing number is `NaN`."""

from collections.abc import Iterable
from functools import partial

import numpy as np

from dihedra.columns import COLUMNS, KEYS
from dihedra.prediction import Prediction
from dihedra.writers import cells
from dihedra.writers.base import SCALARS, Context, Format, streaming

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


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


def _header(separator: str, context: Context) -> str:
    return line([*KEYS, *context.columns], separator)


def _render(separator: str, prediction: Prediction, context: Context) -> bytes:
    columns = cells.keys(prediction.sequence)
    for name, values in prediction.columns.items():
        if name == "chain":
            values = np.array([as_text(chain, separator) for chain in values.tolist()])
        columns.append(cells.of_column(COLUMNS[name], values))
    return cells.rows(columns, separator, as_text(prediction.id, separator) + separator)


def _format(name: str, suffixes: list[str], separator: str) -> Format:
    writer = streaming(partial(_render, separator), partial(_header, separator))
    return Format(name, suffixes, writer, holds=SCALARS, default=None)


TSV = _format("tsv", [".tsv", ".txt"], "\t")
CSV = _format("csv", [".csv"], ",")
