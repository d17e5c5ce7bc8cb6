"""What every kind of model has in common."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from dihedra.files import StrPath
from dihedra.outputs import Array
from dihedra.readers.sequences import Record

Outputs = dict[str, Array]  # a row a residue


@dataclass(frozen=True)
class Resources:
    threads: int
    device: str = "auto"
    encoder_dir: StrPath | None = None
    # Where the papers' models get their profiles.
    profiles: tuple[StrPath, ...] = ()
    database: StrPath | None = None


class Model(Protocol):
    def prepare(self) -> None:
        """Do now whatever slow set-up the first prediction would."""

    def outputs(
        self, records: Iterable[Record], names: Sequence[str]
    ) -> Iterator[tuple[Record, Outputs]]:
        """Stream each record, in order, with the named outputs for its whole sequence."""
