"""Measure the protein chains of structure files."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import gemmi
import numpy as np

from dihedra import dssp
from dihedra.alignment import spread
from dihedra.errors import DihedraError, DihedraWarning
from dihedra.files import StrPath
from dihedra.geometry import Floats
from dihedra.observed import observe
from dihedra.prediction import Origin, Prediction
from dihedra.readers import models
from dihedra.readers.chains import Chain
from dihedra.readers.sequences import Numbering, listed
from dihedra.readers.structures import ProteinChain

ORIGIN = Origin("measured")
# A chain with fewer is a bare backbone, whose areas would all come out too large or too small.
LEAST_SHARE_OF_SIDE_CHAINS = 0.5


class Measured(NamedTuple):
    chain: Chain
    numbering: Numbering

    @property
    def has_areas(self) -> bool:
        return bool(np.isfinite(self.chain.asa).any())

    def result(self) -> Prediction:
        observed = observe(self.chain)
        return replace(observed, columns={**self.numbering, **observed.columns}, origin=ORIGIN)


def measure_files(
    paths: Iterable[StrPath], chain: str | None, all_models: bool, workers: int
) -> Iterator[Measured]:
    """A file that cannot be read is named and skipped, unless none can."""
    job = partial(_measure_model, chain)
    skipped: dict[str, str] = {}
    uses: Counter[str] = Counter()
    bare = []
    for name, result in models.map_models(job, paths, workers, first_only=not all_models):
        if isinstance(result, DihedraError):
            skipped[name] = str(result)
            continue
        for measured in result:
            unique = base = measured.chain.id
            while unique in uses:
                uses[base] += 1
                unique = f"{base}_{uses[base]}"
            uses[unique] = 1
            bare += [] if measured.has_areas else [unique]
            yield measured._replace(chain=replace(measured.chain, id=unique))
    models.report_skipped(skipped, nothing_left=not uses)
    if renamed := [name for name, count in uses.items() if count > 1]:
        message = f"repeated ids were given a suffix: {listed(renamed)}"
        warnings.warn(message, DihedraWarning, stacklevel=2)
    if bare:
        message = f"no side chains, so no accessible areas or PSEE, in: {listed(bare)}"
        warnings.warn(message, DihedraWarning, stacklevel=2)


def training_chain(chain: Chain) -> Chain:
    """Training takes a residue with no DSSP state for disordered, which one with a CA is not."""
    states = np.array([*chain.dssp])
    partial_residues = (states == dssp.UNRESOLVED) & np.isfinite(chain.backbone[:, 1, 0])
    if (states == dssp.UNRESOLVED).all():
        return replace(chain, complete=False)
    return replace(chain, dssp="".join(np.where(partial_residues, "C", states)))


def _measure_model(chain: str | None, model: models.Model) -> list[Measured]:
    chains = model.chains if chain is None else models.named(model.chains, chain)
    number = model.name.removeprefix(model.file)
    return [measure_chain(models.chain_id(model.file, p.trace.chain) + number, p) for p in chains]


def measure_chain(name: str, protein: ProteinChain) -> Measured:
    trace = protein.trace
    sequence, places = protein.whole_sequence()
    backbone = spread(trace.backbone, places, len(sequence))
    chain = Chain(
        id=name,
        split="",
        set="",
        cluster="",
        sequence=sequence,
        complete=len(sequence) == len(protein.deposited),
        backbone=backbone,
        dssp="".join(dssp.secondary_structure(sequence, backbone)),
        asa=spread(_areas(protein).astype(np.float32), places, len(sequence)),
        asa_context="chain",
        profile=None,
    )
    return Measured(chain, trace.numbering(places, len(sequence)))


def _areas(protein: ProteinChain) -> Floats:
    atoms = list(map(_heavy_atoms, protein.residues))
    sizes = [
        len(own) - 4 - (letter != "A")
        for own, letter in zip(atoms, protein.trace.sequence, strict=True)
        if letter != "G"
    ]
    whole_backbone = np.isfinite(protein.trace.backbone).all(axis=(1, 2)).any()
    if not whole_backbone or sum(size > 0 for size in sizes) < LEAST_SHARE_OF_SIDE_CHAINS * len(
        sizes
    ):
        return np.full(len(atoms), np.nan)
    return dssp.accessible_areas(atoms)


def _heavy_atoms(residue: gemmi.Residue) -> list[tuple[str, list[float]]]:
    # By name, as many files give no elements.
    return [
        (atom.name, atom.pos.tolist())
        for atom in residue.first_conformer()
        if not atom.name.lstrip("0123456789").startswith(("H", "D"))
    ]
