"""How well each model agrees with the others."""

from functools import partial

import numpy as np

from dihedra.geometry import Floats
from dihedra.processes import batched_map
from dihedra.superposition import s_scores

# Beyond this many, each model is compared with an even sample, so that time grows linearly.
MOST_REFERENCES = 32
RESIDUES_A_BATCH = 5000


def agreements(traces: list[Floats], scores: Floats, workers: int) -> Floats:
    """Each model's mean S-score on the others, the better of which count for more.

    `traces` are CA atoms along the target, sorted by `scores`. NaN for a model that is alone.
    """
    count = min(len(traces), MOST_REFERENCES)
    chosen = np.linspace(0, len(traces) - 1, count).round().astype(int)
    compare = partial(_similarities, np.array([traces[index] for index in chosen]))
    rows = batched_map(compare, traces, lambda trace: len(trace) / RESIDUES_A_BATCH, workers)
    weights = scores[chosen] ** 2 * (chosen != np.arange(len(traces))[:, None])
    with np.errstate(invalid="ignore"):
        return np.asarray((np.array(list(rows)) * weights).sum(axis=1) / weights.sum(axis=1))


def _similarities(references: Floats, trace: Floats) -> Floats:
    scores = s_scores(trace, references, pieces=4, rounds=5)
    return np.asarray(np.nansum(scores, axis=1) / np.isfinite(references[..., 0]).sum(axis=1))
