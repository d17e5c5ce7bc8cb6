"""The training loop. It saves a checkpoint after each epoch, and resumes from one."""

import logging
from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from dihedra.errors import DihedraError
from dihedra.files import staged
from dihedra.network.network import Network
from dihedra.progress import progress_bar
from dihedra.training.calibration import blend_disorder, soften
from dihedra.training.corpus import Batch, Corpus
from dihedra.training.loss import terms, total
from dihedra.training.optimiser import optimisers
from dihedra.training.settings import Settings
from dihedra.training.validation import Validation, validate

WARM_UP_SHARE = 0.02
LARGEST_GRADIENT = 3
BATCHES_FOR_STATISTICS = 16

log = logging.getLogger(__name__)


class Corpora(NamedTuple):
    training: Corpus
    taught: Corpus | None  # labelled by a teacher
    validation: Corpus
    scores: Collection[str]  # the labels that are real-valued


class Learner:
    """A network and its optimisers."""

    def __init__(self, network: Network, settings: Settings, scores: Collection[str]) -> None:
        self.network, self._settings, self._scores = network, settings, scores
        self.optimisers = optimisers(network, settings)

    def step(self, batch: Batch, progress: float) -> None:
        """`progress` runs from 0 to 1 over the whole of training."""
        network, settings = self.network.train(), self._settings
        loss = total(terms(network(batch.inputs), batch.targets, self._scores))
        network.zero_grad()
        (loss / settings.batch_residues).backward()  # type: ignore[no-untyped-call]
        most = LARGEST_GRADIENT * len(network.members) ** 0.5
        torch.nn.utils.clip_grad_norm_(network.parameters(), most)
        # Up quickly, then straight down to nothing.
        pace = min(progress / WARM_UP_SHARE, (1 - progress) / (1 - WARM_UP_SHARE))
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = optimiser.defaults["lr"] * pace
            optimiser.step()


def fit(network: Network, corpora: Corpora, settings: Settings, checkpoint: Path) -> Validation:
    """Train `network` in place, and return how it ends up doing on validation."""
    standardise(network, corpora.training, settings)
    learner = Learner(network, settings, corpora.scores)
    stateful: list[Any] = [network, *learner.optimisers]
    done = 0
    if checkpoint.exists():
        done, states = torch.load(checkpoint, "cpu", weights_only=True)
        for owner, state in zip(stateful, states, strict=True):
            owner.load_state_dict(state)
        log.info("Resuming after epoch %d", done)

    everything = [corpora.training, *filter(None, [corpora.taught])]
    epochs = [everything] * settings.epochs + [[corpora.training]] * settings.finishing_epochs
    sizes = [sum(corpus.residues for corpus in epoch) for epoch in epochs]
    for epoch in range(done, len(epochs)):
        rng = np.random.default_rng([settings.seed, epoch])
        torch.manual_seed(rng.integers(2**32))
        batches = [(c, b) for c in epochs[epoch] for b in c.plan(settings.batch_residues, rng)]
        with progress_bar(f"Epoch {epoch + 1}/{len(epochs)}", sizes[epoch], "residues") as advance:
            for step, chosen in enumerate(rng.permutation(len(batches))):
                corpus, indices = batches[chosen]
                seen = sum(sizes[:epoch]) + sizes[epoch] * (step + 0.5) / len(batches)
                learner.step(corpus.batch(indices, settings.mutation), seen / sum(sizes))
                advance(int(corpus.lengths[indices].sum()))
        if not all(weights.isfinite().all() for weights in network.parameters()):
            raise DihedraError("training diverged: try another --seed")
        with staged(checkpoint) as draft:
            torch.save((epoch + 1, [owner.state_dict() for owner in stateful]), draft)
        report = validate(network, corpora.validation, corpora.scores, settings.batch_residues)
        log.info("Epoch %d, on validation: %s", epoch + 1, report)
    soften(network, corpora.validation, corpora.scores, settings.batch_residues)
    blend_disorder(network, corpora.validation, settings.batch_residues)
    report = validate(network, corpora.validation, corpora.scores, settings.batch_residues)
    log.info("Calibrated, on validation: %s", report)
    return report


def standardise(network: Network, corpus: Corpus, settings: Settings) -> None:
    """Set the network's scaling of the embedding from a sample of the windows."""
    batches = corpus.plan(settings.batch_residues, np.random.default_rng(settings.seed))
    rows = []
    for indices in batches[:: 1 + len(batches) // BATCHES_FOR_STATISTICS]:
        _, _, embedding, present = corpus.batch(indices).inputs
        if embedding is None or present is None:
            return
        rows.append(embedding[present[..., 0] > 0][::4].float())
    sample = torch.cat(rows)
    network.mean, network.gain = sample.mean(0), 1 / (sample.std(0, correction=0) + 1e-3)
