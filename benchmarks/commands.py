"""Time every command, and its Python equivalent, on a small and a large input.

    python benchmarks/commands.py PROTEOME.fasta STRUCTURE.pdb

Each runs in a fresh process. CPU seconds leave out those of worker processes that outlive it.
"""

import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from timing import Row, report, sample, write_fasta

# Residues for `fast`, residues for `standard`, and structure files.
SIZES = {"small": (1, 1, 1), "large": (400_000, 4000, 200)}
FAST = "d.Predictor('fast', columns='default').predict_file('many.fasta')"
JOBS = {
    "predict few.fasta -o a.tsv": (
        "d.save(d.Predictor(columns='default').predict_file('few.fasta'), 'a.tsv')"
    ),
    "predict many.fasta --model fast -o a.parquet": f"d.save({FAST}, 'a.parquet')",
    "predict many.fasta --model fast -o shards/": "d.predict_to_folder('many.fasta', 'b', 'fast')",
    "export shards -o a.tsv": "d.save(d.load('shards'), 'a.tsv')",
    "export shards -o a.gff3": "d.save(d.load('shards'), 'a.gff3')",
    "export shards --id p0 -o a.tsv": "d.save(d.load('shards', 'p0'), 'a.tsv')",
    "rank structures": "d.rank('structures')",
    "measure structures -o a.tsv": "d.save(d.measure('structures'), 'a.tsv')",
    "dataset structures -o chains.parquet": None,
    "evaluate --model fast --labels disorder=labels.fasta": None,
    "train --model fast --labels disorder=few.caid --epochs 1 --finishing-epochs 0 -o model": None,
    "models": None,
}


def write_inputs(folder: Path, size: str, proteome: str, structure: Path) -> None:
    many, few, copies = SIZES[size]
    (folder / "structures").mkdir(parents=True)
    proteins = sample(proteome, max(many, 100_000))
    write_fasta(folder / "many.fasta", proteins if many > 1 else proteins[:1])
    write_fasta(folder / "few.fasta", sample(proteome, few))
    write_labels(folder / "labels.fasta", proteins[: 10 + copies])
    write_labels(folder / "few.caid", [text[:60] for text in proteins[: 10 + copies // 10]])
    for index in range(copies):
        shutil.copy(structure, folder / "structures" / f"{index}{structure.suffix}")


def write_labels(path: Path, sequences: list[str]) -> None:
    marks = ("".join("01"[letter in "PESKQG"] for letter in text) for text in sequences)
    write_fasta(path, [f"{text}\n{own}" for text, own in zip(sequences, marks, strict=True)])


def timed(job: str, tool: str, arguments: list[str], folder: Path) -> Iterator[Row]:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    begun, before = time.perf_counter(), spent()
    result = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True)
    if result.returncode:
        raise SystemExit(f"{job}: {result.stderr.decode()}")
    yield job, tool, time.perf_counter() - begun, "s"
    yield job, tool, spent() - before, "CPU s"


def rows(proteome: str, structure: Path, root: Path) -> Iterator[Row]:
    for size in SIZES:
        write_inputs(folder := root / size, size, proteome, structure)
        for command, code in JOBS.items():
            job = f"{size}: {command}"
            yield from timed(job, "command", ["-m", "dihedra", *shlex.split(command)], folder)
            if code:
                yield from timed(job, "Python", ["-c", f"import dihedra as d; {code}"], folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        report(rows(sys.argv[1], Path(sys.argv[2]), Path(name)))
