"""Results that were saved as Parquet, read back a protein at a time."""

import json
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihedra.columns import COLUMNS, KEYS
from dihedra.errors import DihedraError, DihedraWarning
from dihedra.files import StrPath
from dihedra.grid import ANGLES, PHI
from dihedra.prediction import Origin, Prediction
from dihedra.readers.shards import whole_table

if TYPE_CHECKING:
    import pyarrow as pa
    import pyarrow.parquet as pq

FORMAT_VERSION = 1
ROWS_AT_ONCE, ROWS_OF_LISTS_AT_ONCE = 65_536, 4096
# By model version, for the files that were saved before thresholds were.
_EARLY_THRESHOLDS = {
    "8b3a5cec0554": {"disorder": 0.385, "idr": 0.253, "binding": 0.275, "linker": 0.027}
}
_TEXTS = {"id", "residue", *(name for name, column in COLUMNS.items() if column.kind == "letter")}
_GRID_WIDTHS = {f"{angle.name}_grid": angle.bins for angle in ANGLES}


class _Piece(NamedTuple):
    """Consecutive rows of one protein."""

    id: str
    first: int
    arrays: dict[str, NDArray[Any]]


class Results:
    """A file, or a folder of shards, whose `files` are read in turn as one table."""

    def __init__(self, path: StrPath) -> None:
        self.source = str(path)
        self.files = whole_table(Path(path)) if Path(path).is_dir() else [path]
        with self._open(self.files[0]) as file:
            schema = file.schema_arrow
            if lacking := [name for name in KEYS if name not in schema.names]:
                raise DihedraError(f"{path} does not hold results: it lacks {', '.join(lacking)}")
            self.columns = [name for name in schema.names if name in COLUMNS]
            self.origin = self._origin(schema.metadata or {})

    @property
    def residues(self) -> int:
        rows = 0
        for path in self.files:
            with self._open(path) as file:
                rows += file.metadata.num_rows
        return rows

    def ids(self) -> Iterator[str]:
        """Much quicker than `lengths`. An id may come more than once."""
        for path in self.files:
            with self._open(path) as file:
                for group in range(file.num_row_groups):
                    yield from _ids_in(file, group)

    def lengths(self) -> Iterator[tuple[str, int]]:
        """Each protein's id and length, which is quicker than reading it."""
        for name, arrays in self._proteins([], None):
            yield name, len(arrays["position"])

    def read(
        self, columns: Collection[str] | None = None, ids: Collection[str] | None = None
    ) -> Iterator[Prediction]:
        """The proteins with these whole ids (default: all), in the order saved."""
        names = [name for name in self.columns if columns is None or name in columns]
        for name, arrays in self._proteins(["residue", *names], ids):
            sequence = "".join(arrays["residue"].tolist())
            if len(sequence) != len(arrays["position"]) or not (
                sequence.isascii() and sequence.isalpha()
            ):
                raise DihedraError(f"{self.source}: the residues of {name} are not single letters")
            yield Prediction(name, sequence, {key: arrays[key] for key in names}, self.origin)

    def _proteins(
        self, names: list[str], ids: Collection[str] | None
    ) -> Iterator[tuple[str, dict[str, NDArray[Any]]]]:
        pieces: list[_Piece] = []
        for piece in self._pieces(names, ids):
            if pieces and (piece.first == 1 or piece.id != pieces[0].id):
                yield self._whole(pieces)
                pieces = []
            pieces.append(piece)
        if not pieces:
            raise DihedraError(f"{self.source} holds no proteins")
        yield self._whole(pieces)

    def _whole(self, pieces: list[_Piece]) -> tuple[str, dict[str, NDArray[Any]]]:
        name, _, arrays = pieces[0]
        arrays = {key: np.concatenate([piece.arrays[key] for piece in pieces]) for key in arrays}
        if not np.array_equal(arrays["position"], np.arange(1, len(arrays["position"]) + 1)):
            raise DihedraError(
                f"{self.source}: the rows of {name} do not run from position 1 without a gap: "
                "keep whole proteins, in order"
            )
        return name, arrays

    def _pieces(self, names: list[str], ids: Collection[str] | None) -> Iterator[_Piece]:
        has_lists = any(name in COLUMNS and COLUMNS[name].kind == "list" for name in names)
        rows = ROWS_OF_LISTS_AT_ONCE if has_lists else ROWS_AT_ONCE
        for path in self.files:
            with self._open(path) as file:
                for group in range(file.num_row_groups):
                    if ids is not None and not any(name in ids for name in _ids_in(file, group)):
                        continue
                    wanted = ["id", "position", *names]
                    for batch in file.iter_batches(rows, [group], wanted, use_threads=False):
                        yield from _split(batch, ids)

    def _origin(self, metadata: dict[bytes, bytes]) -> Origin:
        def value(key: str) -> str:
            return metadata.get(f"dihedra.{key}".encode(), b"").decode()

        if int(value("format_version") or 1) > FORMAT_VERSION:
            raise DihedraError(f"{self.source} was written by a newer dihedra: upgrade to read it")
        version = value("model_version")
        thresholds = json.loads(value("thresholds") or "{}") or _EARLY_THRESHOLDS.get(version, {})
        if not thresholds and {"disorder", "binding"} & set(self.columns):
            message = f"{self.source} has no thresholds, so any regions are called at 0.5"
            warnings.warn(message, DihedraWarning, stacklevel=3)
        return Origin(value("model"), version, {k: float(v) for k, v in dict(thresholds).items()})

    @contextmanager
    def _open(self, path: StrPath) -> Iterator["pq.ParquetFile"]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        with open(path, "rb") as file:
            try:
                # Texts stay coded: spelling out an id for each residue is most of a search's time.
                footer = pq.read_metadata(file)
                coded = _TEXTS.intersection(footer.schema.names)
                yield pq.ParquetFile(file, metadata=footer, read_dictionary=list(coded))
            except (pa.ArrowException, OSError, ValueError, TypeError) as error:
                cause = " ".join(str(error).split())
                raise DihedraError(
                    f"{path}: not results saved with -o FILE.parquet, or damaged ({cause})"
                ) from error


def _ids_in(file: "pq.ParquetFile", group: int) -> Iterator[str]:
    for chunk in file.read_row_group(group, ["id"], use_threads=False)["id"].chunks:
        labels, codes = _coded(chunk)
        yield from (labels[code] for code in codes[_starts(codes)].tolist())


def _split(batch: "pa.RecordBatch", ids: Collection[str] | None) -> Iterator[_Piece]:
    arrays = {key: _to_numpy(key, batch[key]) for key in batch.schema.names if key != "id"}
    labels, codes = _coded(batch["id"])
    starts = np.flatnonzero(_starts(codes) | (arrays["position"] == 1))
    for start, stop in pairwise([*starts.tolist(), len(batch)]):
        name = labels[codes[start]]
        if ids is None or name in ids:
            own = {key: values[start:stop] for key, values in arrays.items()}
            yield _Piece(name, own["position"][0], own)


def _starts(codes: NDArray[Any]) -> NDArray[np.bool_]:
    """Where a run of equal values begins."""
    return np.asarray(np.diff(codes, prepend=-1) != 0)


def _coded(values: "pa.Array") -> tuple[list[str], NDArray[Any]]:
    """Texts, and each row's index among them. A null is an empty text."""
    import pyarrow as pa

    if values.null_count:
        values = _as(values, pa.string()).fill_null("")
    if not pa.types.is_dictionary(values.type):
        values = _as(values, pa.string()).dictionary_encode()
    return _as(values.dictionary, pa.string()).to_pylist(), _numbers(values.indices, np.int32)


def _to_numpy(name: str, values: "pa.Array") -> NDArray[Any]:
    kind = COLUMNS[name].kind if name in COLUMNS else name
    if kind in ("letter", "residue"):
        labels, codes = _coded(values)
        return np.array(labels, np.str_).take(codes)
    if kind == "flag":
        return _numbers(values, np.int8).astype(bool)
    if kind != "list":
        return _numbers(values, np.int32 if kind == "position" else np.float32)
    widths = values.value_lengths().unique().to_pylist()
    width = widths[0]
    fits = width == _GRID_WIDTHS.get(name, width) and width
    if len(widths) > 1 or not fits or (name == "ramachandran" and width % (2 * PHI.bins)):
        raise ValueError(f"{name} has cells of the wrong length")
    return _numbers(values.flatten(), np.float32).reshape(-1, width)


def _numbers(values: "pa.Array", kind: type[np.number]) -> NDArray[Any]:
    """From the buffers, as `to_numpy` imports pandas, which takes longer than most exports."""
    import pyarrow as pa

    values = _as(values, pa.from_numpy_dtype(kind))
    present, content = values.buffers()
    rows = slice(values.offset, values.offset + len(values))
    numbers = np.frombuffer(content, kind, rows.stop)[rows]
    if not values.null_count:
        return numbers
    known = np.unpackbits(np.frombuffer(present, np.uint8), bitorder="little")[rows]
    return np.where(known, numbers, np.nan if kind is np.float32 else 0)


def _as(values: "pa.Array", kind: "pa.DataType") -> "pa.Array":
    """Other tools may have saved the table again, with wider types."""
    return values if values.type == kind else values.cast(kind)
