"""Training the papers' models, and the parts of their reproduction."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from profile_samples import pssm_text
from sklearn.metrics import roc_auc_score, top_k_accuracy_score
from sklearn.svm import SVC
from support import DISORDERING, HELIX_FORMERS, among, random_sequence

from dihedra import DihedraError, Predictor
from dihedra.cli import main
from dihedra.grid import ANGLES
from dihedra.papers.dispredict import WINDOW, Machine, rescale, scale
from dihedra.papers.grids import GRIDS
from dihedra.papers.perceptron import windows
from dihedra.papers.profile_files import ProfileFiles
from dihedra.papers.reproduce import bins
from dihedra.papers.reproduce.page import Page
from dihedra.papers.reproduce.scores import Comparison
from dihedra.papers.training import descent, networks, svm
from dihedra.papers.training.data import half_like_searches, most_useful_first, split_labelled
from dihedra.readers.chains import read_chains
from dihedra.readers.labels import Labelled, read_labels
from dihedra.readers.sequences import Record
from dihedra.residues import encode
from dihedra.substitution import blosum62, log_odds

UNSEEN = random_sequence(200, 999)


@pytest.fixture(autouse=True)
def _brief(monkeypatch):
    monkeypatch.setattr(descent, "PRETRAINING_STEPS", 3)
    monkeypatch.setattr(descent, "HIDDEN", (32, 32, 32))


@pytest.fixture(scope="module")
def chains(training_files):
    return [chain for chain in read_chains(training_files.chains) if chain.split == "train"]


def trained(folder, kind, profile, *arguments):
    arguments = ["train", "--model", kind, "-o", folder, "--threads", 1, *arguments]
    assert main(list(map(str, arguments))) == 0
    return next(Predictor(folder).predict_records([Record("p", UNSEEN, profile=profile)]))


@pytest.mark.parametrize("kind", ["m1", "m2"])
def test_a_network_learns_the_angles(kind, training_files, tmp_path):
    profile = log_odds(np.eye(20)[encode(UNSEEN)])
    p = trained(tmp_path / "model", kind, profile, "--chains", training_files.chains, "--epochs", 8)
    helix = among(UNSEEN, HELIX_FORMERS)
    assert (np.abs(p.psi - np.where(helix, -42, 132)) < 15).mean() > 0.9
    if kind == "m2":
        assert ((p.ss3 == "H") == helix).mean() > 0.9


def test_dispredict2_learns_the_labels(training_files, tmp_path):
    for item in read_labels(training_files.labels):
        (tmp_path / f"{item.id}.pssm").write_text(pssm_text(item.sequence))
    data = f"--labels=disorder={training_files.labels}", "--profile", tmp_path
    p = trained(tmp_path / "model", "dispredict2", blosum62(UNSEEN), *data)
    assert (p.disordered == among(UNSEEN, DISORDERING)).mean() > 0.85


@pytest.mark.parametrize(
    ("kind", "option", "cause"),
    [
        ("m1", "--labels=disorder=x", "learns from --chains"),
        ("dispredict2", "--chains=x", "learns from --labels"),
        ("dispredict2", "--labels=binding=x", "learns from --labels"),
    ],
)
def test_the_wrong_data_is_refused(kind, option, cause, tmp_path, capsys):
    assert main(["train", "--model", kind, "-o", str(tmp_path / "model"), option]) == 1
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "model").exists()


def test_m2_trains_on_outputs_that_never_saw_the_cluster(chains):
    samples = [networks.Sample.of(chain, log_odds(chain.profile)) for chain in chains[:8]]
    samples[1] = replace(samples[1], cluster=samples[0].cluster)
    altered = [replace(samples[0], values=np.zeros_like(samples[0].values)), *samples[1:]]
    before, after = (networks.fit_first_stage(s, 0.2, 0)[1] for s in (samples, altered))
    same = [np.array_equal(*pair) for pair in zip(before, after, strict=True)]
    assert same[0]
    assert same[1]
    assert not all(same)


def test_stored_layers_compute_what_was_trained():
    torch.manual_seed(0)
    layers = [torch.nn.Linear(15, 8), torch.nn.Linear(8, 8), torch.nn.Linear(8, 4)]
    features = torch.randn(1500, 5).numpy()
    hidden = descent._encode(layers[:-1], torch.tensor(windows(features, 3)))
    stored = descent._as_sigmoid_layers(layers)
    np.testing.assert_allclose(stored(features), layers[-1](hidden).detach(), atol=0.01)


def test_pretraining_leaves_sparse_codes_that_keep_the_input(monkeypatch):
    monkeypatch.setattr(descent, "PRETRAINING_STEPS", 150)
    torch.manual_seed(0)
    layer, inputs = torch.nn.Linear(12, 32), torch.randn(256, 12)
    descent._pretrain([layer], iter(lambda: (inputs, None), None))
    codes = layer(inputs).sigmoid().detach()
    assert descent.SPARSITY < codes.mean() < 0.35  # from 0.5
    rebuilt = codes @ torch.linalg.lstsq(codes, inputs).solution
    assert (rebuilt - inputs).square().mean() < 0.05


def test_the_stored_machine_is_scikit_learns_rbf_svm():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(12, 40, 57)).astype(np.float32)
    labels = (features[..., 0] + rng.normal(0, 0.3, (12, 40)) > 0).astype(np.float32)
    features[..., 1:] *= np.arange(1, 57) % 20 == 0  # a constant feature counts for nothing
    labels[:, 5:32] = np.nan  # far enough for some residues to be in no support vector
    proteins = list(map(svm.Protein, features, labels))
    machine, chosen = svm.fit_machine(proteins[:8], proteins[8:], seed=0)
    machine = Machine.load(machine.tensors())
    assert len(machine.residues) < 8 * (40 + WINDOW // 2)

    inputs = np.stack([windows(scale(values, machine.limits), WINDOW) for values in features])
    known = np.isfinite(labels[:8])
    reference = SVC(C=chosen["C"], gamma=chosen["gamma"]).fit(inputs[:8][known], labels[:8][known])
    expected = reference.decision_function(inputs[-1]) - reference.intercept_
    np.testing.assert_allclose(machine.margins(features[-1]), expected, atol=0.01)

    known = np.isfinite(labels[8:])
    scores, truth = np.array([machine(values) for values in features[8:]])[known], labels[8:][known]
    youden = [
        (scores >= cut)[truth == 1].mean() - (scores >= cut)[truth == 0].mean()
        for cut in (0.5, *scores)
    ]
    assert youden[0] == max(youden)


def test_rescaling_keeps_the_order_and_puts_the_threshold_at_a_half():
    scaled = rescale(np.array([0, 0.395, 0.79, 0.895, 1]), 0.79)
    np.testing.assert_allclose(scaled, [0, 0.25, 0.5, 0.75, 1])


def test_chains_are_taken_a_cluster_at_a_time_with_files_first(chains, tmp_path):
    chosen = [
        replace(chain, cluster="ab"[at % 2], id=f"c:{at}") for at, chain in enumerate(chains[:6])
    ]
    chosen[5] = replace(chosen[5], profile=None)
    (tmp_path / "c-2.pssm").write_text(pssm_text(f"HHHH{chosen[2].sequence}GG"))
    pairs = most_useful_first(chosen, ProfileFiles([tmp_path]), False, seed=0)
    assert [chain.cluster for chain, _ in pairs][:2] == ["a", "b"]
    assert len(pairs) == 5
    np.testing.assert_array_equal(pairs[0][1], blosum62(chosen[2].sequence))
    with pytest.raises(DihedraError, match="none of the profiles"):
        most_useful_first(chosen[3:], ProfileFiles([tmp_path]), False, seed=0)


def test_half_of_the_estimates_become_matrices_in_whole_half_bits():
    items = [Labelled("p", UNSEEN + "X", np.ones(201))] * 20
    estimate = blosum62(UNSEEN + "X") * 0.7
    profiles = np.array(list(half_like_searches(items, [estimate] * 20, seed=0)))
    assert (profiles[1::2] == estimate).all()
    assert not (profiles[::2] % 1).any()
    assert min(np.corrcoef(p.ravel(), estimate.ravel())[0, 1] for p in profiles) > 0.7


def test_labels_of_one_class_are_refused():
    items = [Labelled("p", random_sequence(9, seed), np.ones(9)) for seed in range(10)]
    with pytest.raises(DihedraError, match="both 0 and 1"):
        split_labelled(items, None, seed=0)


def test_tallies_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    grids = {n: rng.dirichlet([1] * a.bins, 900) for n, a in zip(GRIDS, ANGLES, strict=True)}
    truth = np.column_stack([rng.integers(angle.bins, size=900) for angle in ANGLES]) * 1.0
    truth[0] = np.nan
    wide = grids["phi_grid"][1:, ::2] + grids["phi_grid"][1:, 1::2]
    expected = [
        top_k_accuracy_score(truth[1:, 0] // 2, wide, k=k, labels=range(36), normalize=False)
        for k in (1, 5)
    ]
    for given in grids, {name: g[:, ::2] + g[:, 1::2] for name, g in grids.items()}:
        assert bins.tally([(given, truth)], merged=2)[0, 0].tolist() == [899, *expected]


def test_a_gain_is_judged_on_the_same_draws_for_both_methods():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=(20, 30)) * 1.0
    scores = {"good": truth + rng.normal(size=truth.shape), "poor": rng.normal(size=truth.shape)}
    proteins = [Labelled("p", "A" * 30, row) for row in truth]
    comparison = Comparison(proteins, scores | {"same": scores["good"]})
    good, poor = (roc_auc_score(truth.ravel(), values.ravel()) for values in scores.values())
    gain = comparison.figures("good", 0.5, less="poor")["auc"]
    assert 0 < gain.low < gain.value == pytest.approx(good - poor)
    assert comparison.figures("good", 0.5, less="same")["auc"].high == 0


def test_a_page_keeps_its_prose(tmp_path):
    page = Page(tmp_path / "page.md")
    page.path.write_text("Before\n<!-- t -->\nold\n<!-- t -->\nAfter\n")
    page.table("t", ["a", "b"], [["1", "2"]])
    table = "| a | b |\n|---|---|\n| 1 | 2 |"
    assert page.path.read_text() == f"Before\n<!-- t -->\n\n{table}\n\n<!-- t -->\nAfter\n"
    with page.figure("f", "A line", 1) as (axes,):
        axes.plot([0, 1])
    assert "![A line](figures/f.png)" in page.path.read_text()
    assert (tmp_path / "figures" / "f.png").read_bytes().startswith(b"\x89PNG")


def test_an_infinite_score_is_refused_whatever_the_case_of_the_suffix(tmp_path):
    (tmp_path / "A.JSONL").write_text('{"id": "p", "sequence": "MK", "scores": [1, Infinity]}')
    with pytest.raises(DihedraError, match="line 1: a score is infinite"):
        read_labels(tmp_path / "A.JSONL")
