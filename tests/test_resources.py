"""The default number of threads, and progress in a log file."""

import logging
import os

import pytest

from dihedra import cores, progress

V1 = {"cpu/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("membership", "files", "variables", "expected"),
    [
        ("0::/", {"cpu.max": "max 100000\n"}, {}, 16),
        ("0::/", {"cpu.max": "250000 100000\n"}, {}, 3),
        ("0::/", {"cpu.max": "20000 100000\n"}, {}, 1),
        ("0::/", {"cpu.max": "6400000 100000\n"}, {}, 16),
        ("0::/job/step", {"job/cpu.max": "400000 100000", "job/step/cpu.max": "max 1"}, {}, 4),
        ("4:cpu,cpuacct:/docker/hidden", V1 | {"cpu/cpu.cfs_quota_us": "200000\n"}, {}, 2),
        ("4:cpu:/\n0::/", V1 | {"cpu/cpu.cfs_quota_us": "-1\n"}, {}, 16),
        ("0::/", {}, {"SLURM_CPUS_PER_TASK": "5"}, 5),
        (None, {}, {"NSLOTS": "0", "NCPUS": "many"}, 16),
    ],
)
def test_usable_cores(tmp_path, monkeypatch, membership, files, variables, expected):
    for name, text in (files | ({"own": membership} if membership else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(cores, "MEMBERSHIP", tmp_path / "own")
    monkeypatch.setattr(cores, "CONTROL_GROUPS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    for name in cores.ALLOCATIONS:
        monkeypatch.setenv(name, variables.get(name, ""))
    assert cores.usable_cores() == expected


def test_a_log_gets_a_few_plain_lines(monkeypatch, caplog):
    clock = [0]
    monkeypatch.setattr(progress, "monotonic", lambda: clock[0])
    caplog.set_level(logging.INFO, "dihedra")
    with progress.progress_bar("Predicting", 100_000, "residues", done=50_000) as advance:
        for clock[0] in range(1, 51):
            advance(1000)
    assert caplog.messages == [
        "Predicting: 60%, 60,000 of 100,000 residues, 1,000 residues/s, 0:00:40 left",
        "Predicting: 80%, 80,000 of 100,000 residues, 1,000 residues/s, 0:00:20 left",
        "Predicting: 100%, 100,000 of 100,000 residues, 1,000 residues/s, 0:00:00 left",
    ]
