"""CAID: `>id`, then a row a residue of position, residue, score and 0/1 call, between tabs.

A file holds one score: the first of the chosen columns. An entry to CAID is a folder for each
score, with a file a protein, and `timings.csv`.
"""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from dihedra.outputs import PROBABILITIES
from dihedra.prediction import Prediction
from dihedra.writers import cells, text
from dihedra.writers.base import Context, Format, InFolder, Write, one_line, streaming
from dihedra.writers.destinations import FileNames


def _record(prediction: Prediction, task: str) -> bytes:
    scores = prediction[task]
    if task == "disorder" and "disordered" in prediction:
        calls = prediction.disordered
    else:
        calls = scores >= prediction.origin.threshold(task)
    columns = [*cells.keys(prediction.sequence), cells.numbers(scores, 3), cells.flags(calls)]
    return f">{one_line(prediction.id)}\n".encode() + cells.rows(columns, "\t")


@contextmanager
def _entry(folder: Path, context: Context) -> Iterator[Write]:
    tasks = [name for name in context.columns if name in PROBABILITIES]
    stem_for = FileNames()
    previous = time.perf_counter()

    def write(prediction: Prediction) -> None:
        nonlocal previous
        stem = stem_for(prediction.id)
        for task in tasks:
            (folder / task / f"{stem}.caid").write_bytes(_record(prediction, task))
        if context.live:
            now = time.perf_counter()
            timings.write(text.line([prediction.id, round(1000 * (now - previous))], ","))
            previous = now

    for task in tasks:
        (folder / task).mkdir()
    with ExitStack() as stack:
        if context.live:
            timings = stack.enter_context(open(folder / "timings.csv", "w", encoding="utf-8"))
            started = time.strftime("%a %b %d %H:%M:%S %Z %Y")
            timings.write(f"# Running dihedra, started {started}\nsequence,milliseconds\n")
        yield write


FORMAT = Format(
    "caid",
    [".caid"],
    streaming(lambda prediction, context: _record(prediction, context.columns[0])),
    holds=PROBABILITIES,
    default=["disorder"],
    takes=["disordered"],
)
ENTRY = replace(
    FORMAT, name="caid-entry", suffixes=[], writer=InFolder(_entry), default=PROBABILITIES
)
