"""From data files to a model folder."""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

from dihedra.card import NETWORK, Card
from dihedra.devices import use_gpu, without_cudnn
from dihedra.encoder import cache
from dihedra.encoder.cuda import BatchEncoder
from dihedra.encoder.spec import EncoderSpec
from dihedra.errors import DihedraError
from dihedra.files import claim_folder, sha256, staged
from dihedra.grid import ANGLES
from dihedra.models.base import Resources
from dihedra.network import stored
from dihedra.network.network import Network
from dihedra.outputs import PROBABILITIES
from dihedra.training.corpus import Corpus, Embed
from dihedra.training.data import TrainingData
from dihedra.training.dataset import STRUCTURE_TARGETS, Example
from dihedra.training.embeddings import EmbeddingStore
from dihedra.training.fit import Corpora, fit
from dihedra.training.settings import Settings
from dihedra.training.teacher import Teacher
from dihedra.version import __version__

log = logging.getLogger(__name__)


def train(folder: Path, data: TrainingData, settings: Settings, resources: Resources) -> None:
    """Write a model to the new `folder`. After an interruption, the same call resumes."""
    claim_folder(folder)
    if data.unlabelled and not data.teacher:
        raise DihedraError("--unlabelled needs a --teacher to label it")
    device = torch.device("cuda" if use_gpu(resources.device) else "cpu")
    teacher = Teacher(data.teacher, resources) if data.teacher else None
    recipe = {
        "dihedra": __version__,
        "data": data.files(),
        "max_residues": data.max_residues,
        "teacher": teacher and {"name": teacher.card.name, "version": teacher.card.version},
        "device": device.type,
        "settings": asdict(settings),
    }
    log.info("Reading the data and merging near copies")
    unlabelled = data.unlabelled_sequences()
    training, validation = data.examples()
    targets = {name for example in training for name in example.targets}
    if not targets & {*STRUCTURE_TARGETS, *PROBABILITIES}:
        raise DihedraError(
            "nothing to train on: give chains whose split is 'train', or labels for "
            + ", ".join(PROBABILITIES)
        )
    taught = list(teacher.examples(_windows(training) + unlabelled)) if teacher else []
    targets |= {name for example in taught for name in example.targets}
    sizes = {"training": _size(training), "taught": _size(taught), "validation": _size(validation)}
    log.info("Residues: %s", ", ".join(f"{size:,} {name}" for name, size in sizes.items() if size))

    embed = embedder(settings.encoder, _windows(validation + training + taught), device, resources)
    corpora = Corpora(
        Corpus(training, embed, device),
        Corpus(taught, embed, device) if taught else None,
        Corpus(validation, embed, device),
        data.score_names(),
    )
    torch.set_num_threads(resources.threads)
    torch.manual_seed(settings.seed)
    features = settings.encoder.features if settings.encoder else 0
    labels = sorted(targets - set(STRUCTURE_TARGETS))
    network = Network(settings.shape, features, labels, settings.dropout).to(device)
    # Named after everything that shapes the run, so that no other run can pick it up.
    run = hashlib.sha256(repr(recipe).encode()).hexdigest()[:16]
    checkpoint = cache.cache_root() / "checkpoints" / f"{run}.pt"
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    with without_cudnn():
        report = fit(network, corpora, settings, checkpoint)

    with staged(folder) as draft:
        draft.mkdir()
        outputs = stored.outputs_taught_by(targets)
        architecture = stored.save(network.cpu(), outputs, draft)
        Card(
            name=folder.name,
            version=sha256(draft / NETWORK)[:12],
            encoder=settings.encoder,
            outputs=outputs,
            thresholds=report.thresholds,
            backgrounds=(teacher.card.backgrounds if teacher else {}) | _backgrounds(training),
            training=recipe | {"residues": sizes, "losses": report.losses, "aucs": report.aucs},
            architecture=architecture,
        ).write(draft)
    checkpoint.unlink()


def embedder(
    spec: EncoderSpec | None, windows: list[str], device: torch.device, resources: Resources
) -> Embed:
    if spec is None:
        return lambda *_: None
    if device.type == "cuda":
        # A GPU embeds a batch in less time than a disk takes to read one.
        encoder = BatchEncoder(cache.prepare(spec, resources.encoder_dir), device)
        return lambda _, residues, lengths: encoder(residues, lengths)
    store = EmbeddingStore(spec)
    store.fill(windows, resources.threads, resources.encoder_dir)
    return lambda batch, residues, _: torch.from_numpy(store.padded(batch, residues.shape[1]))


def _backgrounds(examples: Sequence[Example]) -> dict[str, list[float]]:
    backgrounds = {}
    for angle in ANGLES:
        if arrays := [e.targets[angle.name] for e in examples if angle.name in e.targets]:
            bins = np.concatenate(arrays)
            counts = np.bincount(bins[np.isfinite(bins)].astype(int), minlength=angle.bins)
            backgrounds[angle.name] = [float(f"{share:.4g}") for share in counts / counts.sum()]
    return backgrounds


def _size(examples: Sequence[Example]) -> int:
    return sum(len(example.window) for example in examples)


def _windows(examples: Sequence[Example]) -> list[str]:
    return [example.window for example in examples]
