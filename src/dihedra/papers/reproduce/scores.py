"""Disorder scores against labels, for several methods on the same draws of proteins."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dihedra.evaluation.binary import Ranking
from dihedra.evaluation.bootstrap import Figure, figures
from dihedra.readers.labels import Labelled

DRAWS = 400  # each goes through every residue

Scores = Sequence[NDArray[np.floating]]  # an array a protein


class Comparison:
    def __init__(self, proteins: Sequence[Labelled], methods: Mapping[str, Scores]) -> None:
        truth = np.concatenate([protein.values for protein in proteins])
        pooled = {name: np.concatenate(scores) for name, scores in methods.items()}
        known = np.isfinite(truth + sum(pooled.values()))
        self._proteins = len(proteins)
        self._owner = np.repeat(np.arange(len(proteins)), [len(p.values) for p in proteins])[known]
        self._rankings = {name: Ranking(truth[known], s[known]) for name, s in pooled.items()}

    def figures(self, method: str, threshold: float, less: str = "") -> dict[str, Figure]:
        """AUC and the metrics at `threshold`; or by how much they exceed the method `less`."""

        def metrics(name: str, repeats: NDArray[np.integer]) -> dict[str, float]:
            curve = self._rankings[name].curve(repeats[self._owner])
            return {"auc": curve.auc(), **curve.at(threshold)}

        def statistics(repeats: NDArray[np.integer]) -> dict[str, float]:
            baseline = metrics(less, repeats) if less else {}
            return {k: v - baseline.get(k, 0) for k, v in metrics(method, repeats).items()}

        found = figures(method, statistics, self._proteins, len(self._owner), DRAWS)
        return {figure.metric: figure for figure in found}

    def draw_roc(self, axes: Any, title: str) -> None:
        for name, ranking in self._rankings.items():
            _, true, false = curve = ranking.curve()
            axes.plot(false / false[-1], true / true[-1], label=f"{name}: {curve.auc():.3f}")
        axes.set(title=title, xlabel="False positive rate", ylabel="True positive rate")
        axes.legend(frameon=False, loc="lower right")

    def draw_precision(self, axes: Any) -> None:
        for ranking in self._rankings.values():
            _, true, false = ranking.curve()
            axes.plot(true[1:] / true[-1], true[1:] / (true + false)[1:])
        axes.set(xlabel="Recall", ylabel="Precision", ylim=(0, 1.02))
