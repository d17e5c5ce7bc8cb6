"""Run one of the papers' models. Its folder holds a card and `weights.safetensors`."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from safetensors import SafetensorError
from safetensors.numpy import load_file
from threadpoolctl import ThreadpoolController

from dihedra.card import Card
from dihedra.errors import DihedraError
from dihedra.models.base import Outputs, Resources
from dihedra.papers.dispredict import DisPredict2
from dihedra.papers.grids import M1, M2
from dihedra.papers.sources import ProfileSource
from dihedra.readers.sequences import Record

WEIGHTS = "weights.safetensors"

Method = M1 | M2 | DisPredict2
SomeMethod = TypeVar("SomeMethod", bound=Method)
METHODS: dict[str, type[Method]] = {"m1": M1, "m2": M2, "dispredict2": DisPredict2}


def read_method(folder: Path, method: type[SomeMethod]) -> SomeMethod:
    try:
        return method.load(load_file(folder / WEIGHTS))  # type: ignore[return-value]
    except (OSError, SafetensorError, KeyError, TypeError) as error:
        raise DihedraError(
            f"{folder / WEIGHTS} cannot be loaded: the model is damaged; install or train it again"
        ) from error


class PaperModel:
    def __init__(self, folder: Path, card: Card, resources: Resources) -> None:
        self._method = read_method(folder, METHODS[card.kind])
        self._profiles = ProfileSource(resources)
        self._threads = resources.threads
        self._libraries = ThreadpoolController()

    def prepare(self) -> None:
        """Nothing: only the records can tell whether an encoder is needed to estimate profiles."""

    def outputs(
        self, records: Iterable[Record], names: Sequence[str]
    ) -> Iterator[tuple[Record, Outputs]]:
        """With every output, named or not: they cost nothing more, and `ss3` needs three."""
        for record, profile in self._profiles(records):
            with self._libraries.limit(limits=self._threads, user_api="blas"):
                outputs = self._method(record.sequence, profile)
            yield record, outputs
