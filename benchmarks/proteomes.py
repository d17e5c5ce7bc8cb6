"""Time the fast model on whole proteomes, beside metapredict if that is on PATH.

python benchmarks/proteomes.py PROTEOME.fasta...
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from timing import DIHEDRA, ONE_PROTEIN, REPEATS, Row, read, report, timed, write_fasta

from dihedra import Predictor

FAST = [*DIHEDRA, "--model", "fast"]


def rows(proteomes: list[str], folder: Path) -> Iterator[Row]:
    text = ["-o", folder / "out.csv"]
    disorder = {"dihedra, disorder to CSV": [*FAST, "--columns", "disorder", *text]}
    if metapredict := shutil.which("metapredict-predict-disorder"):
        disorder["metapredict, to CSV"] = [metapredict, *text]
    one = write_fasta(folder / "one.fasta", ["".join(read(proteomes[0]))[:ONE_PROTEIN]])
    for tool, command in {"dihedra, default columns to CSV": [*FAST, *text], **disorder}.items():
        yield from timed("one protein", tool, [*command, one], REPEATS)
    tools = {"dihedra, default columns to Parquet": [*FAST, "-o", folder / "out.parquet"]}
    jobs = {}
    for proteome in proteomes:
        sequences = read(proteome)
        job = f"{Path(proteome).name}, {sum(map(len, sequences))} residues"
        jobs[job] = write_fasta(
            folder / f"{len(jobs)}.fasta", sequences
        )  # metapredict reads no gzip
        for tool, command in (tools | disorder).items():
            yield from timed(job, tool, [*command, jobs[job]])
    job, path = next(iter(jobs.items()))
    for columns in "default", "disorder":
        start = time.perf_counter()
        sum(map(len, Predictor("fast", columns=columns).predict_file(path)))
        yield job, f"Predictor.predict_file, {columns}", time.perf_counter() - start, "s"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        report(rows(sys.argv[1:], Path(name)))
