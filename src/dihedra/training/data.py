"""The files that a model is trained on."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dihedra.errors import DihedraError, DihedraWarning
from dihedra.files import sha256
from dihedra.outputs import PROBABILITIES
from dihedra.readers import fasta
from dihedra.readers.chains import read_chains
from dihedra.readers.labels import Labelled, holds_scores, read_labels
from dihedra.readers.sequences import Sequences
from dihedra.readers.text import read_lines
from dihedra.training.dataset import STRUCTURE_TARGETS, Example, assemble


@dataclass(frozen=True)
class TrainingData:
    chains: Path | None = None
    labels: Sequence[tuple[str, Path]] = ()  # a target's name, and a file of its labels
    holdout: Path | None = None
    max_residues: int | None = None
    teacher: str | None = None  # a model that labels the training proteins and the unlabelled ones
    unlabelled: Sequence[Path] = ()

    def files(self) -> list[dict[str, str]]:
        roles = [("chains", self.chains), *self.labels, ("holdout", self.holdout)]
        roles += [("unlabelled", path) for path in self.unlabelled]
        return [{"as": role, "file": p.name, "sha256": sha256(p)} for role, p in roles if p]

    def score_names(self) -> set[str]:
        return {name for name, path in self.labels if holds_scores(path)}

    def examples(self) -> tuple[list[Example], list[Example]]:
        for name, path in self.labels:
            binary = name in PROBABILITIES or not holds_scores(path)
            if name in STRUCTURE_TARGETS or name == "mixture":
                raise DihedraError(f"{name} comes from the chain table, not from a label file")
            if binary and name in self.score_names():
                raise DihedraError(f"{name} needs 0/1 labels: give real-valued ones another name")
        labels = [(name, _read_standardised(path)) for name, path in self.labels]
        holdout = None
        if self.holdout:
            holdout = {e.letters for e in fasta.parse(read_lines(self.holdout), str(self.holdout))}
        chains = list(read_chains(self.chains)) if self.chains else []
        return assemble(chains, labels, holdout, self.max_residues)

    def unlabelled_sequences(self) -> list[str]:
        with (
            warnings.catch_warnings(action="ignore", category=DihedraWarning),
            Sequences(self.unlabelled) as records,
        ):
            return [record.sequence for record in records]


def _read_standardised(path: Path) -> list[Labelled]:
    items = read_labels(path)
    if not holds_scores(path):
        return items
    pooled = np.concatenate([item.values for item in items])
    mean, spread = np.nanmean(pooled), np.nanstd(pooled) or 1
    return [item._replace(values=(item.values - mean) / spread) for item in items]
