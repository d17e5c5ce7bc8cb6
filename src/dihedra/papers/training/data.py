"""Choose the chains and proteins to train on, and give each its profile."""

import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from dihedra.errors import DihedraError
from dihedra.papers.features import disorder_features
from dihedra.papers.grids import M2
from dihedra.papers.perceptron import Floats
from dihedra.papers.profile_files import ProfileFiles
from dihedra.papers.training.svm import Protein
from dihedra.readers.chains import Chain
from dihedra.readers.labels import Labelled
from dihedra.residues import UNKNOWN, encode
from dihedra.substitution import BACKGROUND, blosum62, log_odds

log = logging.getLogger(__name__)

HELD_OUT_SHARE = 0.2
MOST_HOMOLOGUES = 40


def stored_profile(chain: Chain, files: ProfileFiles) -> Floats | None:
    """A file's, or else the table's."""
    profile = files.find_within(chain.id, chain.sequence)
    return log_odds(chain.profile) if profile is None and chain.profile is not None else profile


def most_useful_first(
    chains: Sequence[Chain], files: ProfileFiles, keep_unprofiled: bool, seed: int
) -> list[tuple[Chain, Floats | None]]:
    """A chain of each cluster, then a second, and so on; those with a profile file lead.

    Unless `keep_unprofiled`, chains with no profile are left out wherever others have one.
    """
    shuffled = [chains[at] for at in np.random.default_rng(seed).permutation(len(chains))]
    filed = {c.id for c in chains if files.find_within(c.id, c.sequence) is not None}
    if files and not filed:
        raise DihedraError("none of the profiles given belongs to a training chain")
    shuffled.sort(key=lambda chain: chain.id not in filed)
    pairs = [(chain, stored_profile(chain, files)) for chain in shuffled]
    profiled = [(chain, profile) for chain, profile in pairs if profile is not None]
    if 0 < len(profiled) < len(pairs) and not keep_unprofiled:
        log.info("Leaving out %d chains that have no profile", len(pairs) - len(profiled))
        pairs = list(profiled)
    taken: Counter[str] = Counter()
    places = []
    for chain, _ in pairs:
        places.append(taken[chain.cluster])
        taken[chain.cluster] += 1
    return [pairs[at] for at in np.argsort(places, kind="stable")]


def split_labelled(
    items: Iterable[Labelled], holdout: Collection[str] | None, seed: int
) -> tuple[list[Labelled], list[Labelled]]:
    """Proteins to fit and to hold out. Of two labels for one residue, a 1 wins."""
    merged: dict[str, Labelled] = {}
    for item in items:
        earlier = merged.get(item.sequence, item)
        merged[item.sequence] = earlier._replace(values=np.fmax(earlier.values, item.values))
    proteins = [item for item in merged.values() if np.isfinite(item.values).any()]
    proteins = [proteins[at] for at in np.random.default_rng(seed).permutation(len(proteins))]
    if holdout is None:
        holdout = {item.sequence for item in proteins[: round(HELD_OUT_SHARE * len(proteins))]}
    training = [item for item in proteins if item.sequence not in holdout]
    held_out = [item for item in proteins if item.sequence in holdout]
    for name, group in ("training", training), ("held-out", held_out):
        if not all(any((item.values == label).any() for item in group) for label in (0, 1)):
            raise DihedraError(f"the {name} proteins need labels of both 0 and 1")
    return training, held_out


def half_like_searches(
    items: Sequence[Labelled], estimates: Iterable[Floats], seed: int
) -> Iterator[Floats]:
    """Every second estimate gives way to the profile of a few sequences drawn from it.

    An estimate is smoother than what a search finds, and an SVM that has seen nothing else calls
    far too much disorder on real matrices.
    """
    rng = np.random.default_rng(seed)
    for at, (item, estimate) in enumerate(zip(items, estimates, strict=True)):
        homologues = int(MOST_HOMOLOGUES ** rng.random()) - 1
        if at % 2:
            yield estimate
        elif not homologues:
            yield blosum62(item.sequence)
        else:
            # Squaring the odds gives them the spread of a real family's.
            odds = BACKGROUND * 2**estimate
            counts = rng.multinomial(homologues, odds / odds.sum(axis=1, keepdims=True))
            query = np.eye(UNKNOWN + 1, UNKNOWN)[encode(item.sequence)]
            yield np.rint(log_odds(counts + (1 + homologues / 4) * query))


def with_features(items: Sequence[Labelled], profiles: Iterable[Floats], m2: M2) -> list[Protein]:
    return [
        Protein(disorder_features(item.sequence, profile, m2(item.sequence, profile)), item.values)
        for item, profile in zip(items, profiles, strict=True)
    ]
