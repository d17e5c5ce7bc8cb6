"""Muon for the hidden matrices, and AdamW for the rest."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from dihedra.network.network import Network
from dihedra.training.settings import Settings

MOMENTUM = 0.9
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # Jordan et al. 2024
NEWTON_SCHULZ_STEPS = 4
# Gives an update the size of AdamW's, so that one learning rate sets both.
UPDATE_SIZE = 0.2
# The output layers, biases and embeddings have further to go than the hidden matrices.
ADAM_PACE = 2


class Muon(torch.optim.Optimizer):
    """Updates matrices of one shape as a stack.

    PyTorch's own takes them one by one, and in bfloat16, which most processors only emulate.
    """

    def __init__(self, matrices: Iterable[Tensor], rates: dict[str, float]) -> None:
        by_shape = defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        super().__init__([{"params": alike} for alike in by_shape.values()], rates)

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            matrices = group["params"]
            gradient = torch.stack(
                [torch.zeros_like(m) if m.grad is None else m.grad for m in matrices]
            )
            state = self.state[matrices[0]]
            if not state:
                state["velocity"] = torch.zeros_like(gradient)
            velocity = state["velocity"].lerp_(gradient, 1 - MOMENTUM)
            update = _orthogonalise(gradient.lerp_(velocity, MOMENTUM)).contiguous()
            size = group["lr"] * UPDATE_SIZE * max(update.shape[1:]) ** 0.5
            torch._foreach_mul_(matrices, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_sub_(matrices, update.unbind(), alpha=size)


def optimisers(network: Network, settings: Settings) -> list[torch.optim.Optimizer]:
    hidden, rest = [], []
    for name, weights in network.named_parameters():
        *_, layer, kind = name.split(".")
        if kind == "matrix" and layer not in ("structure", "labels"):
            hidden.append(weights)
        else:
            rest.append(weights)
    rates = {"lr": settings.learning_rate, "weight_decay": settings.weight_decay}
    return [
        Muon(hidden, rates),
        torch.optim.AdamW(
            rest, ADAM_PACE * settings.learning_rate, (0.9, 0.98), weight_decay=0, fused=True
        ),
    ]


def _orthogonalise(stack: Tensor) -> Tensor:
    """Bring every singular value near 1."""
    if stack.shape[1] > stack.shape[2]:
        return _orthogonalise(stack.mT).mT
    a, b, c = NEWTON_SCHULZ
    stack = stack / (stack.square().sum((1, 2), keepdim=True).sqrt() + 1e-7)
    # Iterating on the small Gram matrix touches the wide one only twice.
    gram = stack @ stack.mT
    transform = diagonal = a * torch.eye(gram.shape[1], device=gram.device)
    for step in range(NEWTON_SCHULZ_STEPS):
        polynomial = torch.baddbmm(diagonal.add(gram, alpha=b), gram, gram, alpha=c)
        transform = polynomial @ transform if step else polynomial
        if step + 1 < NEWTON_SCHULZ_STEPS:
            gram = polynomial @ gram @ polynomial
    return transform @ stack
