"""Compare rules for calling regions, on proteins that were held out of training.

python benchmarks/regions.py HOLDOUT.fasta LABELS_FOLDER [MODEL]

A called and a labelled region match when they share over half of the labelled residues that
either covers. A called region with no labelled residue is not counted.
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.metrics import matthews_corrcoef

from dihedra import Predictor
from dihedra.readers.labels import read_labels
from dihedra.readers.sequences import Sequences
from dihedra.regions import RULES, Rule, call, runs

LABELS = {
    "disorder": ["disprot_vs_pdb", "ideal_pdb", "pdb_missing"],
    "binding": ["binding_disprot"],
}
WINDOWS, LENGTHS = (1, 3, 5, 9, 15, 21, 31), (1, 3, 5, 10, 15, 20)


def merged_labels(files: list[Path], wanted: set[str]) -> dict[str, np.ndarray]:
    merged: dict[str, np.ndarray] = {}
    for _, sequence, values in (protein for path in files for protein in read_labels(path)):
        if sequence in wanted:
            merged[sequence] = np.fmax(values, merged.get(sequence, values))
    return merged


def judge(pairs: list, threshold: float, rule: Rule) -> tuple[float, float, int, int]:
    """The residues' Matthews correlation, the regions' F1, and the counts called and labelled."""
    truths, calls = [], []
    matched = called = labelled = 0
    for scores, labels in pairs:
        known = ~np.isnan(labels)
        inside = np.zeros(len(labels), bool)
        true = [set(range(start - 1, end)) for start, end, _ in runs(labels == 1)]
        labelled += len(true)
        for start, end, _ in call(scores, threshold, rule):
            inside[start - 1 : end] = True
            if ours := set(np.flatnonzero(known[start - 1 : end]) + start - 1):
                called += 1
                matched += any(2 * len(ours & theirs) > len(ours | theirs) for theirs in true)
        truths.append(labels[known] == 1)
        calls.append(inside[known])
    mcc = matthews_corrcoef(np.concatenate(truths), np.concatenate(calls))
    return mcc, 2 * matched / (called + labelled), called, labelled


holdout, folder, *model = sys.argv[1:]
predictor = Predictor(*model, columns="disorder", threads=1)
with Sequences([holdout]) as records:
    held_out = {record.sequence for record in records}
print(predictor.card.name, predictor.card.version)
for shipped in RULES.values():
    column = shipped.column
    labels = merged_labels([Path(folder, f"{name}.fasta.gz") for name in LABELS[column]], held_out)
    pairs = [(p[column], labels[p.sequence]) for p in predictor.predict_many(labels)]
    threshold = predictor.card.thresholds[column]
    print(f"\n{column}: {len(pairs)} proteins, threshold {threshold}")
    print("window\tshortest\tMCC\tF1\tcalled\tlabelled")
    for window, shortest in product(WINDOWS, LENGTHS):
        rule = Rule(column, window, shortest)
        mcc, f1, called, labelled = judge(pairs, threshold, rule)
        mark = "\tshipped" * (rule == shipped)
        print(f"{window}\t{shortest}\t{mcc:.3f}\t{f1:.3f}\t{called}\t{labelled}{mark}")
