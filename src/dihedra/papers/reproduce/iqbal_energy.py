"""Iqbal 2016's Figs. 1 to 7, 13 and 14: what PSEE tells apart."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihedra.card import DEFAULT_MODEL
from dihedra.energy import CONTACT_RADIUS, psee
from dihedra.evaluation.binary import Ranking
from dihedra.evaluation.bootstrap import figures
from dihedra.observed import observe
from dihedra.papers.properties import HYDROPHOBICITY
from dihedra.papers.reproduce.page import published, with_interval
from dihedra.papers.reproduce.scores import Comparison
from dihedra.papers.reproduce.study import DRAWS, Study
from dihedra.prediction import Prediction
from dihedra.readers.labels import Labelled
from dihedra.residues import AMINO_ACIDS, UNKNOWN, encode

RADII = range(4, 31)
LONGEST = 2000  # the few longer proteins would take much of the time
CYSTEINE_RICH = 11  # the paper drops that many chains, but does not name them
HYDROPHOBIC = list("AGILMFPWYV")
EXPOSED, COILED = 0.25, 0.5
CLASSES = {"Ordered": 0, "Disordered": 1}
_RESIDUE_MEANS = {"Ordered": "-0.51 to -0.58", "Disordered": "-0.13 to -0.15"}
# A class, its shortest and longest region, and the paper's mean.
_REGION_MEANS = {
    "Ordered regions": (0, 1, np.inf, "-1.00"),
    "Disordered regions": (1, 1, np.inf, "-0.391"),
    "Disordered, up to 5 residues": (1, 1, 5, "-0.544"),
    "Disordered, 6 to 20": (1, 6, 20, ""),
    "Disordered, 21 to 40": (1, 21, 40, "-0.373"),
    "Disordered, over 40": (1, 41, np.inf, "-0.274"),
}

Pairs = Sequence[tuple[Labelled, Prediction]]


class Region(NamedTuple):
    protein: int
    label: int
    length: int
    psee: float
    rsa: float
    p_coil: float


def run(study: Study) -> None:
    proteins = [p for p in study.labels("papers/disprot602") if UNKNOWN not in encode(p.sequence)]
    proteins = [protein for protein in proteins if len(protein.sequence) <= LONGEST]
    predictions = study.predict("m2", study.estimated(proteins), "psee,rsa,ss3,p_coil")
    pairs = sorted(zip(proteins, predictions, strict=True), key=lambda pair: pair[1].psee.min())
    pairs = pairs[CYSTEINE_RICH:]
    regions = np.array(list(_regions(pairs)), [(name, float) for name in Region._fields])
    _radius_scan(study, pairs)
    _means_by_order(study, pairs, regions)
    _region_plots(study, regions)
    _means_by_kind(study, [prediction for _, prediction in pairs])


def _regions(pairs: Pairs) -> Iterator[Region]:
    for protein, (labelled, prediction) in enumerate(pairs):
        labels = np.nan_to_num(labelled.values, nan=-1)
        for label, run in groupby(range(len(labels)), labels.__getitem__):
            if label >= 0:
                rows = list(run)
                means = (prediction[name][rows].mean() for name in ("psee", "rsa", "p_coil"))
                yield Region(protein, int(label), len(rows), *means)


def _radius_scan(study: Study, pairs: Pairs) -> None:
    truth = np.concatenate([labelled.values for labelled, _ in pairs])
    known = np.isfinite(truth)
    truth, scan = truth[known], {}
    for radius in RADII:
        values = np.concatenate([psee(p.sequence, p.rsa, radius) for _, p in pairs])[known]
        means = {name: float(values[truth == label].mean()) for name, label in CLASSES.items()}
        midpoint = sum(means.values()) / 2
        scan[radius] = means | {"Midpoint": midpoint} | Ranking(truth, values).curve().at(midpoint)
    metrics = {"balanced_accuracy": "Balanced accuracy", "precision": "Precision", "mcc": "MCC"}
    with study.page.figure("radius", "PSEE and its accuracy by contact radius", 4, 2) as panels:
        for name in (*CLASSES, "Midpoint"):
            panels[0].plot(RADII, [step[name] for step in scan.values()], ".-", label=name)
        panels[0].legend(frameon=False, loc=(0.55, 0.62))
        for axes, metric in zip(panels[1:], metrics, strict=True):
            axes.plot(RADII, [step[metric] for step in scan.values()], ".-")
        for axes, title in zip(panels, ["Mean PSEE", *metrics.values()], strict=True):
            axes.set(xlabel="Contact radius", ylabel=title)
            axes.axvline(CONTACT_RADIUS, linestyle=":", color="grey")
    rows = []
    for metric, title in metrics.items():
        best = max(RADII, key=lambda radius: scan[radius][metric])
        # Each radius has its own midpoint, which is moved to 0.
        scores = {
            str(radius): [
                psee(p.sequence, p.rsa, radius) - scan[radius]["Midpoint"] for _, p in pairs
            ]
            for radius in (best, CONTACT_RADIUS)
        }
        comparison = Comparison([labelled for labelled, _ in pairs], scores)
        gain = comparison.figures(str(best), 0, less=str(CONTACT_RADIUS))[metric]
        rows.append(
            [title, f"{scan[CONTACT_RADIUS][metric]:.3f}", str(best), with_interval(gain, "+.4f")]
        )
    study.page.table("radius", ["", f"at {CONTACT_RADIUS}", "best radius", "its gain"], rows)


def _means_by_order(study: Study, pairs: Pairs, regions: NDArray[Any]) -> None:
    def mean(chosen: NDArray[Any], weights: NDArray[Any]) -> str:
        def statistics(repeats: NDArray[np.integer]) -> dict[str, float]:
            counted = repeats[chosen["protein"].astype(int)] * weights
            return {"mean": counted @ chosen["psee"] / counted.sum()}

        return with_interval(next(figures("psee", statistics, len(pairs), 0, DRAWS)))

    rows = []
    for name, label in CLASSES.items():
        chosen = regions[regions["label"] == label]
        count, ours = f"{chosen['length'].sum():,.0f}", mean(chosen, chosen["length"])
        rows.append([f"{name} residues", count, *published(_RESIDUE_MEANS[name]), ours])
    for name, (label, shortest, longest, theirs) in _REGION_MEANS.items():
        lengths = regions["length"]
        chosen = regions[(regions["label"] == label) & (lengths >= shortest) & (lengths <= longest)]
        rows.append(
            [name, f"{len(chosen):,}", *published(theirs), mean(chosen, np.ones(len(chosen)))]
        )
    study.page.table("order", [f"{len(pairs)} proteins", "count", "paper", "mean PSEE"], rows)


def _region_plots(study: Study, regions: NDArray[Any]) -> None:
    groups = {name: regions[regions["label"] == label] for name, label in CLASSES.items()}
    midpoint = np.mean([group["psee"].mean() for group in groups.values()])
    against = {"length": "Length", "rsa": "Mean rsa", "p_coil": "Mean coil probability"}
    limits = {"rsa": EXPOSED, "p_coil": COILED}
    with study.page.figure("regions", "Regions by PSEE, length, exposure and coil", 3) as panels:
        for axes, (column, title) in zip(panels, against.items(), strict=True):
            for (name, group), front in zip(groups.items(), (3, 2), strict=True):
                axes.scatter(group["psee"], group[column], 6, label=name, alpha=0.7, zorder=front)
            axes.axvline(midpoint, linestyle="--", color="black", linewidth=0.8, zorder=4)
            if column in limits:
                axes.axhline(limits[column], linestyle=":", color="black", zorder=4)
            axes.set(xlabel="Mean PSEE of the region", ylabel=title)
        panels[0].set_yscale("log")
        panels[0].legend(frameon=False)
    rows = []
    for name, group in groups.items():
        high = group["psee"] > midpoint
        rows.append([f"{name} regions"])
        for column, limit in limits.items():
            loose = group[column] > limit
            rows[-1] += [f"{(high & loose).mean():.0%}", f"{(~high & ~loose).mean():.0%}"]
    header = ["high PSEE, exposed", "low PSEE, buried", "high PSEE, coil", "low PSEE, not coil"]
    study.page.table("quadrants", ["", *header], rows)


def _means_by_kind(study: Study, disprot: Sequence[Prediction]) -> None:
    chains = [chain for chain in study.chains("ts1199") if chain.asa_context == "chain"]
    records, observed = study.estimated(chains), list(map(observe, chains))
    first = list(study.predict("m2", records, "psee,ss3"))
    standard = list(study.predict(DEFAULT_MODEL, records, "psee,ss3"))
    # Where the areas come from, and where the secondary structure does.
    sources = {
        ("DisProt", "First stage", "First stage"): (disprot, disprot),
        ("`ts1199`", "First stage", "First stage"): (first, first),
        ("`ts1199`", "First stage", "DSSP"): (first, observed),
        ("`ts1199`", f"`{DEFAULT_MODEL}`", "DSSP"): (standard, observed),
        ("`ts1199`", "Observed", "DSSP"): (observed, observed),
    }
    signs = "lowest", "between", "highest", "below 0", "above 0"
    rows, by_letter = [published("Both", "REGAd3p", "MetaSSPred, DSSP", *signs, "-0.86")], []
    for source, (energies, states) in sources.items():
        values = np.concatenate([protein.psee for protein in energies])
        ss3 = np.concatenate([protein.ss3 for protein in states])
        letters = np.array(list("".join(protein.sequence for protein in energies)))
        hydrophobic = np.isin(letters, HYDROPHOBIC)
        groups = [*(ss3 == state for state in "EHC"), hydrophobic, ~hydrophobic]
        by_letter.append([np.nanmean(values[letters == letter]) for letter in AMINO_ACIDS])
        means = (f"{np.nanmean(values[group]):.3f}" for group in groups)
        rows.append([*source, *means, f"{np.corrcoef(by_letter[-1], HYDROPHOBICITY)[0, 1]:.2f}"])
    kinds = "strand", "helix", "coil", "hydrophobic", "polar", "r with hydrophobicity"
    study.page.table("kinds", ["set", "areas", "states", *kinds], rows)
    with study.page.figure("amino-acids", "Mean PSEE against hydrophobicity", 2) as panels:
        for axes, at, title in zip(panels, (1, 4), ("First stage's", "Observed"), strict=True):
            axes.scatter(HYDROPHOBICITY, by_letter[at], alpha=0)
            for letter, *place in zip(AMINO_ACIDS, HYDROPHOBICITY, by_letter[at], strict=True):
                axes.text(*place, letter, ha="center", va="center", color="C0")
            axes.set(title=f"{title} areas", xlabel="Hydrophobicity", ylabel="Mean PSEE")
