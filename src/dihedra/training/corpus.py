"""Examples as flat tensors on the training device, and batches cut from them."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dihedra.network.batching import batches_of, padded_length, presence
from dihedra.network.network import Inputs
from dihedra.residues import UNKNOWN, encode
from dihedra.training.dataset import BINNED, Example

# From a batch's windows, residues (B, L) and lengths (B,) to its embedding, if there is one.
Embed = Callable[[Sequence[str], Tensor, Tensor], Tensor | None]
UNKNOWN_SHARE = 0.002


class Batch(NamedTuple):
    inputs: Inputs
    # A row a place. Bins (B * L, draws) are -1 where unknown or padded, and other values NaN.
    targets: dict[str, Tensor]


class Corpus:
    def __init__(self, examples: Iterable[Example], embed: Embed, device: torch.device) -> None:
        kept = list(examples)
        self.windows = [example.window for example in kept]
        self.lengths = np.array([len(window) for window in self.windows], np.int64)
        self.residues = int(self.lengths.sum())
        starts = self.lengths.cumsum() - self.lengths
        columns: dict[str, np.ndarray] = {}
        for start, example in zip(starts.tolist(), kept, strict=True):
            for name, values in example.targets.items():
                if name in BINNED and values.ndim == 1:
                    values = np.nan_to_num(values, nan=-1)[:, None]
                if name not in columns:  # with one more row, for padding to point at
                    shape = (self.residues + 1, *values.shape[1:])
                    blank = np.int8(-1) if name in BINNED else np.float16(np.nan)
                    columns[name] = np.full(shape, blank)
                columns[name][start : start + len(values)] = values
        self.targets = {
            name: torch.from_numpy(columns[name]).to(device) for name in sorted(columns)
        }
        self._codes = torch.from_numpy(encode("".join(self.windows) + "X")).to(device)
        protein_lengths = [example.protein_length for example in kept]
        places = np.column_stack([starts, self.lengths, protein_lengths]).astype(np.int64)
        self._places, self._embed, self._device = torch.from_numpy(places), embed, device

    def plan(self, residues: int, rng: np.random.Generator) -> list[list[int]]:
        """Every window once, in random batches of about that many residues."""
        order = rng.permutation(len(self.lengths))
        return batches_of(zip(order.tolist(), self.lengths[order].tolist(), strict=True), residues)

    def batch(self, indices: list[int], mutation: float = 0) -> Batch:
        """`mutation` is the largest share of a window to redraw from its profile."""
        places = self._places[indices].to(self._device, non_blocking=True)
        starts, lengths, protein_lengths = places.unbind(1)
        padded = padded_length(int(self.lengths[indices[0]]))
        present = presence(lengths, padded)
        rows = starts[:, None] + torch.arange(padded, device=self._device)
        rows = rows.where(present, self.residues).flatten()
        targets = {
            name: values[rows].long() if name in BINNED else values[rows].float()
            for name, values in self.targets.items()
        }
        residues = self._codes[rows].long().reshape(present.shape)
        if mutation and "profile" in targets:
            residues = _mutated(residues, targets["profile"], mutation)
        embedding = self._embed([self.windows[index] for index in indices], residues, lengths)
        inputs = Inputs(residues, protein_lengths.float(), embedding, present[..., None].float())
        return Batch(inputs, targets)


def _mutated(residues: Tensor, profile: Tensor, most: float) -> Tensor:
    """Made-up homologues: they fold alike, so a network cannot get by with memorising sequences."""
    profile = torch.unflatten(profile, 0, residues.shape)
    lots = torch.rand(3, *residues.shape, device=residues.device)
    drawn = (profile.cumsum(2)[..., :-1] < lots[0, ..., None]).sum(2)
    changed = (lots[1] < most * lots[2, :, :1]) & profile[..., 0].isfinite()
    # Real sequences have unknown residues too.
    return drawn.where(changed, residues).masked_fill(lots[1] > 1 - UNKNOWN_SHARE, UNKNOWN)
