import pickle
import platform
from itertools import count, islice

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from support import EXAMPLES, UBIQUITIN, random_sequence

from dihedra import DihedraError, DihedraWarning, Predictor
from dihedra.columns import COLUMNS
from dihedra.grid import ANGLES
from dihedra.readers.sequences import Record
from dihedra.sessions import Graph

PREDICTED = [name for name, column in COLUMNS.items() if column.group != "numbering"]


@pytest.fixture(scope="module")
def predictor(tiny_model):
    return Predictor(tiny_model, threads=2)


@pytest.fixture(scope="module")
def fast():
    return Predictor("fast", threads=2)


@pytest.mark.parametrize("length", [1, 2, 3, 4, 76, 2500])
def test_columns_are_whole_and_agree_with_each_other(predictor, length):
    p = predictor.predict(random_sequence(length))
    assert list(p.columns) == PREDICTED
    assert {len(values) for values in p.columns.values()} == {length}
    for angle in ANGLES:
        assert p[f"{angle.name}_grid"].shape == (length, angle.bins)
        assert_allclose(p[f"{angle.name}_grid"].sum(axis=1), 1, atol=1e-4)
        for suffix in ("", "_confidence", "_entropy"):
            assert_array_equal(np.isfinite(p[angle.name + suffix]), angle.defined(length))
    assert_allclose(p.p_helix + p.p_strand + p.p_coil, 1, atol=1e-4)
    assert_allclose(p.profile.sum(axis=1), 1, atol=1e-4)
    assert_array_equal(p.disordered, p.disorder >= predictor.card.thresholds["disorder"])
    middle = length // 2
    assert_allclose(p.ramachandran(middle + 1).sum(axis=1), p.phi_grid[middle], atol=1e-5)
    assert_allclose(p.ramachandran(middle + 1).sum(axis=0), p.psi_grid[middle], atol=1e-5)


def test_angles_are_missing_at_the_right_ends(predictor):
    p = predictor.predict("MKVLA")
    missing = {a.name: np.flatnonzero(np.isnan(p[a.name])).tolist() for a in ANGLES}
    assert missing == {"phi": [0], "psi": [4], "theta": [0, 4], "tau": [0, 1, 4]}


def test_a_result_depends_on_neither_company_nor_threads(tiny_model):
    sequences = [random_sequence(length, length) for length in (30, 1500, 7, 300)]
    alone = [Predictor(tiny_model, threads=3).predict(sequence) for sequence in sequences]
    for threads in (1, 2):
        together = Predictor(tiny_model, threads=threads).predict_many(sequences)
        for first, second in zip(alone, together, strict=True):
            for name in PREDICTED:
                assert_array_equal(first[name], second[name])


@given(st.lists(st.text("ACDEGKLPX", min_size=1, max_size=30), min_size=2, max_size=8))
@example([random_sequence(length, seed) for seed in range(90) for length in (1, 2, 5, 12, 30)])
@example([random_sequence(length) for length in (9, 2500, 9, 300)])
@pytest.mark.filterwarnings("ignore::dihedra.DihedraWarning")
def test_proteins_that_share_a_batch_keep_their_own_results(fast, sequences):
    for sequence, together in zip(sequences, fast.predict_many(sequences), strict=True):
        for name, values in fast.predict(sequence).columns.items():
            assert values.tobytes() == together[name].tobytes(), name


@pytest.mark.parametrize("columns", [None, "disorder"])
def test_stacked_peptides_keep_their_own_results(columns, monkeypatch):
    peptides = [random_sequence(10 + seed % 4, seed) for seed in range(200)]
    fast = Predictor("fast", columns=columns, threads=1)
    alone = [fast.predict(peptide) for peptide in peptides]
    calls, run = [], Graph.run
    monkeypatch.setattr(Graph, "run", lambda *arguments: calls.append(1) or run(*arguments))
    for first, second in zip(alone, fast.predict_many(peptides), strict=True):
        assert all(first[name].tobytes() == second[name].tobytes() for name in fast.columns)
    if platform.machine() in ("x86_64", "AMD64"):
        assert len(calls) < 40


def test_peptides_are_not_stacked_where_that_would_change_them(monkeypatch):
    peptides = [random_sequence(10, seed) for seed in range(120)]
    monkeypatch.setattr("dihedra.models.stacked_graph.LEVELS", 254)
    fast = Predictor("fast", columns="rsa")
    for peptide, together in zip(peptides, fast.predict_many(peptides), strict=True):
        assert_array_equal(together.rsa, fast.predict(peptide).rsa)


def test_unusual_residues(predictor):
    with pytest.warns(DihedraWarning):
        unusual, read_as = predictor.predict_many(["MUOBKV", "MCKXKV"])
    assert unusual.sequence == "MUOBKV"
    assert_array_equal(unusual.phi_grid, read_as.phi_grid)
    assert np.isnan(unusual.psee).tolist() == [False, False, False, True, False, False]


def test_results_stream(predictor):
    endless = (random_sequence(20, seed) for seed in count())
    assert len(list(islice(predictor.predict_many(endless), 3))) == 3
    assert [p.id for p in predictor.predict_file(EXAMPLES)][::2] == ["ubiquitin", "p53"]


def test_only_the_columns_asked_for_are_there(tiny_model, predictor):
    p = Predictor(tiny_model, columns="psee, PHI").predict(UBIQUITIN)
    assert list(p.columns) == ["psee", "phi"]
    assert_array_equal(p.psee, predictor.predict(UBIQUITIN).psee)
    with pytest.raises(AttributeError, match="no column 'rsa', only psee, phi"):
        _ = p.rsa


@pytest.mark.parametrize("model", ["fast", "m1", "m2"])
def test_each_column_can_be_asked_for_alone(model):
    record = Record("p", "MKVLAAGIEG", np.zeros((10, 20), np.float32))
    (whole,) = Predictor(model).predict_records([record])
    for name, values in whole.columns.items():
        (alone,) = Predictor(model, columns=name).predict_records([record])
        assert_array_equal(alone[name], values)


def test_positions_count_from_one(predictor):
    p = predictor.predict("MKV")
    for position in (0, 4):
        with pytest.raises(IndexError):
            p.ramachandran(position)


def test_a_prediction_can_be_sent_to_another_process(predictor):
    p = predictor.predict(UBIQUITIN, id="ubq")
    copy = pickle.loads(pickle.dumps(p))
    assert copy.id == "ubq"
    assert_array_equal(copy.rsa, p.rsa)


def test_a_model_of_a_newer_format_is_refused(tmp_path):
    (tmp_path / "card.json").write_text('{"format_version": 3}')
    with pytest.raises(DihedraError, match="newer dihedra"):
        Predictor(tmp_path)
