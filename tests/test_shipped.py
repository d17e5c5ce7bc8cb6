"""The shipped networks, against what is known of familiar proteins."""

import os
import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pytest
from huggingface_hub import try_to_load_from_cache
from numpy.testing import assert_array_equal
from support import EXAMPLES, ROOT, UBIQUITIN

from dihedra import Predictor, windows
from dihedra.card import Card, model_folder
from dihedra.cli import build_parser
from dihedra.cli.train import settings_from
from dihedra.encoder.cache import CHECKPOINT
from dihedra.encoder.spec import ESM2_650M, MAX_WINDOW
from dihedra.models.windowed import WINDOW_OVERLAP

NETWORKS = ("fast", "standard", "accurate")


@pytest.fixture(scope="module", params=NETWORKS)
def model(request):
    if request.param == "standard":
        request.getfixturevalue("standard")
    if request.param == "accurate":
        found = try_to_load_from_cache(ESM2_650M.repository, CHECKPOINT, None, ESM2_650M.revision)
        if not isinstance(found, str):
            pytest.skip("ESM-2 650M (2.6 GB) is not in the Hugging Face cache")
    return request.param


@pytest.fixture(scope="module")
def proteins(model):
    return {p.id: p for p in Predictor(model, device="cpu").predict_file(EXAMPLES)}


def test_ubiquitin_has_its_helix_strands_and_core(proteins):
    p = proteins["ubiquitin"]
    assert "".join(p.ss3[23:32]) == "H" * 9
    assert "".join(p.ss3[2:6]) == "".join(p.ss3[65:69]) == "EEEE"
    assert p.phi[24:31] == pytest.approx(-63, abs=10)
    assert p.psi[24:31] == pytest.approx(-42, abs=10)
    assert p.phi[46] > 0  # Gly47 is left-handed
    assert p.rsa[[2, 4, 25, 29, 55, 66]].max() < 0.2
    assert not p.disordered[2:70].any()


def test_p53_is_disordered_outside_its_core(proteins):
    p = proteins["p53"]
    core, ends = np.r_[105:280], np.r_[0:90, 365:393]
    assert p.disordered[core].mean() < 0.1
    assert p.disordered[ends].mean() > 0.8
    assert p.psee[core].mean() < p.psee[ends].mean() - 0.2
    assert p.binding[15:28].mean() > p.binding[core].mean()


def test_threads_and_company_change_no_bit(model, proteins):
    for threads in (1, 3):
        alone = Predictor(model, threads=threads, device="cpu").predict(UBIQUITIN)
        for name, values in alone.columns.items():
            assert_array_equal(values, proteins["ubiquitin"][name])


def test_scores_do_not_jump_where_windows_meet(standard):
    # Chain ends score as disordered, so a window's edge would show in a run of folded domains.
    p = standard.predict(UBIQUITIN * 15)
    first, second = windows.split(len(p), MAX_WINDOW, WINDOW_OVERLAP)
    for edge in second.start, first.stop:
        near = np.arange(edge - 5, edge + 5)
        for column in p.disorder, p.rsa:
            assert column[near] == pytest.approx(column[near - len(UBIQUITIN)], abs=0.1)


def test_fast_gives_the_same_disorder_from_its_small_graph():
    sequence = UBIQUITIN * 20
    whole = Predictor("fast").predict(sequence)
    for name, values in Predictor("fast", columns="disorder").predict(sequence).columns.items():
        assert_array_equal(values, whole[name])


def test_fast_needs_no_cache_and_no_heavy_library(empty_cache):
    code = "import sys; from dihedra.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", code, "predict", "--model", "fast", "-s", UBIQUITIN]
    *table, modules = subprocess.check_output(command, text=True).splitlines()
    assert len(table) == 1 + len(UBIQUITIN)
    assert not {"torch", "pyarrow", "Bio", "matplotlib", "huggingface_hub"} & {*modules.split()}
    assert not empty_cache.exists()


def test_the_recipe_gives_the_settings_in_each_card(tmp_path):
    (tmp_path / "holdout.fasta").write_text(">p\nMKV\n")
    (tmp_path / "dihedra").write_text('#!/bin/sh\necho "$@"\n')
    (tmp_path / "dihedra").chmod(0o755)
    recipe = [ROOT / "recipes" / "networks" / "run", "chains", "labels", "unlabelled", "."]
    path = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    calls = subprocess.check_output(recipe, cwd=tmp_path, env=path, text=True).splitlines()
    runs = [build_parser().parse_args(call.split()) for call in calls]
    assert sorted(run.model for run in runs) == sorted(NETWORKS)
    for run in runs:
        card = Card.read(model_folder(run.model))
        expected = card.training["settings"] | {"encoder": card.encoder and asdict(card.encoder)}
        assert asdict(settings_from(run)) == expected
        used = [(file["as"], file["file"]) for file in card.training["data"]]
        assert [(name, path.name) for name, path in run.labels] == used[1 : 1 + len(run.labels)]
