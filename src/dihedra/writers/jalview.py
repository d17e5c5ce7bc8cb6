"""Jalview's annotation file: for each protein, a row under the alignment for each column."""

from dihedra.columns import COLUMNS
from dihedra.prediction import Prediction
from dihedra.writers import cells
from dihedra.writers.base import NUMBERING, SCALARS, Context, Format, one_line, streaming

# Jalview draws H and E as icons, and takes other letters for the base pairs of RNA.
_ICONS = {"H": "H", "E": "E"}


def _render(prediction: Prediction, context: Context) -> str:
    lines = [f"SEQUENCE_REF\t{one_line(prediction.id)}"]
    for name, values in prediction.columns.items():
        column = COLUMNS[name]
        if name == "ss3":
            content = "|".join(_ICONS.get(state, "") for state in values.tolist())
        else:
            content = cells.joined(cells.of_column(column, values), "|").decode().replace("NaN", "")
        graph = {"letter": "NO_GRAPH", "flag": "BAR_GRAPH"}.get(column.kind, "LINE_GRAPH")
        # A last bar ends the last value; without it, a row of one empty value would be no row.
        lines.append(f"{graph}\t{name}\t{column.description}\t{content}|")
        if name in prediction.origin.thresholds:
            lines.append(
                f"GRAPHLINE\t{name}\t{prediction.origin.thresholds[name]}\tthreshold\tgray"
            )
    return "\n".join(lines) + "\n"


FORMAT = Format(
    "jalview",
    [".jva", ".annotations"],
    streaming(_render, lambda context: f"JALVIEW_ANNOTATION\n# {context.origin}\n"),
    holds=[name for name in SCALARS if name not in (*NUMBERING, "ss8")],
    default=["ss3", "disorder", "binding", "rsa", "psee"],
)
