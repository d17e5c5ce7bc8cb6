"""How `fast` scales: to ten proteomes, to a million peptides, and from one Dask worker to two.

python benchmarks/scale.py {tenfold,peptides,workers} PROTEOME.fasta [--columns NAMES]
"""

import argparse
import os
import random
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from timing import DIHEDRA, Row, read, report, sample, timed

ORDINARY_RESIDUES = 3_000_000


class Runs:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder = options, folder
        self.rates: list[float] = []
        self.peaks: list[float] = []

    def run(self, job: str, sequences: Iterable[str], *more: str) -> Iterator[Row]:
        proteins, results, residues = self.folder / "in.fasta", self.folder / "results", 0
        with proteins.open("w") as file:
            for index, sequence in enumerate(sequences):
                file.write(f">p{index}\n{sequence}\n")
                residues += len(sequence)
        job, tool = f"{job}, {residues} residues", f"fast, {self.options.columns}"
        command = [*DIHEDRA, proteins, "--model", "fast", "--columns", self.options.columns]
        seconds, memory = timed(job, tool, [*command, "-o", f"{results}/", *more])
        self.rates.append(residues / seconds[2])
        self.peaks.append(memory[2])
        stored = sum(path.stat().st_size for path in results.iterdir())
        shutil.rmtree(results)
        yield from (seconds, memory, (job, tool, self.rates[-1], "residues/s"))
        yield job, tool, stored / residues, "bytes a residue"

    def tenfold(self) -> Iterator[Row]:
        proteome = read(self.options.proteome)
        yield from self.run("one proteome", proteome)
        # Each copy is rotated, so that none is skipped as a repeat of another.
        copies = (text[turn:] + text[:turn] for turn in range(10) for text in proteome)
        yield from self.run("ten proteomes", copies)
        yield "ten over one", "time", 10 * self.rates[0] / self.rates[1], "times"
        yield "ten over one", "peak memory", self.peaks[1] / self.peaks[0], "times"

    def peptides(self) -> Iterator[Row]:
        proteome, chance = read(self.options.proteome), random.Random(0)
        yield from self.run("distinct proteins", self._ordinary())
        text, peptides = "".join(proteome), dict[str, None]()
        while len(peptides) < self.options.peptides:
            start = chance.randrange(len(text) - 30)
            peptides[text[start : start + chance.randint(10, 30)]] = None
        yield from self.run(f"{len(peptides)} distinct peptides", peptides)
        yield "peptides over proteins", "residues/s", self.rates[1] / self.rates[0], "times"

    def workers(self) -> Iterator[Row]:
        from clusters import cluster

        proteins, size = self._ordinary(), str(self.options.residues // 40)
        for count in (1, 2):
            with cluster(count, self.folder) as (address, processes):
                # Unpinned, a lone worker would write its results on the other core.
                for process, core in zip(processes, os.sched_getaffinity(0), strict=False):
                    for thread in os.listdir(f"/proc/{process.pid}/task"):
                        os.sched_setaffinity(int(thread), {core})
                options = ["--scheduler", address, "--shard-size", size]
                yield from self.run(f"{count} one-core workers", proteins, *options)
        yield "two workers over one", "residues/s", self.rates[1] / self.rates[0], "times"

    def _ordinary(self) -> list[str]:
        return list(dict.fromkeys(sample(self.options.proteome, self.options.residues)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("test", choices=("tenfold", "peptides", "workers"))
    parser.add_argument("proteome")
    parser.add_argument("--columns", default="default")
    parser.add_argument("--peptides", type=int, default=1_000_000)
    parser.add_argument("--residues", type=int, default=ORDINARY_RESIDUES, help="of proteins")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        report(getattr(Runs(arguments, Path(name)), arguments.test)())
