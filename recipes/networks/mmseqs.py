"""Find relatives with MMseqs2."""

import subprocess
import tempfile
from pathlib import Path


def fasta(sequences: list[str]) -> str:
    return "".join(f">{index}\n{text}\n" for index, text in enumerate(sequences))


def search(
    queries: list[str], targets: list[str], identity: float, sensitivity: float
) -> list[tuple[str, str]]:
    """Each query with each target that it aligns to, at an E-value of 0.001 or less."""
    command = ["mmseqs", "easy-search", "queries.fasta", "targets.fasta", "hits.tsv", "work"]
    command += ["-e", "0.001", "--min-seq-id", str(identity), "-s", str(sensitivity)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "queries.fasta").write_text(fasta(queries))
        (folder / "targets.fasta").write_text(fasta(targets))
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        hits = [line.split()[:2] for line in (folder / "hits.tsv").read_text().splitlines()]
    return [(queries[int(query)], targets[int(target)]) for query, target in hits]
