"""Iqbal 2016's Tables 4 to 7 and Figs. 8 to 11: DisPredict2, with and without PSEE."""

from collections.abc import Sequence

import numpy as np

from dihedra.card import DEFAULT_MODEL, Card, model_folder
from dihedra.evaluation.bootstrap import Figure
from dihedra.papers.dispredict import THRESHOLD, DisPredict2
from dihedra.papers.features import PSEE
from dihedra.papers.model import read_method
from dihedra.papers.reproduce.page import published, with_interval
from dihedra.papers.reproduce.scores import Comparison, Scores
from dihedra.papers.reproduce.study import Study
from dihedra.papers.training.data import split_labelled, with_features
from dihedra.papers.training.svm import Protein, fit_machine
from dihedra.readers.labels import Labelled
from dihedra.readers.profiles import read_profile
from dihedra.readers.sequences import Record

MODEL = "dispredict2"
WITH, WITHOUT = "With PSEE", "Without PSEE"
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

    def without_psee(items: Sequence[Labelled]) -> list[Protein]:
        proteins = with_features(items, study.estimates(items), m2)
        return [Protein(np.delete(p.features, PSEE, axis=1), p.labels) for p in proteins]

    seed = card.training["seed"]
    training, held_out = split_labelled(study.labels("papers/sl477_approx"), None, seed)
    ablated, chosen = fit_machine(without_psee(training), without_psee(held_out), seed)
    _settings(study, {WITH: card.training["svm"], WITHOUT: chosen})

    rows = []
    with study.page.figure("curves", "ROC and precision-recall curves", 6) as panels:
        for at, (name, (file, relative_gains)) in enumerate(_SETS.items()):
            proteins = study.labels(file)
            records = study.estimated(proteins)
            methods = {
                WITH: _disorder(study, MODEL, records),
                WITHOUT: [ablated(protein.features) for protein in without_psee(proteins)],
            }
            if file.startswith("test"):
                methods[DEFAULT_MODEL] = _disorder(study, DEFAULT_MODEL, records)
            comparison = Comparison(proteins, methods)
            comparison.draw_roc(panels[at], name)
            comparison.draw_precision(panels[at + len(_SETS)])
            rows += [[name, *row] for row in _rows(comparison, relative_gains)]
            if DEFAULT_MODEL in methods:
                threshold = Card.read(model_folder(DEFAULT_MODEL)).thresholds["disorder"]
                figures = comparison.figures(DEFAULT_MODEL, threshold)
                rows.append([name, f"`{DEFAULT_MODEL}`", *_cells(figures)])
    study.page.table("disorder", ["set", "", *METRICS.values()], rows)
    _by_source(study)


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
    rows = [published("DisPredict2", "all", "", "0.5", "2^-7", "0.79")]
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


def _by_source(study: Study) -> None:
    """No set of the paper's has real matrices here, so take the test chains' that have labels."""
    labelled = {protein.sequence: protein for protein in study.labels("train/pdb_missing")}
    files = sorted((study.unpacked("profiles/psiblast") / "test").iterdir())
    matrices = [profile for profile in map(read_profile, files) if profile.sequence in labelled]
    proteins = [labelled[matrix.sequence] for matrix in matrices]
    real = [Record("", matrix.sequence, profile=matrix.scores) for matrix in matrices]
    sources = {"PSI-BLAST": real, "Estimated": study.estimated(proteins)}
    comparison = Comparison(proteins, {k: _disorder(study, MODEL, v) for k, v in sources.items()})
    rows = [[name, *_cells(comparison.figures(name, THRESHOLD))] for name in sources]
    gains = comparison.figures("PSI-BLAST", THRESHOLD, less="Estimated")
    rows.append(["PSI-BLAST less estimated", *_cells(gains, "+.3f")])
    study.page.table("disorder-sources", [f"{len(proteins)} proteins", *METRICS.values()], rows)


def _disorder(study: Study, model: str, records: Sequence[Record]) -> Scores:
    return [prediction.disorder for prediction in study.predict(model, records, "disorder")]


def _cells(figures: dict[str, Figure], form: str = ".3f") -> list[str]:
    return [with_interval(figures[metric], form) for metric in METRICS]
