"""Place the residues of a structure on a sequence, whatever their numbering, gaps or tags."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dihedra.residues import UNKNOWN, encode

Places = NDArray[np.intp]  # for each residue, its index in the sequence, or `NOWHERE`

NOWHERE = -1
SAME_PROTEIN = 0.9  # the share of identical residues
# A gap costs the same at any length, and nothing where the chain is broken.
MATCH, MISMATCH, GAP = 4, -4, -14


def place(residues: str, numbers: NDArray[np.integer], breaks: Places, sequence: str) -> Places:
    """`breaks` lists the residues that are not bonded to the one before."""
    if residues == sequence:
        return np.arange(len(sequence))
    # Numbers settle what letters cannot, such as which of three glycines is missing.
    steps = np.maximum(np.diff(numbers), 1)
    return _place(residues, tuple(steps.tolist()), tuple(breaks.tolist()), sequence).copy()


def identical(residues: str, places: Places, sequence: str) -> NDArray[np.bool_]:
    """Which residues lie on their own letter."""
    return np.asarray((places != NOWHERE) & (encode(residues) == encode(sequence)[places]))


def spread(
    values: NDArray[Any], places: Places, length: int, fill: object = np.nan
) -> NDArray[Any]:
    """Each residue's value at its place, and `fill` elsewhere."""
    result = np.full((length, *values.shape[1:]), fill, values.dtype)
    result[places[places != NOWHERE]] = values[places != NOWHERE]
    return result


@lru_cache(maxsize=256)
def _place(residues: str, steps: tuple[int, ...], breaks: tuple[int, ...], sequence: str) -> Places:
    by_number = _by_number(residues, steps, sequence)
    return _by_alignment(residues, breaks, sequence) if by_number is None else by_number


def _by_number(residues: str, steps: tuple[int, ...], sequence: str) -> Places | None:
    """The first place at which every residue fits, spaced as its number says."""
    offsets = np.cumsum([0, *steps])
    codes = encode(sequence)
    starts = np.arange(len(sequence) - offsets[-1])
    for code, offset in zip(encode(residues), offsets, strict=True):
        if not len(starts):
            break
        if code != UNKNOWN:
            starts = starts[codes[starts + offset] == code]
    return np.asarray(starts[0] + offsets) if len(starts) else None


def _by_alignment(residues: str, breaks: tuple[int, ...], sequence: str) -> Places:
    import gemmi

    scoring = gemmi.AlignmentScoring()
    scoring.match, scoring.mismatch, scoring.gapo, scoring.gape = MATCH, MISMATCH, GAP, 0
    openings = np.full(len(residues) + 1, GAP)
    openings[[0, *breaks, -1]] = 0
    result = gemmi.align_string_sequences([*sequence], [*residues], openings.tolist(), scoring)
    in_sequence, in_residues = (
        np.array([*result.add_gaps(text, which)]) != "-"
        for which, text in enumerate((sequence, residues), 1)
    )
    places = np.where(in_sequence, in_sequence.cumsum() - 1, NOWHERE)[in_residues]
    # What differs at either end is a tag, not a run of mutations.
    same = identical(residues, places, sequence)
    inside = np.maximum.accumulate(same) & np.maximum.accumulate(same[::-1])[::-1]
    return np.where(inside, places, NOWHERE)
