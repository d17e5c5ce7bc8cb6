"""Time `dihedra rank`, beside VoroMQA if it is on PATH.

    python benchmarks/ranking.py MODEL.pdb

The first 150 residues of the all-atom model are copied, each time with its atoms shaken. Writes
TSV. Run it on an idle Linux machine: it takes a minute or two, and 1 GB of temporary files.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import gemmi
import numpy as np
from timing import Row, report

from dihedra import Predictor, rank
from dihedra.cores import usable_cores

RESIDUES, DISTINCT = 150, 100
FEW, MANY, HEAP = 100, 2100, 10_000


def write_models(source: str, folder: Path) -> list[Path]:
    structure = gemmi.read_structure(source)
    structure.remove_hydrogens()
    del structure[0][0][RESIDUES:]
    rng = np.random.default_rng(0)
    texts = []
    for _ in range(DISTINCT):
        shaken = structure.clone()
        for site in shaken[0].all():
            site.atom.pos += gemmi.Position(*rng.normal(0, 0.05, 3))
        texts.append(shaken.make_pdb_string())
    folder.mkdir()
    paths = [folder / f"{index}.pdb" for index in range(HEAP)]
    for index, path in enumerate(paths):
        path.write_text(texts[index % DISTINCT])
    return paths


def tree_megabytes(pid: int) -> float:
    """The resident memory of a process and all its descendants."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:  # it has just ended
        return 0
    return pages * 4096 / 1e6 + sum(tree_megabytes(int(child)) for child in " ".join(lists).split())


def watch(*command: str | Path) -> tuple[float, float]:
    """A command's seconds, and its peak memory in MB."""
    start, peak = time.perf_counter(), 0.0
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        peak = max(peak, tree_megabytes(process.pid))
        time.sleep(0.05)
    if process.returncode:
        raise SystemExit(f"failed: {command}")
    return time.perf_counter() - start, peak


def one_more_model(paths: list[Path]) -> float:
    """Milliseconds of processor time, on one core."""
    predictor = Predictor(threads=1)
    seconds = []
    for count in 1, FEW, MANY:  # the first loads the encoder
        start = time.process_time()
        rank(paths[:count], model=predictor)
        seconds.append(time.process_time() - start)
    return 1000 * (seconds[2] - seconds[1]) / (MANY - FEW)


def rows(source: str) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        paths = write_models(source, folder := Path(scratch) / "models")
        yield "one more model", "dihedra rank", one_more_model(paths), "ms"
        if voromqa := shutil.which("voronota-voromqa"):
            yield "one more model", "VoroMQA", 1000 * watch(voromqa, "-i", paths[0])[0], "ms"
        seconds, memory = watch(sys.executable, "-m", "dihedra", "rank", folder)
        job = f"{HEAP} models on {usable_cores()} cores"
        yield job, "dihedra rank", seconds, "s"
        yield job, "dihedra rank", memory, "MB"


if __name__ == "__main__":
    report(rows(*sys.argv[1:]))
