import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from support import BURIED, DISORDERING, HELIX_FORMERS, among, random_sequence

from dihedra import DihedraError, Predictor
from dihedra.card import Card
from dihedra.encoder.runtime import Encoder
from dihedra.residues import encode
from dihedra.training import fit
from dihedra.training.corpus import Corpus
from dihedra.training.dataset import Example
from dihedra.training.embeddings import EmbeddingStore
from dihedra.training.teacher import DRAWS, draw


def assert_knows_the_rules(model):
    p = Predictor(model).predict(random_sequence(70, seed=999))
    helix = among(p.sequence, HELIX_FORMERS)
    assert np.mean((p.ss3 == "H") == helix) > 0.95
    assert np.nanmedian(np.abs(p.psi - np.where(helix, -42, 132))) < 10
    assert np.nanmedian(np.abs(p.phi - np.where(helix, -62, -122))) < 10
    assert np.corrcoef(p.rsa, among(p.sequence, BURIED))[0, 1] < -0.8
    assert np.mean(p.disordered == among(p.sequence, DISORDERING)) > 0.9


def test_training_learns_the_rules_behind_the_data(tiny_model):
    assert_knows_the_rules(tiny_model)


def test_the_card_records_backgrounds_and_data(tiny_model):
    card = Card.read(tiny_model)
    assert sum(card.backgrounds["tau"]) == pytest.approx(1, abs=1e-3)
    assert np.argmax(card.backgrounds["phi"]) == (180 - 122) // 5
    assert card.training["data"][0]["file"] == "chains.parquet"


def test_a_resumed_run_equals_an_undisturbed_one(
    train, training_files, tmp_path, monkeypatch, capsys
):
    def version(name, *options):
        arguments = ["-o", tmp_path / name, "--chains", training_files.chains, "--epochs", 3]
        return train(*arguments, *options) or Card.read(tmp_path / name).version

    def interrupted(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(fit, "validate", interrupted)
        assert version("resumed") == 130
    assert not (tmp_path / "resumed").exists()
    resumed = version("resumed")
    assert "Resuming after epoch 1" in capsys.readouterr().err
    assert resumed == version("undisturbed") != version("reseeded", "--seed", 1)


def test_a_model_has_only_the_columns_that_it_learned(train, training_files, tmp_path):
    labels = f"disorder={training_files.labels}"
    assert train("-o", tmp_path / "m", "--labels", labels, "--epochs", 1) == 0
    assert Predictor(tmp_path / "m", columns="default").columns == ["disorder", "disordered"]
    with pytest.raises(DihedraError, match="has no phi"):
        Predictor(tmp_path / "m", columns="phi")


def test_train_replaces_nothing_and_needs_data(train, tmp_path, capsys):
    assert train("-o", tmp_path) == train("-o", tmp_path / "new") == 1
    errors = capsys.readouterr().err
    assert "exists already" in errors
    assert "nothing to train on" in errors


@pytest.mark.usefixtures("empty_cache")
def test_stored_embeddings_are_faithful_and_are_reused(tiny_encoder):
    spec, folder = tiny_encoder
    windows = [random_sequence(30, seed) for seed in range(70)]
    EmbeddingStore(spec).fill(windows[:66], 2, folder)
    written = set(EmbeddingStore(spec).folder.iterdir())
    store = EmbeddingStore(spec)
    assert [window in store for window in windows] == [True] * 66 + [False] * 4
    store.fill(windows, 2, folder)
    assert len(set(store.folder.iterdir()) - written) == 1
    codes, low, step = store[windows[-1]]
    assert_allclose(low + step * codes, Encoder(spec).embed(windows[-1]), atol=0.015)


def test_an_epoch_uses_every_residue_once_with_its_own_targets():
    rng = np.random.default_rng(0)
    windows = [random_sequence(size, size) for size in rng.integers(1, 300, 100)]
    examples = [
        Example(text, len(text), {"ss8": encode(text) % 8.0, "rsa": encode(text) / 32})
        for text in windows
    ]
    corpus = Corpus(examples, lambda *_: None, torch.device("cpu"))
    seen = []
    for indices in corpus.plan(500, rng):
        inputs, targets = corpus.batch(indices)
        present = inputs.present.flatten() > 0
        residues = inputs.residues.flatten()[present]
        assert (targets["ss8"][present, 0] == residues % 8).all()
        assert (targets["rsa"][present] == residues / 32).all()
        assert (targets["ss8"][~present] == -1).all()
        assert targets["rsa"][~present].isnan().all()
        seen += residues.tolist()
    assert sorted(seen) == sorted(encode("".join(windows)))


def test_a_pupil_learns_from_its_teacher_what_its_own_labels_lack(tiny_pupil, tiny_model):
    assert_knows_the_rules(tiny_pupil)
    card = Card.read(tiny_pupil)
    assert card.encoder is None
    assert card.backgrounds == Card.read(tiny_model).backgrounds
    assert card.training["teacher"]["version"] == Card.read(tiny_model).version


def test_a_teachers_draws_follow_its_grids():
    rng = np.random.default_rng(0)
    grids = np.array([[0.5, 0, 0.25, 0.25], [0, 0, 0, 1], [0.1, 0.2, 0.3, 0.4]], np.float32)
    bins = draw(rng, np.tile(grids, (2000, 1)))
    for row, grid in enumerate(grids):
        shares = np.bincount(bins[row::3].ravel(), minlength=4) / bins[row::3].size
        assert_allclose(shares, grid, atol=0.01)
        assert not shares[grid == 0].any()
    assert (draw(rng, grids, np.ones((5, DRAWS), int)) == 3).all()
