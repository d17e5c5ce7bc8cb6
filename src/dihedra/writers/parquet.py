"""Parquet: a row a residue, numbers as unrounded float32, and null for a missing number.

The file's metadata has `dihedra.format_version`, and names the model and the release.
Arrays are built on buffers, as `pyarrow.array` imports pandas, which takes longer than many a run.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from dihedra.columns import COLUMNS, KEYS
from dihedra.prediction import Prediction
from dihedra.readers.results import FORMAT_VERSION
from dihedra.version import __version__
from dihedra.writers import cells
from dihedra.writers.base import Context, Format, Write

if TYPE_CHECKING:
    import pyarrow as pa

ROW_GROUP_BYTES = 16_000_000
ARRAY_BYTES = 150  # what an array costs beside its values
KEY_BYTES = 13

Pieces = Sequence[tuple[Prediction, slice]]


@contextmanager
def writer(
    file: BinaryIO, context: Context, metadata: Mapping[str, str] | None = None
) -> Iterator[Write]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = _schema(context, metadata or {})
    strings = [field.name for field in schema if field.type == pa.string()]
    waiting: list[tuple[Prediction, slice]] = []
    waiting_bytes = 0

    def flush() -> None:
        nonlocal waiting_bytes
        if waiting:
            arrays = [*_keys(waiting), *(_column(waiting, name) for name in context.columns)]
            output.write_batch(pa.record_batch(arrays, schema))
        waiting.clear()
        waiting_bytes = 0

    def write(prediction: Prediction) -> None:
        nonlocal waiting_bytes
        length = len(prediction)
        held = sum(values.nbytes + ARRAY_BYTES for values in prediction.columns.values())
        row_bytes = held // length + len(prediction.id) + KEY_BYTES
        # In slices, so that titin's grids are not encoded all at once.
        rows = max(1, ROW_GROUP_BYTES // row_bytes)
        for start in range(0, length, rows):
            stop = min(start + rows, length)
            if waiting_bytes + (stop - start) * row_bytes > ROW_GROUP_BYTES:
                flush()
            waiting.append((prediction, slice(start, stop)))
            waiting_bytes += (stop - start) * row_bytes

    with pq.ParquetWriter(file, schema, compression="zstd", use_dictionary=strings) as output:
        yield write
        flush()


def _schema(context: Context, more_metadata: Mapping[str, str]) -> "pa.Schema":
    import pyarrow as pa

    types = {
        "number": pa.float32(),
        "letter": pa.string(),
        "flag": pa.int8(),
        "list": pa.list_(pa.float32()),
    }
    metadata = {
        "format_version": str(FORMAT_VERSION),
        "version": __version__,
        "model": context.origin.model,
        "model_version": context.origin.version,
        "thresholds": json.dumps(dict(context.origin.thresholds)),
    }
    return pa.schema(
        [
            *zip(KEYS, (pa.string(), pa.int32(), pa.string()), strict=True),
            *((name, types[COLUMNS[name].kind]) for name in context.columns),
        ],
        {f"dihedra.{key}": value for key, value in metadata.items()} | dict(more_metadata),
    )


def _keys(pieces: Pieces) -> list["pa.Array"]:
    ids = [prediction.id.encode() for prediction, _ in pieces]
    spans = [np.arange(span.start, span.stop, dtype=np.int32) for _, span in pieces]
    counts = [len(span) for span in spans]
    repeated = b"".join(name * count for name, count in zip(ids, counts, strict=True))
    residues = "".join(prediction.sequence[span] for prediction, span in pieces).encode()
    return [
        _texts(repeated, np.repeat([len(name) for name in ids], counts)),
        _numbers(np.concatenate(spans) + 1),
        _texts(residues, np.ones(len(residues), np.int32)),
    ]


def _column(pieces: Pieces, name: str) -> "pa.Array":
    import pyarrow as pa

    kind = COLUMNS[name].kind
    values = np.concatenate([prediction[name][span] for prediction, span in pieces])
    if kind == "letter":
        padded = cells.letters(values)
        return _texts(padded.tobytes().replace(b"\0", b""), np.strings.str_len(padded))
    if kind == "flag":
        return _numbers(values.astype(np.int8))
    values = values.astype(np.float32, copy=False)
    if kind == "number":
        return _numbers(values, pa.py_buffer(np.packbits(~np.isnan(values), bitorder="little")))
    offsets = np.arange(0, values.size + 1, values.shape[1], dtype=np.int32)
    return pa.ListArray.from_arrays(_numbers(offsets), _numbers(values.ravel()))


def _numbers(values: NDArray[Any], present: "pa.Buffer | None" = None) -> "pa.Array":
    import pyarrow as pa

    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [present, pa.py_buffer(values)])


def _texts(content: bytes, widths: NDArray[np.integer]) -> "pa.Array":
    import pyarrow as pa

    offsets = np.r_[0, widths].cumsum(dtype=np.int32)
    return pa.StringArray.from_buffers(len(widths), pa.py_buffer(offsets), pa.py_buffer(content))


FORMAT = Format("parquet", [".parquet"], writer, holds=tuple(COLUMNS), default=None, binary=True)
