"""The batched PyTorch path, against ONNX Runtime. Without a GPU, its code runs on the processor."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from support import random_sequence

from dihedra import DihedraError, Predictor
from dihedra.card import Card
from dihedra.encoder import cache
from dihedra.encoder.cuda import BatchEncoder
from dihedra.encoder.runtime import Encoder
from dihedra.models.base import Resources
from dihedra.models.cpu import CpuNetwork
from dihedra.models.cuda import CudaNetwork
from dihedra.network.heads import average
from dihedra.network.network import Inputs, Network
from dihedra.network.shape import Shape, TrunkShape
from dihedra.outputs import COUNTS
from dihedra.readers.sequences import Record
from dihedra.residues import encode

HAS_GPU = torch.cuda.is_available()
NEEDS_GPU = pytest.mark.skipif(not HAS_GPU, reason="there is no GPU")
on_each_device = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])


@pytest.fixture(scope="module")
def tiny_ensemble(train, training_files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "ensemble"
    arguments = ["--model", "accurate", "--members", 2, "--chains", training_files.chains]
    assert train("-o", folder, *arguments, "--epochs", 4) == 0
    return folder


@on_each_device
def test_a_padded_batch_embeds_as_single_windows_do(tiny_encoder, device):
    spec, folder = tiny_encoder
    encoder = BatchEncoder(cache.prepare(spec, folder), torch.device(device))
    windows = [random_sequence(length, length) for length in (1, 17, 40)]
    residues = torch.tensor(np.array([encode(window.ljust(40, "W")) for window in windows])).long()
    batch = encoder(residues.to(device), torch.tensor([1, 17, 40], device=device)).float().cpu()
    for rows, window in zip(batch, windows, strict=True):
        assert_allclose(rows[: len(window)], Encoder(spec).embed(window), atol=0.1)


@on_each_device
@pytest.mark.parametrize("model", ["tiny_model", "tiny_pupil", "tiny_ensemble"])
def test_batches_give_what_onnx_runtime_gives(model, device, request):
    folder = request.getfixturevalue(model)
    card = Card.read(folder)
    lengths = (1, 2, 5, 30, 27, 1500, 31, 63)
    records = [Record(str(length), random_sequence(length, length)) for length in lengths]
    single = CpuNetwork(folder, card, Resources(1)).outputs(records, card.outputs)
    batched = CudaNetwork(folder, card, Resources(1), device).outputs(records, card.outputs)
    for (record, expected), (same_record, outputs) in zip(single, batched, strict=True):
        assert record == same_record
        for name, values in expected.items():
            assert_allclose(
                outputs[name], values, atol=0.4 if name in COUNTS else 0.05, err_msg=name
            )


def test_padding_never_reaches_a_residue():
    torch.manual_seed(0)
    trunk = TrunkShape(8, 2, 16, 2)
    network = Network(Shape(trunk, trunk), 0, ["disorder"]).eval()
    residues, size = torch.randint(20, (1, 30)), torch.ones(1)
    for length in range(1, 10):
        present = (torch.arange(30) < length).float()[None, :, None]
        padded = network(Inputs(residues, size, None, present))
        for name, alone in network(Inputs(residues[:, :length], size)).items():
            torch.testing.assert_close(padded[name][:, :length], alone, atol=1e-4, rtol=0)


def test_an_ensembles_marginals_are_the_means_of_its_members():
    torch.manual_seed(0)
    network = Network(Shape(TrunkShape(8, 1, 8, 1), members=3), 0, [])
    estimates = network(Inputs(torch.randint(20, (1, 9)), torch.ones(1)))
    estimates["mixture"] = 3 * torch.randn_like(estimates["mixture"])
    weights = estimates["mixture"].softmax(-1)[..., None]
    mean = average(estimates)
    joint = torch.einsum("lka,lkb->lab", mean["phi"], mean["psi"])
    for name, axis in ("phi", 2), ("psi", 1):
        members = (weights * estimates[name].softmax(-1)).sum(2)
        torch.testing.assert_close(joint.sum(axis), members.mean(0))


@pytest.mark.skipif(HAS_GPU, reason="there is a GPU")
def test_asking_for_a_missing_gpu_is_an_error(tiny_model):
    with pytest.raises(DihedraError, match="cannot use a GPU"):
        Predictor(tiny_model, device="cuda")


def test_an_unknown_device_is_an_error(tiny_pupil):
    with pytest.raises(DihedraError, match="no device 'gpu'"):
        Predictor(tiny_pupil, device="gpu")
