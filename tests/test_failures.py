"""Each gives one line, and leaves nothing that looks complete."""

import gzip
import os
import re
import signal
import sys
import time

import pytest
from long_jobs import FAST, start, wait_until, write_proteins

from dihedra.card import Card
from dihedra.cli import main
from dihedra.encoder import cache

resource = pytest.importorskip("resource")


@pytest.fixture
def proteins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_proteins(tmp_path / "in.fa", 40)


def left(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("outputs", "blamed", "marker"),
    [
        (["-o", "out/"], "out/part-00001-of-00001.parquet", ["UNFINISHED.parquet"]),
        (["-o", "a.parquet"], "a.parquet", []),
        (["-o", "a.tsv.gz", "--summary", "small.tsv"], "a.tsv.gz", []),
    ],
)
def test_a_full_disk(proteins, tmp_path, capsys, outputs, blamed, marker):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, before[1]))  # writes fail as on a full disk
    try:
        status = main(["predict", "in.fa", "--model", "fast", *outputs])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert status == 1
    last = capsys.readouterr().err.splitlines()[-1]
    assert re.fullmatch(f"dihedra: error: cannot write .*{blamed}: File too large", last)
    assert left(tmp_path) == [*marker, "in.fa"]


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_behind_standard_output(proteins):
    with open("/dev/full", "w") as full, start(*FAST, "-s", "MKV", stdout=full) as job:
        message = "dihedra: error: cannot write standard output: No space left on device\n"
        assert (job.stderr.read(), job.wait()) == (message, 1)


def test_a_truncated_gzip(proteins, tmp_path, capsys):
    proteins.write_bytes(gzip.compress(proteins.read_bytes())[:-200])
    assert main(["predict", "in.fa", "--model", "fast", "-o", "out/"]) == 1
    assert re.fullmatch("dihedra: error: in.fa: .* cut short .*\n", capsys.readouterr().err)
    assert list(tmp_path.iterdir()) == [proteins]


@pytest.mark.parametrize("damage", ["cut", "spoilt"])
def test_a_corrupt_cache(tiny_model, tiny_encoder, proteins, empty_cache, tmp_path, capsys, damage):
    graph = cache.prepare(Card.read(tiny_model).encoder, tiny_encoder[1])
    weights = graph.with_suffix(".weights").read_bytes()
    graph.with_suffix(".weights").write_bytes(weights[:99] if damage == "cut" else weights[::-1])
    assert main(["predict", "in.fa", "--model", str(tiny_model), "-o", "out/"]) == 1
    last = capsys.readouterr().err.splitlines()[-1]
    assert re.fullmatch("dihedra: error: .*dihedra models remove.*", last)
    assert left(tmp_path / "out") == ["UNFINISHED.parquet"]


def test_ctrl_c_does_not_wait_for_a_slow_window(proteins, tmp_path):
    slow = (
        "import pathlib, time, dihedra.cli, dihedra.sessions\n"
        "dihedra.sessions.Graph.run = lambda *_: (pathlib.Path('busy').touch(), time.sleep(60))\n"
        "dihedra.cli.run()"
    )
    with start(sys.executable, "-c", slow, *FAST[3:], proteins, "-o", "a.tsv") as job:
        wait_until((tmp_path / "busy").exists, job)
        job.send_signal(signal.SIGINT)
        sent = time.monotonic()
        assert (job.stderr.read(), job.wait()) == ("dihedra: error: interrupted\n", 130)
    assert time.monotonic() - sent < 30
    assert left(tmp_path) == ["busy", "in.fa"]
