"""From data files to the folder of m1, m2 or dispredict2."""

from collections.abc import Collection, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.numpy import save
from threadpoolctl import threadpool_limits

from dihedra.card import Card, model_folder
from dihedra.errors import DihedraError
from dihedra.files import claim_folder, sha256, staged
from dihedra.grid import ANGLES
from dihedra.models.base import Resources
from dihedra.papers.dispredict import THRESHOLD, DisPredict2
from dihedra.papers.grids import M2
from dihedra.papers.model import WEIGHTS, Method, read_method
from dihedra.papers.sources import ProfileSource
from dihedra.papers.training.data import (
    half_like_searches,
    most_useful_first,
    split_labelled,
    with_features,
)
from dihedra.papers.training.networks import Sample, fit_m1, fit_m2
from dihedra.papers.training.svm import Protein, fit_machine
from dihedra.readers import fasta
from dihedra.readers.chains import read_chains
from dihedra.readers.labels import Labelled, holds_scores, read_labels
from dihedra.readers.sequences import Record
from dihedra.readers.text import read_lines
from dihedra.training.data import TrainingData
from dihedra.version import __version__

EPOCHS = 4


def train(
    kind: str,
    folder: Path,
    data: TrainingData,
    resources: Resources,
    seed: int = 0,
    epochs: int | None = None,
) -> None:
    """Write a model to the new `folder`. With no chains, dispredict2 builds on the shipped m2."""
    _check(kind, data, epochs)
    claim_folder(folder)
    recipe: dict[str, Any] = {"dihedra": __version__, "data": data.files(), "seed": seed}
    holdout = None
    if data.holdout:
        holdout = {e.letters for e in fasta.parse(read_lines(data.holdout), str(data.holdout))}
    labelled = [item for _, path in data.labels for item in read_labels(path)]
    groups = split_labelled(labelled, holdout, seed) if labelled else ()
    source = ProfileSource(resources)
    torch.set_num_threads(resources.threads)
    backgrounds = {}
    method: Method
    with threadpool_limits(resources.threads):
        if data.chains:
            searching = resources.database is not None
            samples = _samples(
                data.chains, holdout or (), data.max_residues, source, searching, seed
            )
            method = (fit_m1 if kind == "m1" else fit_m2)(samples, epochs or EPOCHS, seed)
            backgrounds = bin_frequencies(samples)
            residues = sum(len(sample.sequence) for sample in samples)
            recipe |= {"epochs": epochs or EPOCHS, "chains": len(samples), "residues": residues}
        else:
            method = read_method(model_folder("m2"), M2)
            recipe["m2"] = Card.read(model_folder("m2")).version
        if groups and isinstance(method, M2):
            training, held_out = (_proteins(group, source, method, seed) for group in groups)
            machine, recipe["svm"] = fit_machine(training, held_out, seed)
            method = DisPredict2(method, machine)

    with staged(folder) as draft:
        draft.mkdir()
        # safetensors writes an array's memory as it lies, and reads it back row by row.
        tensors = {name: np.asarray(array, order="C") for name, array in method.tensors().items()}
        (draft / WEIGHTS).write_bytes(save(tensors))
        Card(
            name=folder.name,
            version=sha256(draft / WEIGHTS)[:12],
            encoder=None,
            outputs=list(method.OUTPUTS),
            thresholds={"disorder": THRESHOLD} if groups else {},
            backgrounds=backgrounds,
            training=recipe | {"profiles_estimated_by": source.estimated_by or None},
            kind=kind,
        ).write(draft)


def bin_frequencies(samples: Sequence[Sample]) -> dict[str, list[float]]:
    frequencies = {}
    for angle, bins in zip(ANGLES, np.vstack([s.bins for s in samples]).T, strict=True):
        counts = np.bincount(bins[np.isfinite(bins)].astype(int), minlength=angle.bins)
        frequencies[angle.name] = [float(f"{n / max(counts.sum(), 1):.4g}") for n in counts]
    return frequencies


def _check(kind: str, data: TrainingData, epochs: int | None) -> None:
    if kind != "dispredict2":
        if data.labels or not data.chains:
            raise DihedraError(f"{kind} learns from --chains, and from no --labels")
    elif not data.labels or any(n != "disorder" or holds_scores(p) for n, p in data.labels):
        raise DihedraError("dispredict2 learns from --labels disorder=FILE, with 0/1 labels")
    elif not data.chains and (epochs or data.max_residues):
        raise DihedraError("for dispredict2, --epochs and --max-residues apply only to --chains")


def _proteins(items: Sequence[Labelled], source: ProfileSource, m2: M2, seed: int) -> list[Protein]:
    profiles = [profile for _, profile in source(Record(item.id, item.sequence) for item in items)]
    if source.estimated_by:
        profiles = list(half_like_searches(items, profiles, seed))
    return with_features(items, profiles, m2)


def _samples(
    table: Path,
    holdout: Collection[str],
    max_residues: int | None,
    source: ProfileSource,
    searching: bool,
    seed: int,
) -> list[Sample]:
    chains = [c for c in read_chains(table) if c.split == "train" and c.sequence not in holdout]
    pairs = most_useful_first(chains, source.files, searching, seed)
    if max_residues is not None:
        totals = accumulate(len(chain.sequence) for chain, _ in pairs)
        pairs = pairs[: sum(total <= max_residues for total in totals)]
    if len({chain.cluster for chain, _ in pairs}) < 2:
        raise DihedraError(f"{table}: training needs two or more clusters whose split is 'train'")
    profiled = source(Record(chain.id, chain.sequence, profile=own) for chain, own in pairs)
    return [
        Sample.of(chain, profile) for (chain, _), (_, profile) in zip(pairs, profiled, strict=True)
    ]
