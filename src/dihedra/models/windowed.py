"""Run a network on windows of each protein, and join the results."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dihedra import windows
from dihedra.encoder.spec import MAX_WINDOW
from dihedra.models.base import Outputs
from dihedra.readers.sequences import Record

WINDOW_OVERLAP = 192


class Window(NamedTuple):
    record: Record
    span: slice

    @property
    def residues(self) -> str:
        return self.record.sequence[self.span]


Results = list[tuple[Window, Outputs]]


class WindowedModel(ABC):
    @abstractmethod
    def _run_all(self, todo: Iterator[Window], names: Sequence[str]) -> Iterator[Results]:
        """Every window's outputs, in order."""

    def outputs(
        self, records: Iterable[Record], names: Sequence[str]
    ) -> Iterator[tuple[Record, Outputs]]:
        todo = (
            Window(record, span)
            for record in records
            for span in windows.split(len(record.sequence), MAX_WINDOW, WINDOW_OVERLAP)
        )
        whole: Outputs = {}
        for results in self._run_all(todo, names):
            for (record, span), piece in results:
                length = len(record.sequence)
                if span == slice(0, length):
                    yield record, piece
                    continue
                weights = windows.fade(span, length, WINDOW_OVERLAP)
                for name, values in piece.items():
                    if span.start == 0:
                        whole[name] = np.zeros((length, *values.shape[1:]), np.float32)
                    whole[name][span] += (values.T * weights).T
                if span.stop == length:
                    yield record, whole
                    whole = {}
