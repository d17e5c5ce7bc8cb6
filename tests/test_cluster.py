"""Real Dask processes, on loopback."""

import subprocess
import sys
from contextlib import ExitStack

import pytest
from long_jobs import FAST, same_rows, shards, start, wait_until, write_proteins

import dihedra
from dihedra.cli import main
from dihedra.sharding import cluster

distributed = pytest.importorskip("distributed")

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with distributed.Client(
        processes=False,
        n_workers=1,
        threads_per_worker=2,
        scheduler_kwargs={"dashboard": False},
        **options,
    ) as client:
        yield client


def test_a_worker_dies_and_the_rows_are_the_same(tmp_path):
    proteins, results = write_proteins(tmp_path / "in.fa", 600), tmp_path / "results"
    meeting = ["--scheduler-file", tmp_path / "scheduler.json"]
    with ExitStack() as stack:

        def launch(*command, **options):
            process = stack.enter_context(start(*command, **options))
            stack.callback(process.kill)
            return process

        scheduler = launch(*DASK, "scheduler", *LOOPBACK, "--port", 0, *meeting)
        worker = [*DASK, "worker", *LOOPBACK, *meeting, "--nthreads", 1, "--no-nanny"]
        doomed = launch(*worker, "--local-directory", tmp_path, stdout=subprocess.DEVNULL)
        wait_until(meeting[1].exists, scheduler)
        job = ["-o", "results/", "--shard-size", 1500, "--scheduler", meeting[1]]
        driver = launch(*FAST, proteins, *job, cwd=tmp_path)
        wait_until(lambda: len(shards(results)) >= 3, driver)
        doomed.kill()
        assert (results / "UNFINISHED.parquet").exists()
        launch(*worker, "--local-directory", tmp_path)
        assert driver.wait(120) == 0, driver.stderr.read()
    dihedra.predict_to_folder(proteins, tmp_path / "local", "fast")
    assert same_rows(results, tmp_path / "local")
    assert sorted(results.iterdir()) == shards(results)


def test_the_model_is_loaded_once_and_few_shards_are_out(client, tmp_path, monkeypatch):
    proteins, results = write_proteins(tmp_path / "in.fa", 60), tmp_path / "results"
    submit, out = client.submit, []

    def counting(*arguments, **options):
        out.append(len(out) - len(shards(results)))
        return submit(*arguments, **options)

    monkeypatch.setattr(client, "submit", counting)
    cluster._predictor.cache_clear()
    dihedra.predict_to_folder(proteins, results, "fast", scheduler=client, shard_size=200)
    assert (len(out), cluster._predictor.cache_info().misses) == (30, 1)
    assert max(out) < 8


def test_a_worker_that_cannot_see_the_folder_says_so(client, tmp_path, monkeypatch):
    monkeypatch.setattr("dihedra.sharding.folder.begin", lambda *_: None)
    proteins = write_proteins(tmp_path / "in.fa", 2)
    with pytest.raises(dihedra.DihedraError, match="file system that all nodes share"):
        dihedra.predict_to_folder(proteins, tmp_path / "results", "fast", scheduler=client)


def test_without_dask_the_extra_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "distributed", None)
    job = ["-s", "MKV", "-o", f"{tmp_path}/", "--scheduler", "never-contacted"]
    assert main(["predict", *job]) == 1
    assert "[dask] extra" in capsys.readouterr().err
