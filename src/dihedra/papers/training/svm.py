"""Fit DisPredict2's support vector machine, in the paper's three levels."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.svm import SVC

from dihedra.errors import DihedraError
from dihedra.papers.dispredict import STEPS, WINDOW, Machine, scale
from dihedra.papers.features import PSEE
from dihedra.papers.perceptron import Floats, in_blocks, windows

log = logging.getLogger(__name__)

# The kernel matrix takes 8 bytes for each pair of these.
MOST_RESIDUES = 12_000
SEARCH_SHARE, SEARCH_FOLDS, FEWEST_TO_SEARCH = 0.05, 5, 500
COSTS = (0.125, 0.5, 2.0, 8.0)
GAMMAS = (2.0**-11, 2.0**-9, 2.0**-7, 2.0**-5)
# Scaled by its extremes, which lie at cysteines, PSEE would be all but constant.
PSEE_PERCENTILES = (0.5, 99.5)


class Protein(NamedTuple):
    features: Floats
    labels: Floats  # NaN where unknown


def fit_machine(
    training: Sequence[Protein],
    held_out: Sequence[Protein],
    seed: int,
    settings: tuple[float, float] | None = None,
) -> tuple[Machine, dict[str, Any]]:
    """The machine, and what was chosen. `held_out` sets its probabilities and its threshold.

    `settings` are a C and a gamma to use in place of the search.
    """
    gap = ((0, WINDOW // 2),)
    labels = np.concatenate([np.pad(p.labels, gap, constant_values=np.nan) for p in training])
    owners = np.repeat(np.arange(len(training)), [len(p.labels) + WINDOW // 2 for p in training])
    features = np.vstack(
        [np.pad(p.features, (*gap, (0, 0)), constant_values=np.nan) for p in training]
    )
    rows = _draw(labels, seed)
    limits = np.array([np.nanmin(features[rows], axis=0), np.nanmax(features[rows], axis=0)])
    limits[:, PSEE] = np.nanpercentile(features[rows, PSEE], PSEE_PERCENTILES)
    residues = scale(features, limits)
    inputs = windows(residues, WINDOW)

    searched = rows[: max(FEWEST_TO_SEARCH, round(SEARCH_SHARE * len(rows)))][:MOST_RESIDUES]
    cost, gamma = settings or _search(inputs[searched], labels[searched], owners[searched])
    used = rows[:MOST_RESIDUES]
    log.info(
        "Fitting the SVM to %d of %d residues: C %g, gamma %g", len(used), len(rows), cost, gamma
    )
    fitted = SVC(C=cost, kernel="precomputed").fit(_kernel(inputs[used], gamma), labels[used])

    kept, centres = _rows_in_reach(used[fitted.support_], len(residues))
    machine = Machine(
        limits=limits,
        residues=np.rint(residues[kept] * STEPS).astype(np.int8),
        centres=centres,
        weights=fitted.dual_coef_[0].astype(np.float32),
        gamma=gamma,
    )
    machine, auc = _calibrate(machine, held_out)
    return machine, {
        "labelled_residues": len(rows),
        "fitted_residues": len(used),
        "support_vectors": len(centres),
        "C": cost,
        "gamma": gamma,
        "youden_threshold": round(machine.threshold, 4),
        "held_out_auc": round(auc, 4),
    }


def _draw(labels: Floats, seed: int) -> NDArray[np.intp]:
    """The labelled rows, in the order of a draw that favours short regions.

    The residues of a long region are much alike, so one of n residues weighs only as √n do.
    """
    regions = np.cumsum(np.diff(labels, prepend=np.nan) != 0)
    rows = np.flatnonzero(np.isfinite(labels))
    weights = np.bincount(regions)[regions[rows]] ** -0.5
    waits = np.random.default_rng(seed).exponential(1 / weights)
    return rows[np.argsort(waits)]


def _search(inputs: Floats, labels: Floats, owners: NDArray[np.integer]) -> tuple[float, float]:
    """The most accurate C and gamma. Windows of one protein overlap, so it stays in one fold."""
    if min(len(set(owners[labels == label])) for label in (0, 1)) < SEARCH_FOLDS:
        raise DihedraError(
            f"the grid search needs both labels, each in {SEARCH_FOLDS} or more training proteins"
        )
    log.info("Searching for C and gamma on %d residues", len(labels))
    folds = list(GroupKFold(SEARCH_FOLDS).split(inputs, labels, owners))
    accuracies = {}
    for gamma in GAMMAS:
        kernel = _kernel(inputs, gamma)
        for cost in COSTS:
            machine = SVC(C=cost, kernel="precomputed")
            accuracies[cost, gamma] = cross_val_score(machine, kernel, labels, cv=folds).mean()
    return max(product(COSTS, GAMMAS), key=accuracies.__getitem__)


def _kernel(inputs: Floats, gamma: float) -> NDArray[np.float64]:
    """Matrix products are many times faster at this than libsvm's own loop."""
    kernel, filled = np.empty((len(inputs), len(inputs))), 0
    for block in in_blocks(inputs):
        kernel[filled : filled + len(block)] = rbf_kernel(block, inputs, gamma)
        filled += len(block)
    return kernel


def _rows_in_reach(
    centres: NDArray[np.integer], count: int
) -> tuple[NDArray[np.integer], NDArray[np.int32]]:
    """The rows that the windows at `centres` cover, and where the centres lie among those."""
    reach = centres[:, None] + np.arange(WINDOW) - WINDOW // 2
    kept = np.unique(reach.clip(0, count - 1))
    return kept, np.searchsorted(kept, centres).astype(np.int32)


def _calibrate(machine: Machine, held_out: Sequence[Protein]) -> tuple[Machine, float]:
    """Fit Platt's sigmoid, and find the threshold with the highest Youden's J."""
    known = [np.isfinite(protein.labels) for protein in held_out]
    pairs = list(zip(held_out, known, strict=True))
    labels = np.concatenate([protein.labels[mask] for protein, mask in pairs])
    margins = np.concatenate([machine.margins(protein.features, mask) for protein, mask in pairs])
    platt = LogisticRegression().fit(margins[:, None], labels)
    machine = replace(machine, slope=float(platt.coef_[0, 0]), intercept=float(platt.intercept_[0]))
    false, true, thresholds = roc_curve(labels, machine.probabilities(margins))
    best = 1 + (true - false)[1:].argmax()
    return replace(machine, threshold=float(thresholds[best])), float(
        roc_auc_score(labels, margins)
    )
