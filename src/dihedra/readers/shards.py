"""A folder of results: Parquet shards, each of which says what job it is part of.

There is no manifest to fall out of step, or to trouble other tools' readers.
"""

import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path

from dihedra.errors import DihedraError

FORMAT_VERSION = 1
JOB_KEY = "dihedra.job"
# It holds text, so that pandas, polars and DuckDB stop at it and do not take a part for the whole.
UNFINISHED = "UNFINISHED.parquet"

_SHARD = re.compile(r"part-\d+-of-(\d+)\.parquet")


@dataclass(frozen=True)
class Job:
    """All that decides the rows of a folder."""

    input: str  # a digest of the ids and sequences, as cleaned
    model: str  # its name, and a digest of its weights and thresholds
    profiles: str  # a digest of any that were named
    database: str  # only its name, as it is too large to digest
    columns: tuple[str, ...]
    shard_size: int

    def to_json(self) -> str:
        return json.dumps({"format_version": FORMAT_VERSION, **asdict(self)})


def shard_names(count: int) -> list[str]:
    digits = max(5, len(str(count)))
    return [f"part-{n:0{digits}}-of-{count:0{digits}}.parquet" for n in range(1, count + 1)]


def shards_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if _SHARD.fullmatch(path.name))


def job_of(shard: Path) -> Job | None:
    """None if the file is damaged."""
    import pyarrow.parquet as pq

    with shard.open("rb") as file:
        try:
            fields = json.loads((pq.read_schema(file).metadata or {})[JOB_KEY.encode()])
            if fields.pop("format_version") > FORMAT_VERSION:
                raise DihedraError(f"{shard} was written by a newer dihedra: upgrade to read it")
            return Job(**fields | {"columns": tuple(fields["columns"])})
        except (OSError, ValueError, KeyError, TypeError):
            return None


def whole_table(folder: Path) -> list[Path]:
    """The shards of a finished folder, in order."""
    shards, again = shards_in(folder), "run the same `dihedra predict` again"
    if (folder / UNFINISHED).exists():
        raise DihedraError(f"{folder} is unfinished: if its job has stopped, {again}")
    if not shards:
        raise DihedraError(f"{folder} is a folder that holds no results of `dihedra predict`")
    jobs = {job_of(shard): shard for shard in shards}
    if None in jobs:
        raise DihedraError(f"{jobs[None]} is damaged: {again}")
    if len(jobs) > 1:
        first, second, *_ = jobs.values()
        raise DihedraError(f"{first} and {second} are from different jobs: keep a folder for each")
    count = int(_SHARD.findall(shards[0].name)[0])
    if len(shards) < count:
        raise DihedraError(f"{folder} has only {len(shards)} of its {count} shards: {again}")
    return shards
