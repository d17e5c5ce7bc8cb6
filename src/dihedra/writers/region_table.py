"""A table with a row a region."""

from functools import partial

from dihedra.prediction import Prediction
from dihedra.regions import FIGURES
from dihedra.writers.base import REGION_COLUMNS, Context, Format, streaming
from dihedra.writers.text import line

FIELDS = ("start", "end", "length", "kind", "name", *FIGURES)


def _header(separator: str, context: Context) -> str:
    context.require_regions()
    return line(["id", *FIELDS], separator)


def _render(separator: str, prediction: Prediction, context: Context) -> str:
    return "".join(
        line([prediction.id, *(getattr(region, name) for name in FIELDS)], separator)
        for region in context.regions(prediction)
    )


TSV, CSV = (
    Format(
        "regions",
        [],
        streaming(partial(_render, separator), partial(_header, separator)),
        takes=REGION_COLUMNS,
        shows_regions=True,
    )
    for separator in "\t,"
)
