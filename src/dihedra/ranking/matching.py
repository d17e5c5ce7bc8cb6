"""Whether a model is of a given protein, and how the two differ."""

from typing import NamedTuple

import numpy as np

from dihedra.alignment import NOWHERE, SAME_PROTEIN, Places, identical
from dihedra.geometry import breaks
from dihedra.readers.structures import Trace

LONGEST_TAG = 40
WORD = 6


class Fit(NamedTuple):
    places: Places
    matches: int
    varies: bool  # by a substitution, an insertion, or a deletion where its chain is whole


def fit(trace: Trace, sequence: str) -> Fit | None:
    """Where the model lies on the sequence, unless it is of another protein."""
    if trace.sequence == sequence:
        return Fit(np.arange(len(sequence)), len(sequence), varies=False)
    if not _share_a_word(trace.sequence, sequence):
        return None
    places = trace.place_on(sequence)
    matches = int(identical(trace.sequence, places, sequence).sum())
    after, _, extra, absent = _gaps(places, len(sequence))
    # A model may leave residues out, but not close its chain over them or have others instead.
    whole = ~np.isin(after, breaks(trace.backbone))
    rivals = np.minimum(extra, absent)
    changes = len(after) - 1 - matches + np.where(whole, absent, rivals)[1:-1].sum()
    ends = rivals[[0, -1]]
    changes += ends[ends > LONGEST_TAG].sum()
    # Two proteins may have a tag or a motif in common, but not most of the shorter one.
    shorter = min(len(trace), len(sequence))
    if matches < SAME_PROTEIN * (matches + changes) or 2 * matches <= shorter:
        return None
    return Fit(places, matches, varies=bool(changes or ends.any() or extra[1:-1].any()))


def completed(sequence: str, residues: str, places: Places) -> str:
    """With those of a model's residues that lie where the sequence has nothing."""
    for after, place, extra, absent in np.transpose(_gaps(places, len(sequence)))[::-1]:
        if extra and not absent:
            sequence = sequence[:place] + residues[after - extra : after] + sequence[place:]
    return sequence


def _gaps(places: Places, length: int) -> tuple[Places, Places, Places, Places]:
    """For each placed residue and then the end: its index and its place, and how many residues of
    the model and of the sequence were passed over to reach it."""
    placed = np.flatnonzero(places != NOWHERE)
    own, theirs = np.append(placed, len(places)), np.append(places[placed], length)
    return own, theirs, np.diff(own, prepend=-1) - 1, np.diff(theirs, prepend=-1) - 1


def _share_a_word(residues: str, sequence: str) -> bool:
    """A quick test that any two forms of one protein pass, and few pairs of different ones."""
    size = min(WORD, len(residues), len(sequence))
    return any(residues[at : at + size] in sequence for at in range(len(residues) - size + 1))
