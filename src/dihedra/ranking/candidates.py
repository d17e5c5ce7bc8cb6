"""Read the models to rank, on every core, keeping only the backbone of one chain of each."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from dihedra.errors import DihedraError, DihedraWarning
from dihedra.files import StrPath
from dihedra.ranking.matching import fit
from dihedra.readers import models
from dihedra.readers.sequences import listed
from dihedra.readers.structures import ProteinChain, Trace


class Candidate(NamedTuple):
    name: str
    trace: Trace
    chains: int  # how many protein chains the model has


@dataclass(frozen=True)
class ChainChoice:
    """The chain of that name; or else that which best fits a sequence; or else the longest."""

    name: str | None = None
    sequences: Sequence[str] = ()

    def __call__(self, chains: list[ProteinChain]) -> ProteinChain:
        if self.name is not None:
            chains = models.named(chains, self.name)
        if len(chains) > 1 and self.sequences:
            return max(chains, key=lambda chain: self._matches(chain.trace))
        return max(chains, key=lambda chain: len(chain.trace))

    def _matches(self, trace: Trace) -> int:
        fits = (fit(trace, sequence) for sequence in self.sequences)
        return max(found.matches if found else 0 for found in fits)


def read_candidates(
    paths: Iterable[StrPath], choice: ChainChoice, workers: int
) -> tuple[list[Candidate], dict[str, str]]:
    """The models that can be read, and for each of the others, why not."""
    candidates, skipped = [], {}
    for name, result in models.map_models(partial(_candidate, choice), paths, workers):
        if isinstance(result, DihedraError):
            skipped[name] = str(result)
        else:
            candidates.append(result._replace(name=name))
    several = [candidate.name for candidate in candidates if candidate.chains > 1]
    if several and choice.name is None:
        which = "the one that fits the sequence" if choice.sequences else "the longest"
        message = f"of several protein chains only {which} is scored, alone, in: {listed(several)}"
        warnings.warn(message, DihedraWarning, stacklevel=2)
    return candidates, skipped


def _candidate(choice: ChainChoice, model: models.Model) -> Candidate:
    return Candidate(model.name, choice(model.chains).trace, len(model.chains))
