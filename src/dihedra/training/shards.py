"""Arrays on disk, keyed by sequence, so that nothing slow is worked out twice."""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import save_file

from dihedra.files import staged
from dihedra.progress import progress_bar

SEQUENCES_PER_SHARD = 64

Arrays = dict[str, NDArray[Any]]


class Shards:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._shards: dict[str, Any] = {}
        for path in folder.glob("*.safetensors"):
            self._open(path)

    def __contains__(self, sequence: str) -> bool:
        return _digest(sequence) in self._shards

    def read(self, sequence: str, names: Iterable[str]) -> list[NDArray[Any]]:
        key = _digest(sequence)
        return [self._shards[key].get_tensor(f"{key}.{name}") for name in names]

    def missing(self, sequences: Iterable[str]) -> list[str]:
        return [sequence for sequence in dict.fromkeys(sequences) if sequence not in self]

    def write(self, task: str, residues: int, results: Iterator[tuple[str, Arrays]]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with progress_bar(task, residues, "residues") as advance:
            while shard := dict(islice(results, SEQUENCES_PER_SHARD)):
                tensors = {
                    f"{_digest(sequence)}.{name}": array
                    for sequence, arrays in shard.items()
                    for name, array in arrays.items()
                }
                path = self.folder / f"{_digest(' '.join(shard))}.safetensors"
                with staged(path) as draft:
                    save_file(tensors, draft)
                self._open(path)
                advance(sum(map(len, shard)))

    def _open(self, path: Path) -> None:
        shard: Any = safe_open(path, "np")
        names = shard.keys()
        self._shards.update({name.partition(".")[0]: shard for name in names})


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
