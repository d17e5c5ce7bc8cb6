"""What training minimises."""

from collections.abc import Collection, Iterator
from functools import cache

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from dihedra.network.heads import AREAS, COUNT_SPREAD, Estimates
from dihedra.outputs import COUNTS
from dihedra.residues import SS3_OF_SS8
from dihedra.training.dataset import BINNED

WEIGHTS = {
    "ramachandran": 0.5,
    "phi": 0.25,
    "psi": 0.25,
    "theta": 0.4,
    "tau": 0.6,
    "ss8": 1.0,
    "ss3": 1.0,
    "profile": 0.3,
    "rsa": 25.0,
    "rsa_assembly": 10.0,
    **dict.fromkeys(COUNTS, 0.3),
    "disorder": 1.0,
}
OTHER_WEIGHT = 0.25

# A task's name, its losses (members, residues, ...), and which of them have a target.
Term = tuple[str, Tensor, Tensor]


def terms(
    estimates: Estimates, targets: dict[str, Tensor], scores: Collection[str]
) -> Iterator[Term]:
    """`scores` are the real-valued labels. Masks stand in for selection, which stalls a GPU."""
    for name in sorted(targets.keys() - {*BINNED}):
        predicted, known = estimates[name], targets[name].isfinite()
        target = targets[name].nan_to_num().expand_as(predicted)
        if name == "profile":
            yield name, -(predicted.log_softmax(2) * target).sum(2), known[:, 0]
        elif name in COUNTS:
            loss = smooth_l1_loss(predicted, target, reduction="none", beta=COUNT_SPREAD)
            yield name, loss / COUNT_SPREAD, known
        elif name in (*AREAS, *scores):
            yield name, (predicted - target) ** 2, known
        else:
            yield name, binary_cross_entropy_with_logits(predicted, target, reduction="none"), known
    yield from _cross_entropies(estimates, targets)


def total(parts: Iterator[Term]) -> Tensor:
    """Summed over residues: each counts the same whatever else is in its batch."""
    sums = [
        (losses * known).sum() * (WEIGHTS.get(name, OTHER_WEIGHT) * len(known) / known.numel())
        for name, losses, known in parts
    ]
    return torch.stack(sums).sum()


def _cross_entropies(estimates: Estimates, targets: dict[str, Tensor]) -> Iterator[Term]:
    known = {name: targets[name] >= 0 for name in BINNED if name in targets}
    logs = {name: estimates[name].log_softmax(-1) for name in known}

    def picked(log: Tensor, name: str) -> Tensor:
        bins = targets[name].clamp(min=0)
        bins = bins[:, None] if log.ndim == 4 else bins
        return log.gather(-1, bins.expand(*log.shape[:-1], -1))

    for name in ("theta", "tau", "ss8"):
        if name in known:
            yield name, -picked(logs[name], name), known[name]
    if "ss8" in known:
        merged = logs["ss8"].exp() @ _same_ss3(logs["ss8"].device)
        yield "ss3", -picked(merged.clamp(min=1e-30).log(), "ss8"), known["ss8"]
    if "phi" in known and "psi" in known:
        weights = estimates["mixture"].log_softmax(-1)[..., None]
        phi, psi = picked(logs["phi"], "phi"), picked(logs["psi"], "psi")
        yield "phi", -(weights + phi).logsumexp(2), known["phi"]
        yield "psi", -(weights + psi).logsumexp(2), known["psi"]
        yield "ramachandran", -(weights + phi + psi).logsumexp(2), known["phi"] & known["psi"]


@cache
def _same_ss3(device: torch.device) -> Tensor:
    return torch.tensor([[float(a == b) for a in SS3_OF_SS8] for b in SS3_OF_SS8], device=device)
