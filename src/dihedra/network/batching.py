"""Sort windows into padded batches."""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor

# With the encoder's two end tokens, a padded length is a multiple of this, as suits a GPU.
LENGTH_STEP = 32
END_TOKENS = 2


def padded_length(length: int) -> int:
    return length + -(length + END_TOKENS) % LENGTH_STEP


def batches_of(windows: Iterable[tuple[int, int]], residues: int) -> list[list[int]]:
    """From each window's index and length, to batches of indices that pad to one length."""
    alike = defaultdict(list)
    for index, length in windows:
        alike[padded_length(length)].append(index)
    return [
        indices[start : start + rows]
        for length, indices in sorted(alike.items())
        for rows in [max(1, round(residues / length))]
        for start in range(0, len(indices), rows)
    ]


def presence(lengths: Tensor, padded: int) -> Tensor:
    """Which places of a batch hold a residue: (B, padded)."""
    return torch.arange(padded, device=lengths.device) < lengths[:, None]
