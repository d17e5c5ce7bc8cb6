"""Parquet: a row a residue, numbers as unrounded float32, and null for a missing number.

The file's metadata has `dihedra.format_version`, and names the model and the release.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from dihedra.columns import COLUMNS, KEYS
from dihedra.prediction import Prediction
from dihedra.writers import cells
from dihedra.writers.base import Provenance, Write

FORMAT_VERSION = 1
ROW_GROUP_BYTES = 16_000_000
ARRAY_BYTES = 150  # what an array costs beside its values
KEY_BYTES = 13


@contextmanager
def writer(file: BinaryIO, names: Sequence[str], provenance: Provenance) -> Iterator[Write]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {
        "number": pa.float32(),
        "letter": pa.string(),
        "flag": pa.int8(),
        "list": pa.list_(pa.float32()),
    }
    metadata = {"format_version": str(FORMAT_VERSION), **provenance}
    schema = pa.schema(
        [
            *zip(KEYS, (pa.string(), pa.int32(), pa.string()), strict=True),
            *((name, types[COLUMNS[name].kind]) for name in names),
        ],
        {f"dihedra.{key}": value for key, value in metadata.items()},
    )
    strings = [field.name for field in schema if field.type == pa.string()]
    waiting: list[tuple[Prediction, slice]] = []
    waiting_bytes = 0

    # Arrays are built on buffers: `pa.array` would import pandas, which takes longer than a run.
    def wrap(kind: pa.DataType, length: int, *buffers: Any) -> pa.Array:
        shared = [None if buffer is None else pa.py_buffer(buffer) for buffer in buffers]
        return pa.Array.from_buffers(kind, length, shared)

    def texts(content: Any, widths: NDArray[Any]) -> pa.Array:
        offsets = np.r_[0, widths].cumsum(dtype=np.int32)
        return wrap(pa.string(), len(widths), None, offsets, content)

    def array(name: str) -> pa.Array:
        kind = COLUMNS[name].kind
        values = np.concatenate([prediction[name][span] for prediction, span in waiting])
        if kind == "letter":
            return texts(cells.letters(values), np.ones(len(values), np.int32))
        if kind == "flag":
            return wrap(pa.int8(), len(values), None, values.astype(np.int8))
        values = values.astype(np.float32, copy=False)
        if kind == "number":
            present = np.packbits(~np.isnan(values), bitorder="little")
            return wrap(pa.float32(), len(values), present, values)
        offsets = np.arange(0, values.size + 1, values.shape[1], dtype=np.int32)
        return pa.ListArray.from_arrays(
            wrap(pa.int32(), len(offsets), None, offsets),
            wrap(pa.float32(), values.size, None, values.ravel()),
        )

    def keys() -> list[pa.Array]:
        ids = [prediction.id.encode() for prediction, _ in waiting]
        spans = [np.arange(span.start, span.stop, dtype=np.int32) for _, span in waiting]
        counts = [len(span) for span in spans]
        repeated = b"".join(name * count for name, count in zip(ids, counts, strict=True))
        residues = "".join(prediction.sequence[span] for prediction, span in waiting).encode()
        return [
            texts(repeated, np.repeat([len(name) for name in ids], counts)),
            wrap(pa.int32(), len(residues), None, np.concatenate(spans) + 1),
            texts(residues, np.ones(len(residues), np.int32)),
        ]

    def flush() -> None:
        nonlocal waiting_bytes
        if waiting:
            output.write_batch(pa.record_batch([*keys(), *map(array, names)], schema))
        waiting.clear()
        waiting_bytes = 0

    def write(prediction: Prediction) -> None:
        nonlocal waiting_bytes
        length = len(prediction)
        # All that waits stays in memory, whichever columns are written.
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
