"""Gao 2018's Table 1: the shipped models on TS1199."""

import csv
from collections.abc import Iterable, Iterator, Sequence

from dihedra.card import DEFAULT_MODEL, model_folder
from dihedra.errors import DihedraError
from dihedra.evaluation import structure
from dihedra.observed import observe
from dihedra.outputs import Derivation, available_columns
from dihedra.papers.grids import GRIDS, M2
from dihedra.papers.model import read_method
from dihedra.papers.reproduce.bins import NAMES, Tally, accuracy, cells, gains, point_grids, tally
from dihedra.papers.reproduce.page import published, with_interval
from dihedra.papers.reproduce.study import Study
from dihedra.papers.training.data import stored_profile
from dihedra.papers.training.networks import true_bins
from dihedra.prediction import Prediction
from dihedra.readers.chains import Chain
from dihedra.readers.sequences import Record
from dihedra.substitution import log_odds

Metrics = dict[tuple[str, str], float]  # by column and metric, as `dihedra evaluate` names them

SET = "ts1199"
# The right bin, the top five, and two states.
_PUBLISHED = {
    "first": ((0.162, 0.151, 0.304, 0.153), (None,) * 4, (0.966, 0.868)),
    "m1": ((0.192, 0.171, 0.358, 0.171), (0.598, 0.567, 0.794, 0.497), (0.960, 0.842)),
    "m2": ((0.196, 0.174, 0.367, 0.178), (0.615, 0.588, 0.810, 0.528), (0.965, 0.868)),
}


def run(study: Study) -> None:
    chains = study.chains(SET)
    records = [
        Record(chain.id, chain.sequence, profile=stored_profile(chain, study.matrices))
        for chain in chains
    ]
    aligned = [chain for chain, r in zip(chains, records, strict=True) if r.profile is not None]
    rest = [chain for chain, r in zip(chains, records, strict=True) if r.profile is None]
    records = [record for record in records if record.profile is not None]

    rows = []
    for model, (right, top_five, two_state) in _PUBLISHED.items():
        ours, theirs = ("First stage", "SPIDER2") if model == "first" else (model.upper(),) * 2
        figures = *map(accuracy, right, top_five), ", ".join(map(accuracy, two_state))
        rows.append(published(theirs, "1,199", *figures))
        predictions = _first_stage(records) if model == "first" else study.predict(model, records)
        rows.append(_row(ours, aligned, _evaluate(predictions, aligned), model != "first"))
    gain = gains(*(_tally(study, model, aligned, records) for model in ("m2", "m1")))
    intervals = (with_interval(gain[name], "+.4f") for name in NAMES)
    rows.append(["M2 less M1", f"{len(aligned):,}", *intervals, ""])
    for model in "m1", "m2":
        predictions = study.predict(model, records + study.estimated(rest))
        rows.append(_row(model.upper(), chains, _evaluate(predictions, aligned + rest)))
    rows.append(_row(f"`{DEFAULT_MODEL}`", chains, _standard(study, chains)))
    study.page.table(SET, ["", "chains", *NAMES, "two states: phi, psi"], rows)
    _by_source(study, chains)


def _by_source(study: Study, chains: Sequence[Chain]) -> None:
    """The chains that have both kinds of profile, predicted from each and from an estimate."""
    both, table, real = [], [], []
    for chain in chains:
        matrix = study.matrices.find_within(chain.id, chain.sequence)
        if matrix is not None and chain.profile is not None:
            both.append(chain)
            table.append(Record(chain.id, chain.sequence, profile=log_odds(chain.profile)))
            real.append(Record(chain.id, chain.sequence, profile=matrix))
    rows = []
    for model in "m1", "m2":
        baseline = _tally(study, model, both, table)
        rows.append([model.upper(), "Chain table", *cells(baseline), ""])
        for source, records in ("PSI-BLAST", real), ("Estimated", study.estimated(both)):
            counts = _tally(study, model, both, records)
            gain = with_interval(gains(counts, baseline)["mean"], "+.4f")
            rows.append([model.upper(), source, *cells(counts), gain])
    header = [f"{len(both):,} chains", "profiles", *NAMES, "mean, less the table's"]
    study.page.table("sources", header, rows)


def _first_stage(records: Iterable[Record]) -> Iterator[Prediction]:
    first = read_method(model_folder("m2"), M2).first
    for record in records:
        assert record.profile is not None
        derived = Derivation(
            record.sequence, {}, point_grids(first(record.sequence, record.profile))
        )
        columns = {name: derived[name] for name in available_columns(GRIDS)}
        yield Prediction(record.id, record.sequence, columns)


def _standard(study: Study, chains: Sequence[Chain]) -> Metrics:
    if not study.standard:
        records = (Record(chain.id, chain.sequence) for chain in chains)
        return _evaluate(study.predict(DEFAULT_MODEL, records), chains)
    with study.standard.open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row.get("set") == SET]
    if not rows:
        raise DihedraError(f"{study.standard} is not what `dihedra evaluate` writes for {SET}")
    return {(row["column"], row["metric"]): float(row["value"]) for row in rows}


def _evaluate(predictions: Iterable[Prediction], chains: Sequence[Chain]) -> Metrics:
    pairs = zip(predictions, map(observe, chains), strict=True)
    return {(f.column, f.metric): f.value for f in structure.evaluate(pairs, samples=0)}


def _row(name: str, chains: Sequence[Chain], metrics: Metrics, top_five: bool = True) -> list[str]:
    accuracies = (
        accuracy(metrics[angle, "bin_accuracy"], metrics[angle, "top_five"] if top_five else None)
        for angle in NAMES
    )
    two_state = ", ".join(accuracy(metrics[angle, "two_state"]) for angle in ("phi", "psi"))
    return [name, f"{len(chains):,}", *accuracies, two_state]


def _tally(study: Study, model: str, chains: Sequence[Chain], records: Sequence[Record]) -> Tally:
    grids = (prediction.columns for prediction in study.predict(model, records, "grids"))
    return tally(zip(grids, (true_bins(observe(chain)) for chain in chains), strict=True))
