"""The contacts that ESM-2's attention predicts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihedra import windows
from dihedra.encoder import cache
from dihedra.encoder.runtime import tokenise
from dihedra.encoder.spec import MAX_WINDOW, EncoderSpec
from dihedra.files import StrPath
from dihedra.sessions import Graph

# The head was fitted on pairs at least this far apart in the sequence.
LEAST_SEPARATION = 6
PAIRS_PER_RESIDUE = 3
WINDOW_OVERLAP = 384


class Contacts(NamedTuple):
    """The likeliest pairs of residues to have their CB atoms within 8 Å."""

    pairs: NDArray[np.intp]  # (2, n)
    probabilities: NDArray[np.float32]


class ContactPredictor:
    def __init__(self, spec: EncoderSpec, source: StrPath | None = None, threads: int = 1) -> None:
        path = cache.prepare(spec, source, contacts=True)
        self._graph = Graph(path, "run `dihedra models remove`, and it will be made again")
        self._threads = threads

    def probabilities(self, window: str) -> NDArray[np.float32]:
        """Shape (L, L), for up to `MAX_WINDOW` residues."""
        outputs = self._graph.run({"tokens": tokenise(window)}, ["contacts"], self._threads)
        return outputs["contacts"]

    def predict(self, sequence: str) -> Contacts:
        """In a longer sequence, only the pairs that share a window."""
        pairs, probabilities = [], []
        seen = 0
        for span in windows.split(len(sequence), MAX_WINDOW, WINDOW_OVERLAP):
            first, second = np.triu_indices(span.stop - span.start, LEAST_SEPARATION)
            new = second + span.start >= seen
            values = self.probabilities(sequence[span])[first[new], second[new]]
            best = np.argsort(-values, kind="stable")[: PAIRS_PER_RESIDUE * (span.stop - seen)]
            pairs.append(np.stack([first, second])[:, new][:, best] + span.start)
            probabilities.append(values[best])
            seen = span.stop
        return Contacts(np.hstack(pairs), np.concatenate(probabilities))
