"""Correct a trained network with a few numbers that are fitted on the validation proteins."""

from collections.abc import Collection

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from dihedra.network.network import Network
from dihedra.training.corpus import Corpus
from dihedra.training.validation import validate

SHARPNESSES = (1.0, 0.96, 0.92, 0.88, 0.84)
# The logits that each loss depends on.
_LOGITS = {
    "ramachandran": ("mixture", "phi", "psi"),
    "theta": ("theta",),
    "tau": ("tau",),
    "ss8": ("ss8",),
}
# As firmly as this many residues would, this holds `disorder` to what training made of it.
PRIOR_RESIDUES = 500


@torch.no_grad()
def soften(network: Network, corpus: Corpus, scores: Collection[str], batch_residues: int) -> None:
    """A network is surer of new proteins than it should be: scale its logits down to fit."""
    trained = {name: weights.clone() for name, weights in network.state_dict().items()}

    def scale(factors: dict[str, float]) -> None:
        network.load_state_dict(trained)
        by_logit = {logit: factors[task] for task in factors for logit in _LOGITS[task]}
        columns = [
            by_logit.get(n, 1) for n, size in network.heads.sizes.items() for _ in range(size)
        ]
        for name, weights in network.named_parameters():
            if ".structure." in name:
                weights.mul_(weights.new_tensor(columns))
            elif name.endswith(".prior"):
                weights.mul_(by_logit.get(name.split(".")[-2], 1))

    trials = {}
    for factor in SHARPNESSES:
        scale(dict.fromkeys(_LOGITS, factor))
        trials[factor] = validate(network, corpus, scores, batch_residues).losses
    tasks = [task for task in _LOGITS if task in trials[1]]
    scale({task: min((trials[f][task], f) for f in SHARPNESSES)[1] for task in tasks})


@torch.no_grad()
def blend_disorder(network: Network, corpus: Corpus, batch_residues: int) -> None:
    """Refit `disorder`, from its own logit and that of `idr`, on proteins that have both labels.

    Most disorder labels are loops missing from crystals, but users bring whole proteins.
    """
    if not {"disorder", "idr"} <= corpus.targets.keys() & {*network.labels}:
        return
    network.eval()
    rows = []
    for indices in corpus.plan(batch_residues, np.random.default_rng(0)):
        inputs, targets = corpus.batch(indices)
        estimates = network(inputs)
        logits = [estimates[name].mean(0) for name in ("disorder", "idr")]
        table = torch.stack([*logits, torch.ones_like(logits[0]), targets["disorder"]], dim=1)
        rows.append(table[(targets["disorder"] + targets["idr"]).isfinite()])
    table = torch.cat(rows).cpu().double()
    own, other, shift = _logistic_fit(table[:, :3], table[:, 3]).tolist()
    disorder, idr = network.labels.index("disorder"), network.labels.index("idr")
    for name, weights in network.named_parameters():
        if ".labels." in name:
            blend = own * weights[..., disorder] + other * weights[..., idr]
            weights[..., disorder] = blend + shift * name.endswith(".bias")


def _logistic_fit(features: Tensor, truth: Tensor) -> Tensor:
    start = torch.eye(features.shape[1], dtype=features.dtype)[0]
    weights = start.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([weights], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        misfit = binary_cross_entropy_with_logits(features @ weights, truth, reduction="sum")
        value = misfit + PRIOR_RESIDUES / 2 * (weights - start).square().sum()
        torch.autograd.backward(value)
        return value

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    return weights.detach()
