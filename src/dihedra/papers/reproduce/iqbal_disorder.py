"""Iqbal 2016's Tables 4 to 7 and Figs. 8 to 11: DisPredict2, with and without PSEE."""

from collections.abc import Iterable, Sequence

import numpy as np

from dihedra.card import DEFAULT_MODEL, Card, model_folder
from dihedra.evaluation.bootstrap import Figure
from dihedra.papers.dispredict import THRESHOLD, DisPredict2
from dihedra.papers.features import PSEE
from dihedra.papers.model import read_method
from dihedra.papers.perceptron import Floats
from dihedra.papers.reproduce.page import published, with_interval
from dihedra.papers.reproduce.scores import Comparison, Scores
from dihedra.papers.reproduce.study import Study
from dihedra.papers.training.data import half_like_searches, split_labelled, with_features
from dihedra.papers.training.svm import Protein, fit_machine
from dihedra.readers.labels import Labelled
from dihedra.readers.sequences import Record

MODEL = "dispredict2"
WITH, WITHOUT, SEARCHED = "With PSEE", "Without PSEE", "With PSEE, on PSI-BLAST"
METRICS = {
    "balanced_accuracy": "balanced accuracy",
    "precision": "precision",
    "mcc": "MCC",
    "auc": "AUC",
}
# Each set's file, and the paper's relative gains from PSEE.
_SETS = {
    "DD73": ("papers/dd73_part", ("+0.4%", "+6.4%", "+3.5%", "+1.4%")),
    "CASP9": ("test/casp9", ("-2.7%", "+20.0%", "+5.8%", "+1.7%")),
    "CASP10": ("test/casp10", ("", "+39.1%", "+15.7%", "+3.6%")),
}


def run(study: Study) -> None:
    card = Card.read(model_folder(MODEL))
    m2 = read_method(model_folder(MODEL), DisPredict2).m2

    def without_psee(items: Sequence[Labelled], profiles: Iterable[Floats]) -> list[Protein]:
        proteins = with_features(items, profiles, m2)
        for protein in proteins:
            protein.features[:, PSEE] = 0
        return proteins

    seed = card.training["seed"]
    training, held_out = (
        without_psee(group, half_like_searches(group, study.estimates(group), seed))
        for group in split_labelled(study.labels("papers/sl477_approx"), None, seed)
    )
    # A search of its own might choose otherwise, and that would pass for an effect of PSEE.
    shipped = card.training["svm"]
    ablated, chosen = fit_machine(training, held_out, seed, (shipped["C"], shipped["gamma"]))
    _settings(study, {WITH: shipped, WITHOUT: chosen})

    rows = []
    with study.page.figure("curves", "ROC and precision-recall curves", 6) as panels:
        for at, (name, (file, relative_gains)) in enumerate(_SETS.items()):
            proteins = study.labels(file)
            records = study.estimated(proteins)
            methods = {
                WITH: _disorder(study, MODEL, records),
                WITHOUT: [
                    ablated(p.features) for p in without_psee(proteins, study.estimates(proteins))
                ],
            }
            # The default model trained on DisProt, and so on DD73.
            if file.startswith("test"):
                methods[SEARCHED] = _disorder(study, MODEL, study.searched(proteins))
                methods[DEFAULT_MODEL] = _disorder(study, DEFAULT_MODEL, records)
            comparison = Comparison(proteins, methods)
            comparison.draw_roc(panels[at], name)
            comparison.draw_precision(panels[at + len(_SETS)])
            rows += [[name, *row] for row in _rows(comparison, relative_gains)]
            if DEFAULT_MODEL in methods:
                rows.append([name, SEARCHED, *_cells(comparison.figures(SEARCHED, THRESHOLD))])
                threshold = Card.read(model_folder(DEFAULT_MODEL)).thresholds["disorder"]
                figures = comparison.figures(DEFAULT_MODEL, threshold)
                rows.append([name, f"`{DEFAULT_MODEL}`", *_cells(figures)])
    study.page.table("disorder", ["set", "", *METRICS.values()], rows)


def _rows(comparison: Comparison, relative_gains: Sequence[str]) -> list[list[str]]:
    baseline = comparison.figures(WITHOUT, THRESHOLD)
    gains = comparison.figures(WITH, THRESHOLD, less=WITHOUT)
    return [
        [WITH, *_cells(comparison.figures(WITH, THRESHOLD))],
        [WITHOUT, *_cells(baseline)],
        ["Gain", *_cells(gains, "+.3f")],
        ["Relative gain", *(f"{gains[m].value / baseline[m].value:+.1%}" for m in METRICS)],
        published("Relative gain", *relative_gains),
    ]


def _settings(study: Study, machines: dict[str, dict[str, float]]) -> None:
    rows = [published("DisPredict2", "", "", "0.5", "2^-7", "0.79")]
    for name, chosen in machines.items():
        rows.append(
            [
                name,
                f"{chosen['fitted_residues']:,} of {chosen['labelled_residues']:,}",
                f"{chosen['support_vectors']:,}",
                f"{chosen['C']:g}",
                f"2^{np.log2(chosen['gamma']):.0f}",
                f"{chosen['youden_threshold']:.2f}",
            ]
        )
    header = ["", "training residues", "support vectors", "C", "gamma", "threshold"]
    study.page.table("machines", header, rows)


def _disorder(study: Study, model: str, records: Sequence[Record]) -> Scores:
    return [prediction.disorder for prediction in study.predict(model, records, "disorder")]


def _cells(figures: dict[str, Figure], form: str = ".3f") -> list[str]:
    return [with_interval(figures[metric], form) for metric in METRICS]
