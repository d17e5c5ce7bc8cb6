"""Cut the input into shards, and predict them. A local run and a Dask worker both run this."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from dihedra.files import staged
from dihedra.parallel import grouped
from dihedra.prediction import Prediction
from dihedra.predictor import Predictor
from dihedra.readers.sequences import Numbering, Record, Sequences
from dihedra.readers.shards import JOB_KEY, Job
from dihedra.writers import parquet
from dihedra.writers.base import Context

Advance = Callable[[int], object]


@dataclass(frozen=True, repr=False)
class Shard:
    path: Path
    records: list[Record]
    numbering: dict[str, Numbering]  # by id, for the chains of structure files

    @property
    def residues(self) -> int:
        return sum(len(record.sequence) for record in self.records)


def cut(sequences: Sequences, size: int) -> Iterator[list[Record]]:
    """Runs of whole proteins, each just long enough to hold that many residues."""
    return grouped(sequences, lambda record: len(record.sequence), size)


def write_shards(predictor: Predictor, job: Job, shards: Iterable[Shard], advance: Advance) -> None:
    """One stream runs through all the shards, so that no core waits while a file is closed."""
    started: deque[Shard] = deque()

    def distinct_records() -> Iterator[Record]:
        for shard in shards:
            started.append(shard)
            first: dict[object, Record] = {}
            for record in shard.records:
                first.setdefault(_likeness(record, job), record)
            yield from first.values()

    predictions = predictor.predict_records(distinct_records())
    context = Context(job.columns, predictor.origin)
    for first in predictions:
        shard = started.popleft()
        with staged(shard.path) as draft, draft.open("wb") as file:
            with parquet.writer(file, context, {JOB_KEY: job.to_json()}) as write:
                for prediction in _with_repeats(shard, job, chain([first], predictions)):
                    write(numbered(prediction, shard.numbering))
                    advance(len(prediction))
            # After a power cut, a file that has its name must have its rows too.
            file.flush()
            os.fsync(file.fileno())


def numbered(prediction: Prediction, numbering: dict[str, Numbering]) -> Prediction:
    own = numbering.get(prediction.id)
    return replace(prediction, columns={**own, **prediction.columns}) if own else prediction


def _likeness(record: Record, job: Job) -> str | tuple[str, str]:
    """Equal for records that must have equal results. Profiles may differ from id to id."""
    has_profile = job.profiles or record.profile is not None
    return (record.id, record.sequence) if has_profile else record.sequence


def _with_repeats(shard: Shard, job: Job, distinct: Iterator[Prediction]) -> Iterator[Prediction]:
    """A result is kept only until its last repeat."""
    to_come = Counter(_likeness(record, job) for record in shard.records)
    kept: dict[object, Prediction] = {}
    for record in shard.records:
        key = _likeness(record, job)
        prediction = kept.pop(key) if key in kept else next(distinct)
        to_come[key] -= 1
        if to_come[key]:
            kept[key] = prediction
        yield prediction if prediction.id == record.id else replace(prediction, id=record.id)
