"""From a member's raw numbers to distributions and values, and from members to their average."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from dihedra.grid import BIN_WIDTH, PHI, PSI, TAU, THETA, Angle
from dihedra.outputs import COUNTS
from dihedra.residues import AMINO_ACIDS, SS8_STATES

# Where the joint grid's components start out: helix, strand, left-handed helix, polyproline,
# bridge and glycine's corner.
BASINS = ((-63, -43), (-120, 135), (65, 30), (-70, 145), (-90, 0), (90, 180))
HARMONICS = 14
COUNT_MEAN, COUNT_SPREAD = 20.0, 8.0
AREAS = ("rsa", "rsa_assembly")
DISTRIBUTIONS = ("mixture", "phi", "psi", "theta", "tau", "ss8", "profile")

# Each (members, residues, ...). Distributions and labels are logits, with a grid a component for
# phi and psi. Areas and counts are in their units.
Estimates = dict[str, Tensor]


class Grids(nn.Module):
    """Logits (..., peaks, bins) as Fourier series, so that near bins learn together."""

    basis: Tensor

    def __init__(self, angle: Angle, peaks: Sequence[float]) -> None:
        super().__init__()
        centres = angle.start + BIN_WIDTH * (torch.arange(angle.bins) + 0.5)
        orders = torch.arange(1, HARMONICS + 1)[:, None]
        phases = orders * 2 * math.pi * (torch.arange(angle.bins) + 0.5) / angle.bins
        self.register_buffer("basis", torch.cat([phases.cos() / orders, phases.sin() / orders]))
        self.prior = nn.Parameter(3 * torch.deg2rad(centres - torch.tensor(peaks)[:, None]).cos())

    def forward(self, coefficients: Tensor, members: int) -> Tensor:
        series = coefficients.reshape(-1, 2 * HARMONICS) @ self.basis
        return series.reshape(members, -1, *map(int, self.prior.shape)) + self.prior


class StructureHeads(nn.Module):
    def __init__(self, components: int, members: int) -> None:
        super().__init__()
        self.members = members
        phi_peaks, psi_peaks = zip(*BASINS[:components], strict=True)
        grids = {
            "phi": Grids(PHI, phi_peaks),
            "psi": Grids(PSI, psi_peaks),
            "theta": Grids(THETA, [105]),
            "tau": Grids(TAU, [50]),
        }
        self.grids = nn.ModuleDict(grids)
        self.sizes = {
            **{name: len(head.prior) * 2 * HARMONICS for name, head in grids.items()},
            "mixture": components,
            "ss8": len(SS8_STATES),
            "profile": len(AMINO_ACIDS),
            **dict.fromkeys((*AREAS, *COUNTS), 1),
        }

    def forward(self, raw: Tensor) -> Estimates:
        parts = dict(zip(self.sizes, torch.split(raw, list(self.sizes.values()), 2), strict=True))
        parts |= {name: head(parts[name], self.members) for name, head in self.grids.items()}
        parts |= {name: _without(2, parts[name]) for name in ("theta", "tau", *AREAS, *COUNTS)}
        # Areas in assemblies are plentiful, so the area in the chain alone builds on them.
        parts["rsa"] = parts["rsa"] + parts["rsa_assembly"]
        parts |= {name: parts[name].sigmoid() for name in AREAS}
        return parts | {name: COUNT_MEAN + COUNT_SPREAD * parts[name] for name in COUNTS}


def average(estimates: Estimates) -> dict[str, Tensor]:
    """The members' mean, with distributions as probabilities: each (residues, ...).

    `phi` sums to each component's weight. Components are averaged one by one, so the joint grid
    keeps its size, and its marginals are the means of the members'.
    """
    values = dict(estimates)
    values |= {name: values[name].softmax(-1) for name in DISTRIBUTIONS}
    weights = values["mixture"][..., None]
    values["phi"] = values["phi"] * weights
    if len(weights) > 1:
        values["psi"] = values["psi"] * ((weights + 1e-12) / (weights + 1e-12).mean(0))
    return {name: v.mean(0) if len(v) > 1 else _without(0, v) for name, v in values.items()}


def _without(axis: int, values: Tensor) -> Tensor:
    """As `squeeze`, which ONNX would make a slow branch of. Axis 1 counts the residues."""
    sizes = [-1 if at == 1 else int(size) for at, size in enumerate(values.shape) if at != axis]
    return values.reshape(sizes)
