"""Our networks in ONNX Runtime, on every core."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np

from dihedra.card import DISORDER_NETWORK, NETWORK, Card
from dihedra.encoder.runtime import Encoder
from dihedra.models.base import Outputs, Resources
from dihedra.models.windowed import Results, Window, WindowedModel, grouped
from dihedra.outputs import PROBABILITIES
from dihedra.parallel import ordered_map
from dihedra.residues import encode
from dihedra.sessions import Graph

# Without an encoder, one window is too little work to hand to a thread.
RESIDUES_PER_LIGHT_TASK = 2000


class CpuNetwork(WindowedModel):
    def __init__(self, folder: Path, card: Card, resources: Resources) -> None:
        remedy = "the model is damaged; install or train it again"
        self._whole = Graph(folder / NETWORK, remedy)
        shortcut = folder / DISORDER_NETWORK
        self._disorder = Graph(shortcut, remedy) if shortcut.exists() else self._whole
        self._encoder = Encoder(card.encoder, resources.encoder_dir) if card.encoder else None
        self._threads = resources.threads

    def prepare(self) -> None:
        if self._encoder:
            self._encoder.prepare()

    def _run_all(self, todo: Iterator[Window], names: Sequence[str]) -> Iterator[Results]:
        tasks = grouped(todo, 1 if self._encoder else RESIDUES_PER_LIGHT_TASK)
        # A task a core is the fastest way, unless there are too few tasks to go round.
        first = list(islice(tasks, self._threads))
        if not first:
            return
        self.prepare()
        shared = 2 * len(first) <= self._threads
        workers, threads_each = (1, self._threads) if shared else (len(first), 1)
        yield from ordered_map(
            partial(self._run, list(names), threads_each), chain(first, tasks), workers
        )

    def _run(self, names: list[str], threads: int, task: list[Window]) -> Results:
        graph = self._disorder if set(names) <= set(PROBABILITIES) else self._whole
        return [(window, graph.run(self._inputs(window, threads), names)) for window in task]

    def _inputs(self, window: Window, threads: int) -> Outputs:
        inputs: Outputs = {
            "residues": encode(window.residues).astype(np.int64),
            "protein_length": np.array([len(window.record.sequence)], np.float32),
        }
        if self._encoder:
            inputs["embedding"] = self._encoder.embed(window.residues, threads)
        return inputs
