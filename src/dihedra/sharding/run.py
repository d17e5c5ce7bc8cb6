"""Do the shards that a folder lacks."""

import logging
import math
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from dihedra import papers
from dihedra.predictor import Predictor
from dihedra.progress import progress_bar
from dihedra.readers.sequences import Sequences
from dihedra.readers.shards import Job, shard_names
from dihedra.sharding import cluster, folder
from dihedra.sharding.setup import Setup
from dihedra.sharding.work import Shard, cut, write_shards

if TYPE_CHECKING:
    from distributed import Client

# In residues. A kill loses at most a shard a core, so slower models get smaller ones.
LIGHT_SHARD, HEAVY_SHARD = 250_000, 25_000
MOST_SHARDS = 10_000

log = logging.getLogger(__name__)


def fill(
    place: Path,
    sequences: Sequences,
    setup: Setup,
    columns: Sequence[str],
    worker: "Predictor | Client",
    shard_size: int | None = None,
) -> None:
    card = setup.card
    usual = HEAVY_SHARD if card.encoder or card.kind in papers.KINDS else LIGHT_SHARD
    wanted = Job(
        input=sequences.digest(),
        model=setup.model_identity(),
        profiles=setup.profiles_identity(),
        database=Path(setup.resources.database or "").name,
        columns=tuple(columns),
        shard_size=shard_size or max(usual, math.ceil(sequences.residues / MOST_SHARDS)),
    )
    with folder.locked(place):
        job, done = folder.resume(place, wanted)
        sizes = [sum(len(r.sequence) for r in run) for run in cut(sequences, job.shard_size)]
        names = shard_names(len(sizes))
        if missing := set(names) - done:
            folder.begin(place, job)
            log.info("%s: %d of %d shards to do", place, len(missing), len(names))
            shards = _shards(place.resolve(), sequences, job, names, missing)
            before = sum(size for name, size in zip(names, sizes, strict=True) if name in done)
            if isinstance(worker, Predictor):
                worker.prepare()
                work = partial(write_shards, worker)
            else:
                work = partial(cluster.distribute, worker, setup)
            with progress_bar("Predicting", sequences.residues, "residues", done=before) as advance:
                work(job, shards, advance)
        folder.finish(place, job, names)
    log.info("%s is complete: %s", place, f"{len(sequences):,} proteins, {sum(sizes):,} residues")


def _shards(
    place: Path, sequences: Sequences, job: Job, names: list[str], missing: set[str]
) -> Iterator[Shard]:
    for name, records in zip(names, cut(sequences, job.shard_size), strict=True):
        if name in missing:
            known = sequences.numbering
            yield Shard(
                place / name, records, {r.id: known[r.id] for r in records if r.id in known}
            )
