"""Embed a sequence."""

import numpy as np
from numpy.typing import NDArray

from dihedra.encoder import cache
from dihedra.encoder.spec import EncoderSpec
from dihedra.files import StrPath
from dihedra.residues import AMINO_ACIDS, encode
from dihedra.sessions import Graph

START_TOKEN, END_TOKEN = 0, 2
TOKENS = np.array([4 + "LAGVSERTIDPKQNFYMHWCX".index(letter) for letter in AMINO_ACIDS + "X"])


def tokenise(sequence: str) -> NDArray[np.int64]:
    """ESM-2's tokens, shape (1, L + 2)."""
    return np.array([[START_TOKEN, *TOKENS[encode(sequence)], END_TOKEN]], np.int64)


class Encoder:
    def __init__(self, spec: EncoderSpec, source: StrPath | None = None) -> None:
        remedy = "run `dihedra models remove`, and it will be made again"
        self._graph = Graph(cache.graph_path(spec), remedy)
        self._spec, self._source = spec, source

    def prepare(self) -> None:
        """Fill the cache, if need be. Call this before `embed`."""
        cache.prepare(self._spec, self._source)

    def embed(self, window: str, threads: int = 1) -> NDArray[np.float32]:
        """Shape (L, features), for up to `MAX_WINDOW` residues.

        Never batched: activations are quantised with one scale a tensor, so a protein's result
        would depend on its batch.
        """
        outputs = self._graph.run({"tokens": tokenise(window)}, ["embedding"], threads)
        return outputs["embedding"][0, 1:-1]
