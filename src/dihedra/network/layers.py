"""Layers over states (B, L, width).

`present` (B, L, 1) is 1 for a residue and 0 for padding, which never reaches a residue's result.
It is None for a single window.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dihedra.network.shape import TrunkShape

KERNEL = 9
STRIDE = 4
HEAD_WIDTH = 32


class Dense(nn.Module):
    """A linear layer whose matrix is laid out as ONNX wants it, and so keeps its name there."""

    def __init__(self, inputs: int, outputs: int, gain: float = 0.6) -> None:
        super().__init__()
        self.matrix = nn.Parameter(torch.randn(inputs, outputs) * gain / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, hidden: Tensor) -> Tensor:
        if torch.onnx.is_in_onnx_export():
            return hidden @ self.matrix + self.bias
        return functional.linear(hidden, self.matrix.T, self.bias)


class Block(nn.Module):
    """Mixes each channel along the chain, then the channels of each position."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.along = nn.Conv2d(width, width, (1, KERNEL), padding=(0, KERNEL // 2), groups=width)
        self.across = nn.Sequential(
            nn.LayerNorm(width),
            Dense(width, 2 * width),
            nn.SiLU(),
            nn.Dropout(dropout),
            Dense(2 * width, width),
        )

    def forward(self, hidden: Tensor, present: Tensor | None) -> Tensor:
        # As a channels-last image, which needs no copy and has by far the fastest CPU kernel.
        image = _masked(hidden, present).unsqueeze(1).permute(0, 3, 1, 2)
        local = self.along(image).permute(0, 2, 3, 1).reshape(hidden.shape)
        update: Tensor = self.across(hidden + local)
        return hidden + update


class Attention(nn.Module):
    """Carries context across the whole window."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = max(1, width // HEAD_WIDTH // 2)
        self.norm = nn.LayerNorm(width)
        self.roles = Dense(width, 3 * self.heads * HEAD_WIDTH)
        self.out = Dense(self.heads * HEAD_WIDTH, width)

    def forward(self, hidden: Tensor, present: Tensor | None) -> Tensor:
        batch = 1 if present is None else len(hidden)
        roles = self.roles(self.norm(hidden)).reshape(batch, -1, 3 * self.heads, HEAD_WIDTH)
        query, key, value = roles.transpose(1, 2).split(self.heads, dim=1)
        keys = None if present is None else present.transpose(1, 2)[:, None] > 0
        mixed = functional.scaled_dot_product_attention(
            query, key, value, keys, scale=HEAD_WIDTH**-0.5
        )
        update: Tensor = self.out(mixed.transpose(1, 2).reshape(batch, -1, self.heads * HEAD_WIDTH))
        return hidden + update


class Coarse(nn.Module):
    """Works on `STRIDE` residues as one position: it sees further, at a fraction of the cost."""

    def __init__(self, shape: TrunkShape, dropout: float) -> None:
        super().__init__()
        self.width, inner = shape.width, shape.coarse_width
        self.merge = Dense(STRIDE * shape.width, inner)
        layers: list[nn.Module] = [Block(inner, dropout) for _ in range(shape.coarse_blocks)]
        layers.insert(len(layers) // 2, Attention(inner))
        self.layers = nn.ModuleList(layers)
        self.spread = nn.Sequential(nn.LayerNorm(inner), Dense(inner, STRIDE * shape.width))

    def forward(self, hidden: Tensor, present: Tensor | None) -> Tensor:
        batch, length = 1 if present is None else len(hidden), hidden.shape[1]
        # Where the groups start is random in training, so that it comes to matter little.
        before = int(torch.randint(STRIDE, ())) if self.training else 0
        padding = (0, 0, before, (STRIDE - (length + before) % STRIDE) % STRIDE)
        groups = functional.pad(_masked(hidden, present), padding)
        state = self.merge(groups.reshape(batch, -1, STRIDE * self.width))
        if present is not None:
            present = functional.pad(present, padding).reshape(batch, -1, STRIDE).amax(2, True)
        for layer in self.layers:
            state = layer(state, present)
        update: Tensor = self.spread(state).reshape(batch, -1, self.width)
        return hidden + update[:, before : before + length]


class Trunk(nn.Module):
    def __init__(self, shape: TrunkShape, dropout: float) -> None:
        super().__init__()
        layers: list[nn.Module] = [Block(shape.width, dropout) for _ in range(shape.blocks)]
        layers.insert(shape.blocks // 2, Coarse(shape, dropout))
        self.layers = nn.ModuleList(layers)
        self.norm = nn.LayerNorm(shape.width)

    def forward(self, hidden: Tensor, present: Tensor | None) -> Tensor:
        for layer in self.layers:
            hidden = layer(hidden, present)
        states: Tensor = self.norm(hidden)
        return states


def _masked(hidden: Tensor, present: Tensor | None) -> Tensor:
    return hidden if present is None else hidden * present
