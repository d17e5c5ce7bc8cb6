"""Fit M1, the first stage and M2."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from dihedra.grid import ANGLES
from dihedra.observed import observe, relative_area
from dihedra.outputs import COUNTS
from dihedra.papers import first_stage
from dihedra.papers.first_stage import (
    COUNT_MEAN,
    COUNT_SPREAD,
    DIRECTIONS,
    FOLDS,
    NEIGHBOURS,
    OUTPUTS,
    PASSES,
    RSA,
    SS3,
    FirstStage,
    residue_features,
)
from dihedra.papers.grids import BINS, M1, M2, bin_counts, m2_features
from dihedra.papers.perceptron import Floats, Perceptron
from dihedra.papers.training.descent import Examples, fit
from dihedra.prediction import Prediction
from dihedra.readers.chains import Chain
from dihedra.residues import SS3_STATES

log = logging.getLogger(__name__)

# We predict a chain alone. In an assembly, its residues keep about this share of their area.
SHARE_EXPOSED_IN_ASSEMBLY = 0.85

_ERROR_WEIGHTS = torch.ones(OUTPUTS)
_ERROR_WEIGHTS[RSA] = 10
_ERROR_WEIGHTS[NEIGHBOURS] = 0.2


@dataclass(frozen=True)
class Sample:
    """A chain with one of its profiles, and its targets, which are NaN where unknown."""

    sequence: str
    cluster: str
    profile: Floats
    bins: Floats  # (L, 4)
    values: Floats  # (L, 18): what the first stage should put out

    @classmethod
    def of(cls, chain: Chain, profile: Floats) -> Self:
        observed = observe(chain)
        values = np.full((len(profile), OUTPUTS), np.nan, np.float32)
        states = observed.ss3[:, None] == list(SS3_STATES)
        values[:, SS3] = np.where(states.any(axis=1, keepdims=True), states, np.nan)
        share = 1 if "rsa" in observed else SHARE_EXPOSED_IN_ASSEMBLY
        values[:, RSA.start] = np.minimum(relative_area(chain) / share, 1)
        radians = [np.radians(observed[angle.name]) for angle in ANGLES]
        values[:, DIRECTIONS] = np.column_stack([f(a) for a in radians for f in (np.sin, np.cos)])
        counts = np.column_stack([observed[name] for name in COUNTS])
        values[:, NEIGHBOURS] = (counts - COUNT_MEAN) / COUNT_SPREAD
        return cls(chain.sequence, chain.cluster, profile, true_bins(observed), values)

    def features(self) -> Floats:
        return residue_features(self.sequence, self.profile)


def true_bins(observed: Prediction) -> Floats:
    """Each angle's bin, or NaN: shape (L, 4)."""
    bins = np.column_stack([angle.bin_of(observed[angle.name]) for angle in ANGLES])
    return np.where(bins < 0, np.nan, bins).astype(np.float32)


def assign_folds(samples: Sequence[Sample], count: int, seed: int) -> list[int]:
    """A fold for each sample. A cluster stays whole."""
    clusters = np.random.default_rng(seed).permutation(sorted({s.cluster for s in samples}))
    fold_of = {cluster: place % count for place, cluster in enumerate(clusters)}
    return [fold_of[sample.cluster] for sample in samples]


def fit_grids(
    features: Sequence[Floats],
    samples: Sequence[Sample],
    width: int,
    epochs: float,
    seed: int,
    merged: int = 1,
) -> Perceptron:
    """With `merged` above 1, that many neighbouring bins count as one."""
    examples = Examples(features, [np.floor(sample.bins / merged) for sample in samples], width)
    return fit(examples, int(BINS.sum()) // merged, _grid_loss, epochs, seed)


def fit_m1(samples: Sequence[Sample], epochs: float, seed: int) -> M1:
    log.info("Fitting M1")
    return M1(fit_grids([s.features() for s in samples], samples, M1.WINDOW, epochs, seed))


def fit_m2(samples: Sequence[Sample], epochs: float, seed: int) -> M2:
    """The first stage is three networks in a row, so each gets half the `epochs`."""
    first, outputs = fit_first_stage(samples, epochs / 2, seed)
    log.info("Fitting M2")
    features = [m2_features(s.profile, values) for s, values in zip(samples, outputs, strict=True)]
    return M2(first, fit_grids(features, samples, M2.WINDOW, epochs, seed))


def fit_first_stage(
    samples: Sequence[Sample], epochs: float, seed: int
) -> tuple[FirstStage, list[Floats]]:
    """The first stage, and each sample's outputs from networks that never saw its cluster."""
    folds = assign_folds(samples, FOLDS, seed)
    networks = []
    for fold in range(FOLDS):
        log.info("Fitting the first stage, fold %d of %d", fold + 1, FOLDS)
        others = [sample for sample, own in zip(samples, folds, strict=True) if own != fold]
        networks.append(_fit_passes(others, epochs, seed))
    return FirstStage(networks), [
        first_stage.run_passes(networks[fold], sample.features())
        for sample, fold in zip(samples, folds, strict=True)
    ]


def _fit_passes(samples: Sequence[Sample], epochs: float, seed: int) -> list[Perceptron]:
    passes: list[Perceptron] = []
    features = [sample.features() for sample in samples]
    targets = [sample.values for sample in samples]
    for number in range(PASSES):
        if passes:
            features = [
                np.hstack([s.features(), first_stage.centred(first_stage.activate(passes[-1](f)))])
                for s, f in zip(samples, features, strict=True)
            ]
        examples = Examples(features, targets, first_stage.WINDOW)
        passes.append(fit(examples, OUTPUTS, _real_loss, epochs, seed + number))
    return passes


def _grid_loss(logits: Tensor, bins: Tensor) -> Tensor:
    pieces = logits.split(bin_counts(logits.shape[1]), dim=1)  # type: ignore[no-untyped-call]
    truths = bins.nan_to_num(-1).long().T
    losses = [
        cross_entropy(piece, truth, ignore_index=-1, reduction="sum")
        for piece, truth in zip(pieces, truths, strict=True)
    ]
    return torch.stack(losses).sum() / len(bins)


def _real_loss(linear: Tensor, targets: Tensor) -> Tensor:
    known, targets = targets.isfinite(), targets.nan_to_num()
    values = torch.hstack(
        [linear[:, RSA].sigmoid(), linear[:, DIRECTIONS].tanh(), linear[:, NEIGHBOURS]]
    )
    real = slice(SS3.stop, None)
    errors = (values - targets[:, real]).square() * known[:, real] * _ERROR_WEIGHTS[real]
    return errors.sum(dim=1).mean() + cross_entropy(linear[:, SS3], targets[:, SS3])
