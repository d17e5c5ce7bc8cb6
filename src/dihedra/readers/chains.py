"""The chain table: a Parquet file with a row for each protein chain of known structure.

`docs/formats.md` lists its columns.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from dihedra.errors import DihedraError
from dihedra.files import StrPath
from dihedra.residues import AMINO_ACIDS, SS8_STATES

FORMAT_VERSION = 1
VERSION_KEY = b"dihedra.chain_table_version"
REQUIRED = ("id", "split", "sequence", "backbone", "dssp", "asa")
_PROFILE_ORDER = [sorted(AMINO_ACIDS).index(letter) for letter in AMINO_ACIDS]
CHAINS_AT_ONCE = 500
_SCHEMA = pa.schema(
    {
        **dict.fromkeys(("id", "split", "set", "cluster", "sequence"), pa.string()),
        "complete": pa.bool_(),
        **dict.fromkeys(("dssp", "asa_context"), pa.string()),
        **dict.fromkeys(("backbone", "asa", "profile"), pa.list_(pa.float32())),
    },
    {VERSION_KEY: str(FORMAT_VERSION)},
)


@dataclass(frozen=True)
class Chain:
    id: str
    split: str
    set: str
    cluster: str
    sequence: str
    complete: bool
    backbone: NDArray[np.float32]  # (L, 4, 3)
    dssp: str
    asa: NDArray[np.float32]
    asa_context: str
    profile: NDArray[np.float32] | None  # (L, 20), in the order of AMINO_ACIDS


def read_chains(path: StrPath) -> Iterator[Chain]:
    try:
        with open(path, "rb") as file:
            table = pq.ParquetFile(file)
            _check(path, table.schema_arrow)
            for batch in table.iter_batches(batch_size=CHAINS_AT_ONCE):
                columns = {name: batch[name].to_numpy(False) for name in batch.schema.names}
                for row in zip(*columns.values(), strict=True):
                    yield _chain(path, dict(zip(columns, row, strict=True)))
    except pa.ArrowException as error:
        raise DihedraError(f"{path}: not a Parquet file, or a damaged one") from error


def write_chains(file: BinaryIO, chains: Iterable[Chain]) -> None:
    rows = map(_row, chains)
    with pq.ParquetWriter(file, _SCHEMA, compression="zstd") as table:
        while batch := list(islice(rows, CHAINS_AT_ONCE)):
            table.write_table(pa.Table.from_pylist(batch, _SCHEMA))


def _row(chain: Chain) -> dict[str, Any]:
    row = vars(chain) | {"backbone": chain.backbone.ravel()}
    if chain.profile is not None:
        row["profile"] = chain.profile[:, np.argsort(_PROFILE_ORDER)].ravel()
    return row


def _check(path: StrPath, schema: pa.Schema) -> None:
    if int((schema.metadata or {}).get(VERSION_KEY, 1)) > FORMAT_VERSION:
        raise DihedraError(f"{path} was written by a newer dihedra: upgrade to read it")
    if missing := [name for name in REQUIRED if name not in schema.names]:
        raise DihedraError(f"{path} is not a chain table: it lacks {', '.join(missing)}")


def _chain(path: StrPath, row: dict[str, Any]) -> Chain:
    sequence, dssp = (row["sequence"] or "").upper(), row["dssp"] or ""
    if not (sequence.isascii() and sequence.isalpha()):
        raise DihedraError(f"{path}: the sequence of {row['id']} is not all letters")
    if len(dssp) != len(sequence) or not set(dssp) <= {*SS8_STATES, "-"}:
        raise DihedraError(f"{path}: dssp of {row['id']} needs one of {SS8_STATES}- a residue")

    def array(name: str, *shape: int) -> NDArray[np.float32]:
        try:
            return np.array(row[name], np.float32).reshape(len(sequence), *shape)
        except ValueError as error:
            raise DihedraError(
                f"{path}: {name} of {row['id']} does not fit its sequence"
            ) from error

    return Chain(
        id=row["id"],
        split=row["split"],
        set=row.get("set") or "",
        cluster=str(row.get("cluster") or row["id"]),
        sequence=sequence,
        complete=bool(row.get("complete")),
        backbone=array("backbone", 4, 3),
        dssp=dssp,
        asa=array("asa"),
        asa_context=row.get("asa_context") or "chain",
        profile=None if row.get("profile") is None else array("profile", 20)[:, _PROFILE_ORDER],
    )
