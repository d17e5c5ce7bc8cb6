import dataclasses
import hashlib
import os

import pytest
from hypothesis import settings
from support import SHARED, write_training_files

from dihedra.cli import main
from dihedra.encoder import cache
from dihedra.encoder.spec import ESM2_150M
from dihedra.training.settings import PRESETS

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["DIHEDRA_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DIHEDRA_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the reference data (../shared/data) is absent")
    return SHARED


@pytest.fixture(scope="session")
def esm2_folder():
    from huggingface_hub import snapshot_download

    try:
        files = ["*.json", "*.txt", "*.safetensors"]
        return snapshot_download(
            ESM2_150M.repository, revision=ESM2_150M.revision, allow_patterns=files
        )
    except Exception as error:
        pytest.skip(f"ESM-2 cannot be had from huggingface.co: {type(error).__name__}")


@pytest.fixture(scope="session")
def standard(esm2_folder):
    from dihedra import Predictor

    predictor = Predictor(encoder_dir=esm2_folder)
    predictor.prepare()
    return predictor


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The spec and folder of an ESM-2 with random weights, which needs no download."""
    import torch
    from safetensors.torch import save_file
    from transformers import EsmConfig, EsmForMaskedLM

    config = EsmConfig(
        vocab_size=33,
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        position_embedding_type="rotary",
        token_dropout=True,
        mask_token_id=32,
        pad_token_id=1,
        layer_norm_eps=1e-5,
    )
    torch.manual_seed(0)
    model = EsmForMaskedLM(config)
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            parameter.add_(torch.randn_like(parameter), alpha=1 if "embeddings" in name else 0.15)
    folder = tmp_path_factory.mktemp("tiny-esm")
    config.save_pretrained(folder)
    tensors = {name: tensor.clone() for name, tensor in model.state_dict().items()}
    save_file(tensors, folder / cache.CHECKPOINT, {"format": "pt"})
    digest = hashlib.sha256((folder / cache.CHECKPOINT).read_bytes()).hexdigest()
    spec = dataclasses.replace(
        ESM2_150M, name="tiny", sha256=digest, width=32, attention_heads=2, layers=(1, 2)
    )
    return spec, folder


@pytest.fixture(scope="session")
def training_files(tmp_path_factory):
    return write_training_files(tmp_path_factory.mktemp("data"))


@pytest.fixture(scope="session")
def train(tiny_encoder):
    """Run `dihedra train` on the tiny encoder."""
    spec, folder = tiny_encoder

    def run(*arguments):
        with pytest.MonkeyPatch.context() as patch:
            for name, preset in PRESETS.items():
                small = dataclasses.replace(preset.shape.trunk, coarse_width=32, coarse_blocks=1)
                shape = dataclasses.replace(preset.shape, trunk=small)
                encoder = preset.encoder and spec
                tiny = dataclasses.replace(preset, encoder=encoder, shape=shape, batch_residues=500)
                patch.setitem(PRESETS, name, tiny)
            options = ["--width", 32, "--blocks", 1, "--threads", 1, "--encoder-dir", folder]
            return main(["train", *map(str, [*options, *arguments])])

    return run


@pytest.fixture(scope="session")
def tiny_model(train, training_files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "tiny"
    names = ("disorder", "idr", "binding", "linker")
    labels = [f"--labels={name}={training_files.labels}" for name in names]
    labels.append(f"--labels=flexibility={training_files.scores}")
    assert train("-o", folder, "--chains", training_files.chains, *labels, "--epochs", 12) == 0
    return folder


@pytest.fixture(scope="session")
def tiny_pupil(train, training_files, tiny_model, tmp_path_factory):
    """A model with no encoder, which has seen structures only through its teacher."""
    folder = tmp_path_factory.mktemp("models") / "pupil"
    data = ["--labels", f"disorder={training_files.labels}", "--teacher", tiny_model]
    data += ["--unlabelled", training_files.unlabelled, "--finishing-epochs", 1]
    assert train("-o", folder, "--model", "fast", *data, "--epochs", 8) == 0
    return folder
