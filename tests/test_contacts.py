import dataclasses

import numpy as np
import pytest
from structures import native_backbone
from support import UBIQUITIN, random_sequence

from dihedra.encoder import cache, contacts
from dihedra.encoder.contacts import ContactPredictor
from dihedra.encoder.runtime import Encoder, tokenise
from dihedra.geometry import ideal_cb


def test_contacts_match_transformers(tiny_encoder):
    import torch
    from transformers import EsmModel

    sequence = random_sequence(50)
    model = EsmModel.from_pretrained(tiny_encoder[1], attn_implementation="eager").eval()
    tokens = torch.from_numpy(tokenise(sequence))
    with torch.inference_mode():
        theirs = model.predict_contacts(tokens, torch.ones_like(tokens))[0].numpy()
    ours = ContactPredictor(*tiny_encoder).probabilities(sequence)
    assert np.abs(ours - theirs).mean() < 0.1 * theirs.std()


def test_esm2_finds_ubiquitins_contacts(standard):
    (first, second), _ = ContactPredictor(standard.card.encoder).predict(UBIQUITIN)
    cb = ideal_cb(native_backbone())
    assert np.mean(np.linalg.norm(cb[first] - cb[second], axis=1)[:38] < 8) > 0.8


def test_windows_of_a_long_protein_give_each_pair_once(tiny_encoder, monkeypatch):
    monkeypatch.setattr(contacts, "MAX_WINDOW", 60)
    monkeypatch.setattr(contacts, "WINDOW_OVERLAP", 20)
    pairs, probabilities = ContactPredictor(*tiny_encoder).predict(random_sequence(150))
    assert len({*map(tuple, pairs.T)}) == len(probabilities) == 450
    assert np.diff(pairs, axis=0).min() >= 6
    assert 140 < pairs.max() < 150


@pytest.mark.usefixtures("empty_cache")
def test_an_older_cache_predicts_as_it_is_and_gains_contacts_when_asked(tiny_encoder, tmp_path):
    spec, folder = tiny_encoder
    graph = cache.prepare(spec, folder)
    for newer in cache.contacts_path(spec), *graph.parent.glob("*.crc32"):
        newer.unlink()
    before = {path: path.stat().st_mtime_ns for path in graph.parent.iterdir()}
    Encoder(spec, tmp_path / "no checkpoint here").prepare()
    assert ContactPredictor(spec, folder).probabilities("MKVL").shape == (4, 4)
    assert {path: path.stat().st_mtime_ns for path in before} == before


def test_an_encoder_that_stops_early_has_contacts_too(tiny_encoder):
    spec, folder = tiny_encoder
    predictor = ContactPredictor(dataclasses.replace(spec, layers=(1,)), folder)
    assert predictor.probabilities("MKVLA").shape == (5, 5)
