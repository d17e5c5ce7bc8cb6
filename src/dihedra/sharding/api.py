"""`dihedra predict -o FOLDER/`, from Python."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from dihedra.card import DEFAULT_MODEL
from dihedra.cores import usable_cores
from dihedra.errors import DihedraError
from dihedra.files import StrPath, as_paths
from dihedra.models.base import Resources

if TYPE_CHECKING:
    from distributed import Client


def predict_to_folder(
    inputs: StrPath | Iterable[StrPath],
    folder: StrPath,
    model: StrPath = DEFAULT_MODEL,
    *,
    columns: str | Iterable[str] | None = None,
    scheduler: "StrPath | Client | None" = None,
    shard_size: int | None = None,
    threads: int | None = None,
    device: str = "auto",
    encoder_dir: StrPath | None = None,
    profiles: StrPath | Iterable[StrPath] = (),
    database: StrPath | None = None,
) -> None:
    """Write a folder of Parquet shards, or those that it still lacks.

    `columns` default to those of the command's table. `scheduler` is a Dask scheduler's address or
    file, or a `distributed.Client`. `shard_size` is in residues. The rest are as for `Predictor`.
    """
    from dihedra.jobs import predict_files
    from dihedra.sharding.setup import Setup
    from dihedra.writers import Output, Plan, parquet

    if any(number is not None and number < 1 for number in (threads, shard_size)):
        raise DihedraError("threads and shard_size must be 1 or more")
    if not (files := as_paths(inputs)):
        raise DihedraError("there are no files to predict")
    resources = Resources(
        threads or usable_cores(), device, encoder_dir, as_paths(profiles), database
    )
    output = Output(os.path.join(Path(folder), ""), parquet.FORMAT)
    choice = columns if columns is None or isinstance(columns, str) else list(columns)
    plan = Plan([output], files, choice)
    if isinstance(scheduler, os.PathLike):
        scheduler = os.fspath(scheduler)
    predict_files(files, (), Setup(model, resources), plan, shard_size, scheduler)
