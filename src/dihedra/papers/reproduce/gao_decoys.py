"""Gao 2018's Tables 4 and 5: PE-scores as a way to choose among 3D models."""

from dihedra.card import DEFAULT_MODEL
from dihedra.evaluation import rankings
from dihedra.evaluation.decoys import read_decoys
from dihedra.papers.reproduce.bins import NAMES
from dihedra.papers.reproduce.page import published, with_interval
from dihedra.papers.reproduce.study import DRAWS, Study
from dihedra.predictor import Predictor
from dihedra.ranking.ranker import Ranker

# Our set, and the paper's set of that kind with M2's mean r and top GDT_TS, and then DFIRE's.
_SETS = {
    "casp12": ("CASP11", (0.45, 0.49, 0.53, 0.57, 0.24), (48, 48, 47, 47, 46)),
    "rosetta": ("Rosetta", (0.43, 0.48, 0.50, 0.53, 0.53), (66, 69, 72, 69, 72)),
}
_MODELS = {"m2": "M2", DEFAULT_MODEL: f"`{DEFAULT_MODEL}`"}


def run(study: Study) -> None:
    rankers = {model: Ranker(Predictor(model, threads=study.threads)) for model in _MODELS}
    rows = []
    for name, (theirs, correlations, tops) in _SETS.items():
        decoys = read_decoys(study.data / "decoys" / f"{name}.tsv", study.threads)
        cells = (f"{r:.2f}; {top}" for r, top in zip(correlations, tops, strict=True))
        rows.append(published(theirs, "M2", *cells))
        dfire = next(peer for peer in decoys[0].peers if peer.startswith("dfire"))
        for model, ranker in rankers.items():
            found = {(f.column, f.metric): f for f in rankings.evaluate(ranker, decoys, DRAWS)}
            cells = (
                f"{with_interval(found[c, 'pearson'], '.2f')}; {found[c, 'top_gdt_ts'].value:.0f}"
                for c in [*(f"pe_{angle}" for angle in NAMES), f"peer:{dfire}"]
            )
            rows.append([f"`{name}`, {len(decoys)} targets", _MODELS[model], *cells])
    study.page.table("decoys", ["set", "grids", *NAMES, "DFIRE"], rows)
