"""Run peptides of equal length in one call. Alone, one costs less than the call itself."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np

from dihedra.models.base import Outputs
from dihedra.models.windowed import Window
from dihedra.residues import encode
from dihedra.sessions import Graph

LONGEST_PEPTIDE = 50
# With fewer in a task, the second graph would not repay its loading.
FEWEST_PEPTIDES, FEWEST_IN_A_STACK = 100, 3


def is_peptide(window: Window) -> bool:
    return len(window.record.sequence) <= LONGEST_PEPTIDE


class Stacks:
    def __init__(self, single: Graph, remedy: str) -> None:
        self._graph = Graph(single.path, remedy, _stacked)
        self._agrees: dict[int, bool] = {}

    def run(
        self, task: list[Window], names: list[str], alone: Callable[[Window], Outputs]
    ) -> dict[int, Outputs]:
        """The outputs of those windows that can be stacked, by their place in the task."""
        by_length = defaultdict(list)
        for place, window in enumerate(task):
            if is_peptide(window):
                by_length[len(window.record.sequence)].append(place)
        if sum(map(len, by_length.values())) < FEWEST_PEPTIDES:
            return {}
        results: dict[int, Outputs] = {}
        for length, places in by_length.items():
            stack = [task[place] for place in places]
            if len(stack) < FEWEST_IN_A_STACK:
                continue
            if length not in self._agrees:
                self._agrees[length] = self._is_exact(stack[:FEWEST_IN_A_STACK], names, alone)
            if self._agrees[length]:
                results.update(zip(places, self._run(stack, names), strict=True))
        return results

    def _is_exact(
        self, stack: list[Window], names: list[str], alone: Callable[[Window], Outputs]
    ) -> bool:
        """A result must not depend on its company, and another processor may round otherwise."""
        expected = list(map(alone, stack))
        try:
            pairs = zip(expected, self._run(stack, names), strict=True)
        except Exception:  # a graph that another release of PyTorch has laid out otherwise
            return False
        return all(np.array_equal(one[name], other[name]) for one, other in pairs for name in names)

    def _run(self, stack: list[Window], names: list[str]) -> list[Outputs]:
        residues = encode("".join(window.record.sequence for window in stack))
        length = len(residues) // len(stack)
        inputs: Outputs = {
            "residues": residues.reshape(-1, length).astype(np.int64),
            "protein_length": np.array([length], np.float32),
        }
        outputs = self._graph.run(inputs, names).items()
        # Copies, so that a prediction that is kept does not keep its whole stack.
        return [
            {name: rows[start : start + length].copy() for name, rows in outputs}
            for start in range(0, len(residues), length)
        ]


def _stacked(path: Path) -> bytes:
    from dihedra.models.stacked_graph import stack

    return stack(path)
