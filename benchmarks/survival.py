"""Kill jobs and workers, and compare the rows with an undisturbed run's. Time Ctrl-C.

python benchmarks/survival.py PROTEOME.fasta
"""

import random
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq
from clusters import cluster
from timing import DIHEDRA, Row, report, sample, write_fasta

KILLS, RESIDUES, SHARD = 20, 400_000, 4000
FAST = [*DIHEDRA, "--model", "fast", "--threads", "1"]


def start(*command: object) -> subprocess.Popen[bytes]:
    return subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL)


def count(results: Path) -> int:
    return len(list(results.glob("part-*.parquet")))


def wait_for(shards: int, results: Path, job: subprocess.Popen[bytes]) -> float:
    """The seconds that it took."""
    begun = time.perf_counter()
    while count(results) < shards:
        if job.poll() is not None:
            raise SystemExit(f"ended too soon: {job.args}")
        time.sleep(0.005)
    return time.perf_counter() - begun


def compare(job: str, process: subprocess.Popen[bytes], results: Path, calm: Path) -> Row:
    if process.wait() or not pq.read_table(results).equals(table := pq.read_table(calm)):
        raise SystemExit(f"{job}: the rows differ")
    return job, "rows, all equal to an undisturbed run's", len(table), "rows"


def rows(proteome: str, folder: Path) -> Iterator[Row]:
    proteins = write_fasta(folder / "in.fasta", sample(proteome, RESIDUES))
    calm, results = folder / "calm.parquet", folder / "killed"
    subprocess.run([*FAST, proteins, "-o", calm], check=True)
    command = [*FAST, proteins, "--shard-size", SHARD, "-o"]
    chance, start_up = random.Random(0), 0.0
    for kill in range(KILLS):
        job = start(*command, f"{results}/")
        if kill % 4 == 3:  # while it reads the input, or tidies the folder
            time.sleep(chance.uniform(0, start_up))
        else:
            start_up = wait_for(count(results) + 1, results, job)
            a_shard = wait_for(count(results) + 1, results, job)
            time.sleep(chance.uniform(0, 2 * a_shard))
        job.kill()
        if job.wait() != -signal.SIGKILL:
            raise SystemExit("the job ended before it was killed")
    yield f"kill -9, {KILLS} times", "shards kept", count(results), "shards"
    yield compare(f"kill -9, {KILLS} times", start(*command, f"{results}/"), results, calm)

    results = folder / "dask"
    with cluster(2, folder) as (address, workers):
        job = start(*command, f"{results}/", "--scheduler", address)
        wait_for(RESIDUES // SHARD // 3, results, job)
        workers[0].kill()
        yield "one of two Dask workers killed", "shards by then", count(results), "shards"
        yield compare("one of two Dask workers killed", job, results, calm)
        yield interrupt("Dask", [*command, f"{folder}/stopped/", "--scheduler", address])
    # The first shard is soon done, and the signal comes early in a whole window.
    write_fasta(folder / "long.fasta", ["MKV", *(n * "M" + "KVLAE" * 180 for n in range(100))])
    for model in ("fast", "standard", "accurate"):
        options = ["--model", model, "--threads", 1, "--shard-size", 1, "-o", f"{folder}/{model}/"]
        yield interrupt(model, [*DIHEDRA, folder / "long.fasta", *options])


def interrupt(name: str, command: list[object]) -> Row:
    job = start(*command)
    wait_for(1, Path(str(command[command.index("-o") + 1])), job)
    job.send_signal(signal.SIGINT)
    sent = time.perf_counter()
    if job.wait() != 130:
        raise SystemExit(f"{name} was not interrupted")
    return "Ctrl-C", name, time.perf_counter() - sent, "s"


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
    with tempfile.TemporaryDirectory() as name:
        report(rows(sys.argv[1], Path(name)))
