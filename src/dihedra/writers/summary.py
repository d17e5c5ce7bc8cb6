"""A table with a row a protein."""

from functools import partial

from dihedra import summary
from dihedra.prediction import Prediction
from dihedra.writers.base import Context, Format, streaming
from dihedra.writers.text import line


def _header(separator: str, context: Context) -> str:
    names = [field.name for field in summary.fields(context.columns)]
    return line(["id", "length", *names], separator)


def _render(separator: str, prediction: Prediction, context: Context) -> str:
    return line([prediction.id, *summary.summarise(prediction).values()], separator)


TSV, CSV = (
    Format(
        "summary",
        [],
        streaming(partial(_render, separator), partial(_header, separator)),
        holds=summary.COLUMNS,
        default=summary.COLUMNS,
    )
    for separator in "\t,"
)
