"""Time models on a GPU, and compare their results there with the processor's.

python benchmarks/gpu.py PROTEOME.fasta MODEL...
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from timing import DIHEDRA, Row, read, report, sample, timed

from dihedra import Predictor
from dihedra.grid import PSI

COMPARED_RESIDUES = 5000
COLUMNS = ("ss3", "p_strand", "rsa", "disorder", "psi")


def rows(proteome: str, model: str) -> Iterator[Row]:
    name, sequences = Path(model).name, read(proteome)
    job = f"{sum(map(len, sequences))} residues"
    with tempfile.TemporaryDirectory() as folder:
        options = ["--model", model, "--device", "cuda", "-o", Path(folder, "out.parquet")]
        yield next(timed(job, f"{name}, dihedra predict", [*DIHEDRA, proteome, *options]))
    batch = sample(proteome, COMPARED_RESIDUES)
    on_gpu, on_cpu = (Predictor(model, columns="default", device=d) for d in ("cuda", "cpu"))
    results = [list(predictor.predict_many(batch)) for predictor in (on_gpu, on_cpu)]
    start = time.perf_counter()
    sum(map(len, on_gpu.predict_many(sequences)))
    yield job, f"{name}, Predictor.predict_many, loaded", time.perf_counter() - start, "s"
    for column in COLUMNS:
        ours, theirs = (np.concatenate([p[column] for p in result]) for result in results)
        if column == "ss3":
            yield "GPU against CPU", f"{name}, ss3", 100 * np.mean(ours == theirs), "% equal"
        elif column == "psi":
            yield "GPU against CPU", f"{name}, psi", np.nanmean(PSI.error(ours, theirs)), "degrees"
        else:
            yield "GPU against CPU", f"{name}, {column}", 100 * np.abs(ours - theirs).mean(), "%"


if __name__ == "__main__":
    report(row for model in sys.argv[2:] for row in rows(sys.argv[1], model))
