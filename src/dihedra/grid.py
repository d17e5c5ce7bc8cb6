"""Five-degree grids of angle probabilities, and what is derived from them.

A grid has shape (L, bins) and rows that sum to 1. Probability is taken as even within a bin.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]

BIN_WIDTH = 5
CONFIDENCE_RADIUS = 20
ENTROPY_WINDOW = 21


@dataclass(frozen=True)
class Angle:
    name: str
    circular: bool
    residues_before: int  # how many neighbours the angle needs on each side
    residues_after: int

    @property
    def start(self) -> int:
        return -180 if self.circular else 0

    @property
    def bins(self) -> int:
        return (180 - self.start) // BIN_WIDTH

    def bin_of(self, degrees: Floats) -> NDArray[np.intp]:
        """Bins are closed on the left; +180 wraps to the first. -1 for NaN."""
        bins = np.floor((degrees - self.start) / BIN_WIDTH)
        bins = bins % self.bins if self.circular else np.minimum(bins, self.bins - 1)
        return np.nan_to_num(bins, nan=-1).astype(np.intp)

    def error(self, first: Floats, second: Floats) -> Floats:
        """The absolute difference, the short way round."""
        difference = first - second
        return np.abs((difference + 180) % 360 - 180 if self.circular else difference)

    def defined(self, lengths: int | Sequence[int]) -> NDArray[np.bool_]:
        """Which residues have this angle, of an unbroken chain or of several laid end to end."""
        before, after = neighbours(lengths)
        return (before >= self.residues_before) & (after >= self.residues_after)

    def point_estimate(self, grid: Floats) -> Floats:
        """The angle with the least expected error: shape (L,)."""
        # The expected error's slope is the mass behind a point less the mass ahead of it. That is
        # linear within a bin, so each minimum, where it rises through zero, has a closed form.
        below = _cumulative(grid.T)
        slope: Floats
        if self.circular:
            half = self.bins // 2
            slope = 1 - 2 * (below[half:-1] - below[:half])
            slope = np.vstack([slope, -slope, slope[:1]])
        else:
            slope = 2 * below - 1
        falling = slope < 0
        bins, rows = np.divmod(np.flatnonzero(falling[:-1] > falling[1:]), len(grid))
        left, right = slope[bins, rows], slope[bins + 1, rows]
        offset = left / (left - right)
        places = np.zeros(len(grid))
        places[rows] = bins + offset
        # Few residues have several minima to compare.
        torn = np.bincount(rows)[rows] > 1
        residues, columns = np.unique(rows[torn], return_inverse=True)
        error = slope[:, residues].cumsum(axis=0)[bins[torn], columns]
        error -= (left * (1 - offset) / 2)[torn]
        worst_first = np.flatnonzero(torn)[np.argsort(-error, kind="stable")]
        places[rows[worst_first]] = (bins + offset)[worst_first]  # the last to be written stays
        return self.start + BIN_WIDTH * places

    def confidence(self, grid: Floats, estimate: Floats) -> Floats:
        """The probability of lying within `CONFIDENCE_RADIUS` of `estimate`: shape (L,)."""
        reach = CONFIDENCE_RADIUS // BIN_WIDTH
        own_bin, offset = np.divmod((estimate - self.start) / BIN_WIDTH, 1)
        near = own_bin.astype(np.intp) + np.arange(-reach, reach + 1)[:, None]
        masses = grid[np.arange(len(grid)), near % self.bins]
        if not self.circular:
            masses *= (near >= 0) & (near < self.bins)
        mass = masses.sum(axis=0) - offset * masses[0] - (1 - offset) * masses[-1]
        return np.asarray(mass.clip(0, 1))


PHI = Angle("phi", circular=True, residues_before=1, residues_after=0)
PSI = Angle("psi", circular=True, residues_before=0, residues_after=1)
THETA = Angle("theta", circular=False, residues_before=1, residues_after=1)
TAU = Angle("tau", circular=True, residues_before=2, residues_after=1)
ANGLES = (PHI, PSI, THETA, TAU)


def neighbours(lengths: int | Sequence[int]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """How many residues of its own chain come before and after each, for chains laid end to end."""
    sizes = np.atleast_1d(lengths)
    ends = np.repeat(sizes.cumsum(), sizes)
    after = ends - 1 - np.arange(len(ends))
    return np.repeat(sizes, sizes) - 1 - after, after


def entropy(grid: Floats) -> Floats:
    """From 0 (one bin) to 1 (even): shape (L,)."""
    logs = np.log(grid, out=np.zeros_like(grid), where=grid > 0)
    return np.asarray(-(grid * logs).sum(axis=1) / np.log(grid.shape[1]))


def window_mean(values: Floats, width: int = ENTROPY_WINDOW) -> Floats:
    """The mean over a centred window, cut at the ends, leaving out NaN: shape (L,)."""
    known, kernel = np.isfinite(values), np.ones(width)
    centred = slice(width // 2, width // 2 + len(values))
    sums = np.convolve(np.where(known, values, 0), kernel)[centred]
    with np.errstate(invalid="ignore"):
        return np.asarray(sums / np.convolve(known, kernel)[centred])


def mixture_factors(mixture: Floats) -> tuple[Floats, Floats]:
    """Split rows of the `ramachandran` column into phi and psi factors, each (..., components, 72).

    The joint grid is the sum over components of the outer product of the two. A phi factor sums
    to its component's weight, and a psi factor to 1.
    """
    factors = mixture.reshape(*mixture.shape[:-1], 2, -1, PHI.bins)
    return factors[..., 0, :, :], factors[..., 1, :, :]


def _cumulative(values: Floats) -> Floats:
    """From (bins, L) to the sums up to each bin edge, (bins + 1, L)."""
    sums = np.zeros((len(values) + 1, values.shape[1]), values.dtype)
    # `cumsum` adds one number at a time; this adds all residues at once.
    for row, before, after in zip(values, sums, sums[1:], strict=False):
        np.add(before, row, out=after)
    return sums
