"""Gather chains and label files into proteins to train and validate on."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihedra import windows
from dihedra.encoder.spec import MAX_WINDOW
from dihedra.errors import DihedraError
from dihedra.grid import ANGLES
from dihedra.observed import UNRESOLVED, observe, relative_area
from dihedra.outputs import COUNTS
from dihedra.readers.chains import Chain
from dihedra.readers.labels import Labelled
from dihedra.residues import SS8_STATES
from dihedra.training.placement import Placement, place_all

# A row a residue, NaN where unknown. Angles and states are held as their bin's number; a teacher
# gives several bins a residue.
Targets = dict[str, NDArray[np.float32]]

BINNED = (*(angle.name for angle in ANGLES), "ss8")
STRUCTURE_TARGETS = (*BINNED, *COUNTS, "rsa", "rsa_assembly", "profile")
DEFAULT_HOLDOUT_SHARE = 0.1


class Example(NamedTuple):
    window: str
    protein_length: int
    targets: Targets


@dataclass
class Protein:
    sequence: str
    targets: Targets = field(default_factory=dict)
    cluster: str = ""
    held_out: bool = False

    def add(self, targets: Targets, place: Placement) -> None:
        """Take on a near copy's targets. Of two labels a 1 wins; of two measurements, the first."""
        for name, values in targets.items():
            if name not in self.targets:
                shape = (len(self.sequence), *values.shape[1:])
                self.targets[name] = np.full(shape, np.nan, np.float32)
            old, new = self.targets[name][place.hosted], values[place.own]
            if name in STRUCTURE_TARGETS:
                self.targets[name][place.hosted] = np.where(np.isnan(old), new, old)
            else:
                self.targets[name][place.hosted] = np.fmax(old, new)

    def examples(self) -> Iterator[Example]:
        """Pieces that the encoder takes whole, less any that have nothing to learn from."""
        for window in windows.split(len(self.sequence), MAX_WINDOW, overlap=0):
            targets = {name: values[window] for name, values in self.targets.items()}
            targets = {
                name: values for name, values in targets.items() if np.isfinite(values).any()
            }
            if targets:
                yield Example(self.sequence[window], len(self.sequence), targets)


def assemble(
    chains: Sequence[Chain],
    labels: Sequence[tuple[str, Sequence[Labelled]]],
    holdout: Collection[str] | None = None,
    max_residues: int | None = None,
) -> tuple[list[Example], list[Example]]:
    """Training and validation examples, most useful first. `labels` has a file a pair."""
    # A chain measured alone, as we predict it, goes first and so wins over a copy in an assembly.
    training_chains = sorted(
        (chain for chain in chains if chain.split == "train"),
        key=lambda chain: chain.asa_context != "chain",
    )
    labelled = [(name, item) for name, items in labels for item in items]
    places = place_all(
        [chain.sequence for chain in training_chains] + [item.sequence for _, item in labelled]
    )
    hosts = {place.host: Protein(place.host) for place in places.values()}
    for chain in training_chains:
        place = places[chain.sequence]
        hosts[place.host].add(chain_targets(chain), place)
        hosts[place.host].cluster = hosts[place.host].cluster or chain.cluster
    for name, item in labelled:
        place = places[item.sequence]
        hosts[place.host].add({name: item.values}, place)
    for protein in hosts.values():
        _infer_disorder(protein.targets)

    if holdout is None:
        for protein in hosts.values():
            protein.held_out = _lot(protein.cluster or protein.sequence) < DEFAULT_HOLDOUT_SHARE
    else:
        if holdout and places.keys().isdisjoint(holdout):
            raise DihedraError("none of the holdout sequences is in the training data")
        for sequence in places.keys() & holdout:
            hosts[places[sequence].host].held_out = True

    proteins = _most_useful_first(hosts.values())
    if max_residues is not None:
        totals = accumulate(len(protein.sequence) for protein in proteins)
        proteins = proteins[: sum(total <= max_residues for total in totals)]
    validation = [
        Protein(chain.sequence, chain_targets(chain)) for chain in chains if chain.split == "valid"
    ]
    validation += [protein for protein in proteins if protein.held_out]
    return (
        [example for protein in proteins if not protein.held_out for example in protein.examples()],
        [example for protein in validation for example in protein.examples()],
    )


def chain_targets(chain: Chain) -> Targets:
    observed = observe(chain)
    bins = {angle.name: angle.bin_of(observed[angle.name]) for angle in ANGLES}
    bins["ss8"] = np.array([SS8_STATES.find(state) for state in chain.dssp])
    targets = {name: np.where(values < 0, np.nan, values) for name, values in bins.items()}
    targets |= {name: observed[name] for name in COUNTS}
    targets["rsa" if "rsa" in observed else "rsa_assembly"] = relative_area(chain)
    if chain.profile is not None:
        targets["profile"] = chain.profile
    if chain.complete:
        targets["disorder"] = observed.ss8 == UNRESOLVED
    return {name: values.astype(np.float32) for name, values in targets.items()}


def _infer_disorder(targets: Targets) -> None:
    """An annotated region is disordered, but a 0 beside it only means 'not annotated'."""
    if "idr" in targets:
        annotated = np.where(targets["idr"] == 1, np.float32(1), np.float32(np.nan))
        targets["disorder"] = np.fmax(annotated, targets.get("disorder", annotated))


def _most_useful_first(proteins: Iterable[Protein]) -> list[Protein]:
    """Scarce labels and a structure from each cluster; then further structures; then the rest."""
    plentiful = {*STRUCTURE_TARGETS, "disorder"} - {"rsa"}
    taken: Counter[str] = Counter()
    tiers = {}
    shuffled = sorted(proteins, key=lambda protein: _lot(protein.sequence[::-1]))
    for protein in sorted(shuffled, key=lambda protein: protein.targets.keys() <= plentiful):
        if protein.targets.keys() - plentiful:
            tiers[protein.sequence] = 0.0
        else:
            tiers[protein.sequence] = taken[protein.cluster] if protein.cluster else np.inf
        taken[protein.cluster] += 1
    return sorted(shuffled, key=lambda protein: tiers[protein.sequence])


def _lot(text: str) -> float:
    """A fixed number from 0 to 1, as if drawn at random."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:6]) / 256**6
