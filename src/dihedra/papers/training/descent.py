"""Fit a `Perceptron`: pre-train it as stacked sparse auto-encoders, then refine it as a whole."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy, mse_loss

from dihedra.papers.perceptron import Floats, Perceptron, windows
from dihedra.training.optimiser import Muon

Loss = Callable[[Tensor, Tensor], Tensor]  # of a batch's linear outputs and its targets

HIDDEN = (150, 150, 150)
BATCH = 2048
FEWEST_STEPS_AN_EPOCH = 20
LEARNING_RATE = 0.02
WEIGHT_DECAY = 0.02
WARM_UP = 0.02
PRETRAINING_BATCH, PRETRAINING_STEPS, PRETRAINING_RATE = 256, 60, 0.01
SPARSITY, SPARSITY_WEIGHT = 0.2, 1.0


class Examples:
    """Windows and targets of many chains. Residues are stored once, and windows cut on demand."""

    def __init__(self, features: Sequence[Floats], targets: Sequence[Floats], width: int) -> None:
        def joined(arrays: Sequence[Floats], filler: float) -> Floats:
            gap = np.full((width // 2, arrays[0].shape[1]), filler, np.float32)
            return np.vstack([piece for array in arrays for piece in (array, gap)])

        self.windows = windows(joined(features, 0), width)
        self.targets = joined(targets, np.nan)
        self.rows = np.flatnonzero(np.isfinite(self.targets).any(axis=1))

    def batches(self, size: int, rng: np.random.Generator) -> Iterator[tuple[Tensor, Tensor]]:
        """Without end, in a new order each epoch."""
        while True:
            for rows in np.array_split(rng.permutation(self.rows), max(1, len(self.rows) // size)):
                yield torch.from_numpy(self.windows[rows]), torch.from_numpy(self.targets[rows])


def fit(examples: Examples, outputs: int, loss: Loss, epochs: float, seed: int) -> Perceptron:
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    sizes = (examples.windows.shape[1], *HIDDEN, outputs)
    layers = [nn.Linear(*pair) for pair in pairwise(sizes)]
    for depth in range(len(HIDDEN)):
        _pretrain(layers[: depth + 1], examples.batches(PRETRAINING_BATCH, rng))

    size = max(1, min(BATCH, len(examples.rows) // FEWEST_STEPS_AN_EPOCH))
    steps = max(1, round(epochs * (len(examples.rows) // size)))
    optimisers = [
        Muon([layer.weight for layer in layers], {"weight_decay": WEIGHT_DECAY}),
        torch.optim.Adam([layer.bias for layer in layers], fused=True),
    ]
    for step, (inputs, targets) in enumerate(islice(examples.batches(size, rng), steps)):
        loss(layers[-1](_encode(layers[:-1], inputs)), targets).backward()  # type: ignore[no-untyped-call]
        rate = LEARNING_RATE * min((step + 1) / (WARM_UP * steps), 1 - step / steps)
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = rate
            optimiser.step()
            optimiser.zero_grad()
    return _as_sigmoid_layers(layers)


def _encode(layers: Sequence[nn.Linear], values: Tensor) -> Tensor:
    """Each unit is 4 sigmoid(x) - 2: centred, and of slope 1, it learns in far fewer steps."""
    for layer in layers:
        values = layer(values).sigmoid().mul(4).sub_(2)
    return values


def _pretrain(stack: Sequence[nn.Linear], batches: Iterator[tuple[Tensor, Tensor]]) -> None:
    """Teach the top layer to keep its input, with each unit on for about `SPARSITY` of the time."""
    layer = stack[-1]
    decoder = nn.Linear(layer.out_features, layer.in_features)
    parameters = [*layer.parameters(), *decoder.parameters()]
    optimiser = torch.optim.Adam(parameters, PRETRAINING_RATE, fused=True)
    wanted = torch.full((layer.out_features,), SPARSITY)
    for inputs, _ in islice(batches, PRETRAINING_STEPS):
        with torch.no_grad():
            inputs = _encode(stack[:-1], inputs)
        codes = _encode([layer], inputs)
        density = binary_cross_entropy((codes.mean(0) + 2) / 4, wanted)
        optimiser.zero_grad()
        (mse_loss(decoder(codes), inputs) + SPARSITY_WEIGHT * density).backward()  # type: ignore[no-untyped-call]
        optimiser.step()


def _as_sigmoid_layers(layers: Sequence[nn.Linear]) -> Perceptron:
    """The same function with plain sigmoid units, rounded as it will be stored."""
    plain = []
    for depth, layer in enumerate(layers):
        weights, biases = layer.weight.detach().numpy().T, layer.bias.detach().numpy()
        if depth:
            weights, biases = 4 * weights, biases - 2 * weights.sum(axis=0)
        plain.append(np.vstack([weights, biases]))
    return Perceptron.load(Perceptron(plain).tensors())
