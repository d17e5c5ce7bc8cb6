import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression
from support import random_sequence

from dihedra.network.network import Inputs, Network
from dihedra.network.shape import Shape, TrunkShape
from dihedra.residues import encode
from dihedra.training.calibration import blend_disorder, soften
from dihedra.training.corpus import Corpus
from dihedra.training.dataset import Example

WINDOWS = [random_sequence(1000, seed) for seed in range(20)]


@pytest.fixture
def network():
    torch.manual_seed(0)
    network = Network(Shape(TrunkShape(8, 1, 8, 1)), 0, ["disorder", "idr"]).eval()
    for layer in network.members[0].structure, network.members[0].labels:
        layer.matrix.data *= 10
    return network.requires_grad_(False)


def logits(network, name):
    residues = torch.tensor(np.array([encode(window) for window in WINDOWS])).long()
    lengths, present = torch.full([len(WINDOWS)], 1000.0), torch.ones(*residues.shape, 1)
    return network(Inputs(residues, lengths, None, present))[name][0]


def corpus_of(**targets):
    rows = {name: values.reshape(len(WINDOWS), -1).float() for name, values in targets.items()}
    examples = (
        Example(window, 1000, {name: values[at].numpy() for name, values in rows.items()})
        for at, window in enumerate(WINDOWS)
    )
    return Corpus(examples, lambda *_: None, torch.device("cpu"))


def test_each_distribution_is_softened_as_far_as_the_truth_is_softer(network):
    before = {name: logits(network, name) for name in ("tau", "ss8", "theta", "rsa")}
    factors = {"tau": 0.88, "ss8": 1}
    truth = {k: torch.multinomial((before[k] * f).softmax(1), 1) for k, f in factors.items()}
    soften(network, corpus_of(**truth), [], 8000)
    for name, values in before.items():
        torch.testing.assert_close(logits(network, name), values * factors.get(name, 1))


def test_the_blend_of_disorder_is_scikit_learns_logistic_regression(network):
    features = torch.stack([logits(network, "disorder"), logits(network, "idr")], dim=1)
    truth = torch.bernoulli((features @ torch.tensor([0.6, 0.4]) - 0.5).sigmoid())
    blend_disorder(network, corpus_of(disorder=truth, idr=truth), 8000)
    expected = LogisticRegression().fit(features, truth).predict_proba(features)[:, 1]
    np.testing.assert_allclose(logits(network, "disorder").sigmoid(), expected, atol=0.06)
    torch.testing.assert_close(logits(network, "idr"), features[:, 1])
