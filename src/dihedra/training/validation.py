"""How a network in training does on the proteins held out from it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import torch

from dihedra.evaluation.binary import Ranking
from dihedra.network.heads import DISTRIBUTIONS, average
from dihedra.network.network import Network
from dihedra.outputs import COUNTS, PROBABILITIES
from dihedra.training.corpus import Corpus
from dihedra.training.loss import terms

DEFAULT_THRESHOLD = 0.5


@dataclass(frozen=True)
class Validation:
    losses: dict[str, float]
    aucs: dict[str, float]
    thresholds: dict[str, float]  # those with the highest Matthews correlation

    def __str__(self) -> str:
        parts = [f"{name} {loss:.4f}" for name, loss in self.losses.items() if name not in COUNTS]
        return ", ".join([*parts, *(f"{name} AUC {auc:.3f}" for name, auc in self.aucs.items())])


@torch.no_grad()
def validate(
    network: Network, corpus: Corpus, scores: Collection[str], batch_residues: int
) -> Validation:
    network.eval()
    sums: defaultdict[str, list[torch.Tensor]] = defaultdict(list)
    pairs: defaultdict[str, list[torch.Tensor]] = defaultdict(list)
    for indices in corpus.plan(batch_residues, np.random.default_rng(0)):
        inputs, targets = corpus.batch(indices)
        mean = average(network(inputs))
        as_one = {
            k: ((v + 1e-30).log() if k in DISTRIBUTIONS else v)[None] for k, v in mean.items()
        }
        targets = {name: values for name, values in targets.items() if name in mean}
        for name, losses, known in terms(as_one, targets, scores):
            sums[name].append(torch.stack([(losses * known).sum(), known.sum()]))
        for name in targets.keys() & {*network.labels} - {*scores}:
            pairs[name].append(torch.stack([targets[name], mean[name].sigmoid()]))
        if {"disorder", "idr"} <= targets.keys():  # whole proteins, as in CAID's Disorder-PDB
            truth = targets["disorder"].where(targets["idr"].isfinite(), torch.nan)
            pairs["disorder_with_idr"].append(torch.stack([truth, mean["disorder"].sigmoid()]))
    aucs = {}
    thresholds = {name: DEFAULT_THRESHOLD for name in PROBABILITIES if name in network.labels}
    for name in sorted(pairs):
        marks, predicted = torch.cat(pairs[name], dim=1).cpu().numpy()
        if 0 in marks and 1 in marks:
            marked = np.isfinite(marks)
            curve = Ranking(marks[marked], predicted[marked]).curve()
            aucs[name] = curve.auc()
            if name in thresholds:
                thresholds[name] = round(curve.best_threshold(), 3)
    totals = {name: torch.stack(sums[name]).sum(0).tolist() for name in sorted(sums)}
    losses_by_task = {name: loss / count for name, (loss, count) in totals.items() if count}
    return Validation(losses_by_task, aucs, thresholds)
