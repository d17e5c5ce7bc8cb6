"""Bin accuracies, chain by chain, so that two methods can be compared on the same draws."""

from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from dihedra.evaluation.bootstrap import Figure, figures
from dihedra.grid import ANGLES
from dihedra.papers import first_stage
from dihedra.papers.grids import GRIDS
from dihedra.papers.perceptron import Floats
from dihedra.papers.reproduce.study import DRAWS

NAMES = [angle.name for angle in ANGLES]
# Shape (chains, angles, 3): residues that have the angle, right bins, and bins in the top five.
Tally = NDArray[np.integer]


def tally(chains: Iterable[tuple[Mapping[str, Floats], Floats]], merged: int = 1) -> Tally:
    """From each chain's grids and true 5-degree bins, with `merged` of those bins taken as one."""
    counts = []
    for grids, bins in chains:
        for angle, name, truth in zip(ANGLES, GRIDS, bins.T // merged, strict=True):
            grid = grids[name].reshape(len(truth), angle.bins // merged, -1).sum(axis=2)
            (rows,) = np.nonzero(np.isfinite(truth))
            place = (grid[rows] >= grid[rows, truth[rows].astype(int), None]).sum(axis=1)
            counts.append([len(rows), (place == 1).sum(), (place <= 5).sum()])
    return np.reshape(counts, (-1, len(ANGLES), 3))


def point_grids(values: Floats) -> dict[str, Floats]:
    """The first stage's angles, each as a grid that is certain of its bin."""
    degrees = first_stage.angles(values)
    return {
        name: np.eye(angle.bins, dtype=np.float32)[angle.bin_of(degrees[angle.name])]
        for angle, name in zip(ANGLES, GRIDS, strict=True)
    }


def cells(counts: Tally, top_five: bool = True) -> list[str]:
    return [
        accuracy(right / total, five / total if top_five else None)
        for total, right, five in counts.sum(axis=0)
    ]


def accuracy(right: float, top_five: float | None = None) -> str:
    return f"{right:.3f}" + ("" if top_five is None else f" ({top_five:.3f})")


def gains(counts: Tally, baseline: Tally) -> dict[str, Figure]:
    """How much more often the bin is right than in `baseline`: by angle, and as their `mean`."""

    def statistics(repeats: NDArray[np.integer]) -> dict[str, float]:
        gain = repeats @ (counts - baseline)[..., 1] / (repeats @ counts[..., 0])
        return {**dict(zip(NAMES, gain, strict=True)), "mean": gain.mean()}

    found = figures("", statistics, len(counts), int(counts[:, 0, 0].sum()), DRAWS)
    return {figure.metric: figure for figure in found}
