"""What the speed benchmarks share. Run them on an idle Linux machine."""

import os
import random
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from dihedra.encoder.spec import MAX_WINDOW
from dihedra.readers.sequences import Sequences

DIHEDRA = [sys.executable, "-m", "dihedra", "predict"]
ONE_PROTEIN = 400
REPEATS = 5

Row = tuple[str, str, float, str]  # input, tool, value, unit


def read(proteome: str | Path) -> list[str]:
    with warnings.catch_warnings(action="ignore"), Sequences([proteome]) as records:
        return [record.sequence for record in records]


def sample(proteome: str, residues: int) -> list[str]:
    """Random proteins that the bare encoder can take whole."""
    pool = [sequence for sequence in read(proteome) if len(sequence) <= MAX_WINDOW]
    random.Random(0).shuffle(pool)
    chosen: list[str] = []
    while sum(map(len, chosen)) < residues:
        chosen.append(pool.pop())
    return chosen


def write_fasta(path: Path, sequences: Sequence[str]) -> Path:
    path.write_text("".join(f">p{index}\n{text}\n" for index, text in enumerate(sequences)))
    return path


def timed(job: str, tool: str, command: Sequence[str | Path], repeats: int = 1) -> Iterator[Row]:
    """A command's median seconds, and its peak memory."""
    seconds, memory = [], []
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"failed: {command}")
        seconds.append(time.perf_counter() - start)
        memory.append(usage.ru_maxrss * 1024 / 1e6)
    yield job, tool, statistics.median(seconds), "s"
    yield job, tool, max(memory), "MB"


def report(rows: Iterable[Row]) -> None:
    print("input\ttool\tvalue\tunit")
    for job, tool, value, unit in rows:
        print(f"{job}\t{tool}\t{value:.2f}\t{unit}", flush=True)
