"""JSON Lines: an object a protein, with a list a column. A missing number is `null`."""

import json

import numpy as np

from dihedra.columns import COLUMNS
from dihedra.prediction import Prediction
from dihedra.version import __version__
from dihedra.writers import cells
from dihedra.writers.base import Context, Format, streaming

FORMAT_VERSION = 1
LIST_DECIMALS = 6


def _render(prediction: Prediction, context: Context) -> str:
    fields = {
        "id": prediction.id,
        "sequence": prediction.sequence,
        "format_version": FORMAT_VERSION,
        "version": __version__,
        "model": context.origin.model,
        "model_version": context.origin.version,
    }
    parts = [f'"{key}":{json.dumps(value)}' for key, value in fields.items()]
    for name, values in prediction.columns.items():
        column = COLUMNS[name]
        if column.kind == "list":
            values = values.astype(np.float64).round(LIST_DECIMALS)
        if column.kind in ("list", "letter"):
            content = json.dumps(values.tolist(), separators=(",", ":"))
        else:
            content = f"[{cells.joined(cells.of_column(column, values), ',').decode()}]"
        parts.append(f'"{name}":{content if column.kind == "letter" else _with_nulls(content)}')
    return "{" + ",".join(parts) + "}\n"


def _with_nulls(numbers: str) -> str:
    return numbers.replace("NaN", "null")


FORMAT = Format("jsonl", [".jsonl"], streaming(_render), holds=tuple(COLUMNS), default=None)
