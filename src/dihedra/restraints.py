"""Bounds on phi and psi, for the residues whose grids are sharp and have one mode."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihedra.grid import BIN_WIDTH, PHI, PSI, Angle, Floats
from dihedra.regions import Columns

GRIDS = ("phi_grid", "psi_grid")
# Each atom's residue, relative to the angle's own.
ATOMS = {
    "phi": ((-1, "C"), (0, "N"), (0, "CA"), (0, "C")),
    "psi": ((0, "N"), (0, "CA"), (0, "C"), (1, "N")),
}
MODE_SMOOTHING = 5  # bins; narrower ripples are not modes


class Rule(NamedTuple):
    """Chosen on validation chains by benchmarks/restraints.py."""

    mass: float = 0.9  # the probability that the bounds hold
    widest: float = 40  # half-width, in degrees
    second_mode: float = 0.2  # the most that another peak may reach, as a share of the highest


RULE = Rule()


class Restraint(NamedTuple):
    position: int
    angle: str
    centre: float  # degrees, like the half-width
    half_width: float

    @property
    def deviation(self) -> float:
        """That of the normal distribution that has as much mass within the bounds."""
        from statistics import NormalDist

        return self.half_width / NormalDist().inv_cdf((1 + RULE.mass) / 2)


def restrain(columns: Columns, rule: Rule = RULE) -> list[Restraint]:
    """Phi and psi of each residue where both qualify, and that is not called disordered."""
    length = len(columns["phi_grid"])
    chosen = PHI.defined(length) & PSI.defined(length)
    if "disordered" in columns:
        chosen &= columns["disordered"] == 0
    bounds: dict[Angle, tuple[Floats, Floats]] = {}
    for angle in PHI, PSI:
        grid = columns[f"{angle.name}_grid"]
        bounds[angle] = _, half_widths = narrowest_arc(grid, rule.mass)
        chosen &= (half_widths <= rule.widest) & has_one_mode(grid, rule.second_mode)
    return [
        Restraint(index + 1, angle.name, float(centres[index]), float(half_widths[index]))
        for index in np.flatnonzero(chosen).tolist()
        for angle, (centres, half_widths) in bounds.items()
    ]


def numbered(
    columns: Columns, numbers: Sequence[str]
) -> Iterator[tuple[Restraint, list[tuple[str, str]]]]:
    """Restraints with each atom's residue number and name, less any on a residue with no number."""
    for restraint in restrain(columns):
        index = restraint.position - 1
        atoms = [(numbers[index + shift], name) for shift, name in ATOMS[restraint.angle]]
        if all(number for number, _ in atoms):
            yield restraint, atoms


def narrowest_arc(grid: Floats, mass: float) -> tuple[Floats, Floats]:
    """The centre and half-width of the fewest neighbouring bins that hold `mass`: each (L,)."""
    length, bins = grid.shape
    sums = np.cumsum(np.hstack([np.zeros((length, 1)), grid, grid]), axis=1)
    first, count = np.zeros(length), np.full(length, bins)
    rows = np.arange(length)
    for width in range(1, bins):
        held = sums[rows, width : width + bins] - sums[rows, :bins]
        done = held.max(axis=1) >= mass
        first[rows[done]], count[rows[done]] = held[done].argmax(axis=1), width
        rows = rows[~done]
    return (first + count / 2) * BIN_WIDTH % 360 - 180, count * BIN_WIDTH / 2


def has_one_mode(grid: Floats, second_mode: float) -> NDArray[np.bool_]:
    reach = MODE_SMOOTHING // 2
    smooth = np.sum([np.roll(grid, shift, axis=1) for shift in range(-reach, reach + 1)], axis=0)
    is_peak = (smooth > np.roll(smooth, 1, axis=1)) & (smooth >= np.roll(smooth, -1, axis=1))
    high = smooth > second_mode * smooth.max(axis=1, keepdims=True)
    return np.asarray((is_peak & high).sum(axis=1) == 1)
