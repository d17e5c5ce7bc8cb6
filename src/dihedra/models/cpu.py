"""Our networks in ONNX Runtime, on every core."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

import numpy as np

from dihedra.card import DISORDER_NETWORK, NETWORK, Card
from dihedra.encoder.runtime import Encoder
from dihedra.models.base import Outputs, Resources
from dihedra.models.peptides import Stacks, is_peptide
from dihedra.models.windowed import Results, Window, WindowedModel
from dihedra.outputs import PROBABILITIES
from dihedra.parallel import TASKS_PER_THREAD, grouped, ordered_map
from dihedra.residues import encode
from dihedra.sessions import Graph

# Without an encoder, one window is too little work to hand to a thread.
RESIDUES_PER_LIGHT_TASK = 2000
# A task takes this many times as much of peptides, so that it has enough of each length to stack.
PEPTIDE_ALLOWANCE = 6
LIGHT_TASKS_PER_THREAD = 4  # they are of even size, so few need wait


class CpuNetwork(WindowedModel):
    def __init__(self, folder: Path, card: Card, resources: Resources) -> None:
        remedy = "the model is damaged; install or train it again"
        self._whole = Graph(folder / NETWORK, remedy)
        shortcut = folder / DISORDER_NETWORK
        self._disorder = Graph(shortcut, remedy) if shortcut.exists() else self._whole
        self._encoder = Encoder(card.encoder, resources.encoder_dir) if card.encoder else None
        self._stacks = {graph: Stacks(graph, remedy) for graph in (self._whole, self._disorder)}
        self._threads = resources.threads

    def prepare(self) -> None:
        if self._encoder:
            self._encoder.prepare()

    def _run_all(self, todo: Iterator[Window], names: Sequence[str]) -> Iterator[Results]:
        tasks = grouped(todo, _load_of, 0 if self._encoder else RESIDUES_PER_LIGHT_TASK)
        # A task a core is the fastest way, unless there are too few tasks to go round.
        first = list(islice(tasks, self._threads))
        if not first:
            return
        self.prepare()
        shared = 2 * len(first) <= self._threads
        workers, threads_each = (1, self._threads) if shared else (len(first), 1)
        run = partial(self._run, list(names), threads_each)
        ahead = TASKS_PER_THREAD if self._encoder else LIGHT_TASKS_PER_THREAD
        yield from ordered_map(run, chain(first, tasks), workers, ahead)

    def _run(self, names: list[str], threads: int, task: list[Window]) -> Results:
        graph = self._disorder if set(names) <= set(PROBABILITIES) else self._whole

        def alone(window: Window) -> Outputs:
            return graph.run(self._inputs(window, threads), names)

        stacked = {} if self._encoder else self._stacks[graph].run(task, names, alone)
        return [(window, stacked.get(place) or alone(window)) for place, window in enumerate(task)]

    def _inputs(self, window: Window, threads: int) -> Outputs:
        inputs: Outputs = {
            "residues": encode(window.residues).astype(np.int64),
            "protein_length": np.array([len(window.record.sequence)], np.float32),
        }
        if self._encoder:
            inputs["embedding"] = self._encoder.embed(window.residues, threads)
        return inputs


def _load_of(window: Window) -> float:
    return len(window.residues) / (PEPTIDE_ALLOWANCE if is_peptide(window) else 1)
