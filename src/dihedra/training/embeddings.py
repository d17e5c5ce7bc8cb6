"""Embeddings for training on a processor, which is too slow to make them anew each epoch."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihedra.encoder.cache import cache_root
from dihedra.encoder.runtime import Encoder
from dihedra.encoder.spec import EncoderSpec
from dihedra.files import StrPath
from dihedra.parallel import ordered_map
from dihedra.training.shards import Shards


class Packed(NamedTuple):
    """An embedding in a byte a value: `low + step * codes`, with a range for each feature."""

    codes: NDArray[np.uint8]
    low: NDArray[np.float32]
    step: NDArray[np.float32]


def pack(embedding: NDArray[np.float32]) -> Packed:
    low = embedding.min(axis=0)
    step = np.maximum(embedding.max(axis=0) - low, 1e-6) / 255
    return Packed(np.rint((embedding - low) / step).astype(np.uint8), low, step)


class EmbeddingStore(Shards):
    def __init__(self, spec: EncoderSpec) -> None:
        super().__init__(cache_root() / "embeddings" / spec.key)
        self.spec = spec

    def __getitem__(self, window: str) -> Packed:
        return Packed(*self.read(window, Packed._fields))

    def fill(self, windows: Iterable[str], threads: int, source: StrPath | None = None) -> None:
        """Embed, in order, those windows that the store lacks."""
        if missing := self.missing(windows):
            encoder = Encoder(self.spec, source)
            encoder.prepare()
            results = ordered_map(
                lambda window: (window, pack(encoder.embed(window))._asdict()), missing, threads
            )
            self.write("Embedding", sum(map(len, missing)), results)

    def padded(self, windows: Sequence[str], length: int) -> NDArray[np.float32]:
        embedding = np.zeros((len(windows), length, self.spec.features), np.float32)
        for rows, window in zip(embedding, windows, strict=True):
            codes, low, step = self[window]
            np.multiply(codes, step, out=rows[: len(window)])
            rows[: len(window)] += low
        return embedding
