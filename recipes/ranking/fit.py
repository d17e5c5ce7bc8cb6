"""Fit the weights of `score`, of the residues' scores and of `consensus`.

    python recipes/ranking/fit.py DECOYS.tsv src/dihedra/weights/ranking.json

Prints each fit's figures in cross-validation over targets. Needs SciPy, which MDTraj brings.
"""

import argparse
import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from dihedra import Predictor
from dihedra.evaluation.decoys import Decoys, read_decoys
from dihedra.evaluation.rankings import metrics, pearson
from dihedra.ranking.consensus import agreements
from dihedra.ranking.estimate import INTERCEPT, Weights, local_inputs, logistic
from dihedra.ranking.ranker import Ranker, backbone_on
from dihedra.ranking.terms import Terms

STRUCTURE = ["tau", "ramachandran", "secondary_structure", "burial", "hse_up", "hse_down"]
# The model that predicts and the terms, fullest first.
FITS = [
    ("standard", [*STRUCTURE, "contacts"]),
    ("fast", STRUCTURE),
    ("fast", ["phi", "psi", "theta", "tau"]),
]
# Each server leaves its mark on local geometry, so errors among one server's models of one
# target, which that mark cannot explain, count this many times more.
WITHIN_SERVER = 3.0
# The terms are alike and the targets few, so their standardised weights are drawn together.
EVENNESS = 3.0
FOLDS = 6
# Among near-equal models, a correlation is noise.
LEAST_GDT_RANGE = 10
EVERY_NTH_RESIDUE = 3


@dataclass
class Case:
    decoys: Decoys
    terms: list[Terms]
    traces: list[np.ndarray]


def gather(sets: list[Decoys], predictor: Predictor) -> list[Case]:
    cases = []
    expectations = Ranker(predictor).expect(decoys.target for decoys in sets)
    for decoys, (prediction, expectation) in zip(sets, expectations, strict=True):
        backbones = [backbone_on(member, len(prediction)) for member in decoys.target.members]
        terms = [expectation.terms(backbone) for backbone in backbones]
        cases.append(Case(decoys, terms, [backbone[:, 1] for backbone in backbones]))
    return cases


def regress(names: list[str], inputs: np.ndarray, residuals) -> dict[str, float]:
    """Weights, none negative, that minimise `residuals(logits, standardised weights)`."""
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-9
    standard = (inputs - mean) / spread
    intercept, *weights = least_squares(
        lambda w: residuals(w[0] + standard @ w[1:], w[1:]),
        np.full(len(names) + 1, 0.1),
        bounds=([-np.inf, *[0] * len(names)], np.inf),
    ).x
    weights = np.array(weights) / spread
    named = {INTERCEPT: intercept - weights @ mean, **dict(zip(names, weights, strict=True))}
    return {name: round(float(weight), 4) for name, weight in named.items()}


def fit_whole(cases: list[Case], names: list[str]) -> dict[str, float]:
    terms = [each for case in cases for each in case.terms]
    coverage = np.array([each.weights.sum() for each in terms])
    truth = np.concatenate([case.decoys.gdt_ts for case in cases]) / 100
    # A model is named TARGET/SERVER_modelN.pdb.
    servers = [
        c.name.rpartition("model")[0] for case in cases for c, _ in case.decoys.target.members
    ]
    _, groups = np.unique(servers, return_inverse=True)

    def residuals(logits, weights):
        errors = coverage * logistic(logits) - truth
        within = errors - (np.bincount(groups, errors) / np.bincount(groups))[groups]
        return np.r_[errors, WITHIN_SERVER * within, EVENNESS * (weights - weights.mean())]

    return regress(names, np.array([[t.whole[name] for name in names] for t in terms]), residuals)


def fit_local(cases: list[Case], whole: dict[str, float]) -> dict[str, float]:
    extras = ["order", "whole", *(["neighbours"] if "burial" in whole else [])]
    names = [name for name in whole if name in cases[0].terms[0].local] + extras
    rows, truths = [], []
    for case in cases:
        for terms, truth in zip(case.terms, case.decoys.s_scores, strict=True):
            logit = sum(weight * terms.whole.get(name, 1) for name, weight in whole.items())
            inputs = local_inputs(terms, logit)
            known = np.flatnonzero(np.isfinite(truth))[::EVERY_NTH_RESIDUE]
            rows.append(np.column_stack([inputs[name][known] for name in names]))
            truths.append(truth[known])
    truth = np.concatenate(truths)
    # Users look along one model, so errors about its own mean count twice.
    owner = np.repeat(np.arange(len(truths)), list(map(len, truths)))

    def residuals(logits, _):
        errors = logistic(logits) - truth
        return np.r_[errors, errors - (np.bincount(owner, errors) / np.bincount(owner))[owner]]

    return regress(names, np.vstack(rows), residuals)


def fit_agreement(cases: list[Case], weights: Weights) -> float:
    """The share of agreement that best tells a target's models apart."""
    gaps, errors = [], []
    for case in cases:
        scores = np.array([weights.estimate(terms)[0] for terms in case.terms])
        gap = agreements(case.traces, scores, workers=1) - scores
        error = case.decoys.gdt_ts / 100 - scores
        gaps += list(gap - gap.mean())
        errors += list(error - error.mean())
    return round(float(np.clip(np.dot(gaps, errors) / np.dot(gaps, gaps), 0, 1)), 2)


def fit(cases: list[Case], names: list[str]) -> Weights:
    whole = fit_whole(cases, names)
    return Weights(whole, fit_local(cases, whole), agreement=0)


def cross_validate(cases: list[Case], names: list[str]) -> dict[str, float]:
    wide, errors, local = [], [], []
    for fold in range(FOLDS):
        weights = fit([case for at, case in enumerate(cases) if at % FOLDS != fold], names)
        for case in cases[fold::FOLDS]:
            scores, residues = zip(*map(weights.estimate, case.terms), strict=True)
            errors.append(np.abs(100 * np.array(scores) - case.decoys.gdt_ts).mean())
            local.append(np.mean(list(map(pearson, residues, case.decoys.s_scores))))
            if np.ptp(case.decoys.gdt_ts) > LEAST_GDT_RANGE:
                wide.append(metrics(np.array(scores), case.decoys.gdt_ts))
    figures = {name: np.mean([row[name] for row in wide]) for name in wide[0]}
    figures |= {"mae": np.mean(errors), "pearson_within_models": np.mean(local)}
    return {name: round(float(value), 3) for name, value in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("decoys", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    sets = read_decoys(arguments.decoys)
    predictors = {model: Predictor(model, threads=arguments.threads) for model, _ in FITS}
    gathered = {model: gather(sets, predictor) for model, predictor in predictors.items()}
    fits = []
    for model, names in FITS:
        weights = fit(gathered[model], names)
        fits.append({
            "model": model,
            "model_version": predictors[model].card.version,
            "cross_validation": cross_validate(gathered[model], names),
            "weights": asdict(weights) | {"agreement": fit_agreement(gathered[model], weights)},
        })  # fmt: skip
        print(model, *names, fits[-1]["cross_validation"])
    contents = {"format_version": 1, "decoys": arguments.decoys.stem, "fits": fits}
    arguments.output.write_text(json.dumps(contents, indent=1) + "\n")


if __name__ == "__main__":
    main()
