"""Rankings against the models' true GDT_TS. Every figure is a mean over targets."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dihedra.evaluation.bootstrap import Figure, figures
from dihedra.evaluation.decoys import TRUTH, Decoys, read_decoys
from dihedra.files import StrPath
from dihedra.geometry import Floats
from dihedra.predictor import Predictor
from dihedra.ranking.ranker import Ranker
from dihedra.ranking.result import CONSENSUS_SCORES, SCORES, RankedModel

ESTIMATES = ("score", "consensus")
COLUMNS = [name for name in (*SCORES, *CONSENSUS_SCORES) if name != "coverage"]


def evaluate_decoys(
    predictor: Predictor, tables: Sequence[Path], samples: int, encoder_dir: StrPath | None = None
) -> Iterator[tuple[str, Figure]]:
    """Each decoy set's name with each of its figures."""
    if tables:
        ranker = Ranker(predictor, encoder_dir)
        for table, sets in [(table, read_decoys(table, predictor.threads)) for table in tables]:
            for figure in evaluate(ranker, sets, samples):
                yield table.name.partition(".")[0], figure


def evaluate(ranker: Ranker, sets: Sequence[Decoys], samples: int) -> Iterator[Figure]:
    """A peer's score is taken in whichever direction suits it, as an energy's is reversed."""
    ranking = ranker.rank_targets([decoys.target for decoys in sets], agree=True)
    by_name = {model.model: model for model in ranking}
    results: defaultdict[str, list[dict[str, float]]] = defaultdict(list)
    signs = {
        peer: np.copysign(1, sum(pearson(each.peers[peer], each.gdt_ts) for each in sets))
        for peer in sets[0].peers
    }
    for decoys in sets:
        models = [by_name[candidate.name] for candidate, _ in decoys.target.members]
        for column in COLUMNS:
            scores = np.array([getattr(model, column) for model in models])
            results[column].append(metrics(scores, decoys.gdt_ts))
            if column in ESTIMATES:
                results[column][-1]["mae"] = float(np.abs(100 * scores - decoys.gdt_ts).mean())
        if decoys.s_scores is not None:
            results["residue_score"].append(_local_metrics(models, decoys.s_scores))
        for peer, scores in decoys.peers.items():
            results[f"peer:{peer}"].append(metrics(signs[peer] * scores, decoys.gdt_ts))
        results[TRUTH].append({"best": decoys.gdt_ts.max(), "mean": decoys.gdt_ts.mean()})
    residues = sum(len(decoys.target.sequence) for decoys in sets)
    for column, rows in results.items():
        yield from _means(column, rows, residues, samples)


def metrics(scores: Floats, gdt_ts: Floats) -> dict[str, float]:
    """Of one target. Models that tie for the top share it."""
    scores = np.nan_to_num(scores)
    return {
        "pearson": pearson(scores, gdt_ts),
        "spearman": pearson(_ranks(scores), _ranks(gdt_ts)),
        "top_gdt_ts": float(gdt_ts[scores == scores.max()].mean()),
    }


def pearson(x: Floats, y: Floats) -> float:
    """Over the pairs that are known; 0 where either side never varies."""
    known = np.isfinite(x + y)
    x, y = x[known], y[known]
    return float(np.corrcoef(x, y)[0, 1]) if len(x) and np.ptp(x) and np.ptp(y) else 0.0


def _ranks(values: Floats) -> Floats:
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((sizes.cumsum() - sizes / 2)[groups])


def _local_metrics(models: Sequence[RankedModel], truth: Floats) -> dict[str, float]:
    scores = np.array([model.residue_scores for model in models])
    return {
        "pearson": pearson(scores.ravel(), truth.ravel()),
        "pearson_within_models": float(np.mean(list(map(pearson, scores, truth)))),
        "mae": float(np.nanmean(np.abs(scores - truth))),
    }


def _means(
    column: str, rows: list[dict[str, float]], residues: int, samples: int
) -> Iterator[Figure]:
    table = {name: [row[name] for row in rows] for name in rows[0]}

    def statistics(repeats: NDArray[np.integer]) -> dict[str, float]:
        return {name: float(np.average(values, weights=repeats)) for name, values in table.items()}

    return figures(column, statistics, len(rows), residues, samples)
