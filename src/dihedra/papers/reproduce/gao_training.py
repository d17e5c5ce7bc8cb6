"""Gao 2018's experiments that train networks: cross-validation, ablations and wider bins."""

import logging
from collections.abc import Sequence

import numpy as np
import torch

from dihedra.papers.first_stage import DIRECTIONS, OUTPUTS, FirstStage
from dihedra.papers.grids import M1, M2, as_grids, m2_features
from dihedra.papers.perceptron import Floats
from dihedra.papers.reproduce.bins import NAMES, Tally, accuracy, cells, gains, point_grids, tally
from dihedra.papers.reproduce.page import published, with_interval
from dihedra.papers.reproduce.study import SEED, Study
from dihedra.papers.training.data import most_useful_first, stored_profile
from dihedra.papers.training.networks import Sample, assign_folds, fit_first_stage, fit_grids

log = logging.getLogger(__name__)

CHAINS, FOLDS = 4590, 10

# The group of each of M2's features.
_GROUPS = np.array(["Profile"] * 20 + ["Structure"] * OUTPUTS)
_GROUPS[20:][DIRECTIONS] = "Angles"

_SPIDER2 = (0.166, 0.162, 0.318, 0.161)
_M1 = (0.196, 0.179, 0.365, 0.174), (0.607, 0.583, 0.799, 0.504)
_M2 = (0.203, 0.187, 0.379, 0.185), (0.636, 0.616, 0.828, 0.547)
_ABLATIONS = {
    "Angles": ((0.200, 0.183, 0.374, 0.180), (0.629, 0.608, 0.823, 0.542)),
    "Structure": ((0.193, 0.176, 0.363, 0.174), (0.602, 0.583, 0.804, 0.521)),
    "Profile": ((0.188, 0.168, 0.353, 0.167), (0.588, 0.555, 0.784, 0.493)),
    "Angles + Profile": ((0.202, 0.186, 0.377, 0.184), (0.633, 0.613, 0.826, 0.545)),
    "Angles + Structure": ((0.201, 0.185, 0.376, 0.182), (0.632, 0.611, 0.825, 0.544)),
    "Profile + Structure": ((0.198, 0.183, 0.373, 0.180), (0.622, 0.603, 0.819, 0.534)),
}
_TEN_DEGREES = {
    "First stage": (0.292, 0.263, 0.458, 0.241),
    "M2, merged from 5 degrees": (0.337, 0.297, 0.516, 0.274),
    "M2, trained on 10 degrees": (0.340, 0.300, 0.520, 0.277),
}


def run(study: Study) -> None:
    torch.set_num_threads(study.threads)
    pairs = most_useful_first(study.chains("train"), study.matrices, False, SEED)[:CHAINS]
    samples = [Sample.of(chain, profile) for chain, profile in pairs if profile is not None]
    first, outputs = fit_first_stage(samples, study.epochs, SEED)
    features = [m2_features(s.profile, values) for s, values in zip(samples, outputs, strict=True)]
    _ten_degrees(study, samples, features, first)

    m2 = _by_fold(study, "M2", samples, features, M2.WINDOW, FOLDS)
    _ablations(study, samples, features, np.vstack(m2[: study.ablation_folds]))
    m1 = _by_fold(study, "M1", samples, [s.features() for s in samples], M1.WINDOW, FOLDS)
    baseline = tally(zip(map(point_grids, outputs), (s.bins for s in samples), strict=True))
    gain = gains(np.vstack(m2), np.vstack(m1))
    rows = [
        published("SPIDER2", *map(accuracy, _SPIDER2)),
        ["First stage", *cells(baseline, top_five=False)],
        published("M1", *map(accuracy, *_M1)),
        ["M1", *cells(np.vstack(m1))],
        published("M2", *map(accuracy, *_M2)),
        ["M2", *cells(np.vstack(m2))],
        ["M2 less M1", *(with_interval(gain[name], "+.4f") for name in NAMES)],
    ]
    study.page.table("cross-validation", [f"{len(samples):,} chains", *NAMES], rows)


def _by_fold(
    study: Study,
    name: str,
    samples: Sequence[Sample],
    features: Sequence[Floats],
    width: int,
    count: int,
) -> list[Tally]:
    """The results on the first `count` of the ten folds, each left out of training in turn."""
    folds = np.array(assign_folds(samples, FOLDS, SEED))
    tallies = []
    for fold in range(count):
        log.info("%s, fold %d of %d", name, fold + 1, count)
        inside, outside = (np.flatnonzero(side).tolist() for side in (folds == fold, folds != fold))
        training = [features[at] for at in outside], [samples[at] for at in outside]
        network = fit_grids(*training, width, study.epochs, SEED)
        tallies.append(tally((as_grids(network(features[at])), samples[at].bins) for at in inside))
    return tallies


def _ablations(
    study: Study, samples: Sequence[Sample], features: Sequence[Floats], whole: Tally
) -> None:
    rows = []
    for name, figures in _ABLATIONS.items():
        kept = [values[:, np.isin(_GROUPS, name.split(" + "))] for values in features]
        counts = np.vstack(_by_fold(study, name, samples, kept, M2.WINDOW, study.ablation_folds))
        loss = np.mean(figures[0]) - np.mean(_M2[0])
        rows.append(published(name, *map(accuracy, *figures), f"{loss:+.4f}"))
        rows.append([name, *cells(counts), with_interval(gains(counts, whole)["mean"], "+.4f")])
    rows += [published("All three", *map(accuracy, *_M2), ""), ["All three", *cells(whole), ""]]
    study.page.table("ablations", [f"{len(whole):,} chains", *NAMES, "mean, less all three"], rows)


def _ten_degrees(
    study: Study, samples: Sequence[Sample], features: Sequence[Floats], first: FirstStage
) -> None:
    pairs = [(chain, stored_profile(chain, study.matrices)) for chain in study.chains("ts1199")]
    tests = [Sample.of(chain, profile) for chain, profile in pairs if profile is not None]
    outputs = [(test, first(test.sequence, test.profile)) for test in tests]
    tallies = [tally(((point_grids(values), test.bins) for test, values in outputs), merged=2)]
    for merged in 1, 2:
        log.info("M2 with bins of %d degrees", 5 * merged)
        network = fit_grids(features, samples, M2.WINDOW, study.epochs, SEED, merged)
        grids = ((as_grids(network(m2_features(t.profile, v))), t.bins) for t, v in outputs)
        tallies.append(tally(grids, merged=2))
    rows = []
    for (name, figures), counts in zip(_TEN_DEGREES.items(), tallies, strict=True):
        rows.append(published(name.replace("First stage", "SPIDER2"), *map(accuracy, figures)))
        rows.append([name, *cells(counts, top_five=False)])
    gain = gains(tallies[2], tallies[1])
    rows.append(["Trained less merged", *(with_interval(gain[name], "+.4f") for name in NAMES)])
    study.page.table("ten-degrees", [f"{len(tests):,} chains", *NAMES], rows)
