"""Write predictions. Each format has a module, which also describes it."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from dihedra.columns import COLUMNS
from dihedra.errors import DihedraError
from dihedra.files import staged
from dihedra.writers import caid, parquet, text
from dihedra.writers.base import Format, Provenance, Write

STANDARD_OUTPUT = "-"
FORMATS = {
    "tsv": Format(partial(text.writer, "\t"), is_text=True),
    "csv": Format(partial(text.writer, ","), is_text=True),
    "parquet": Format(parquet.writer, is_text=False),
    "caid": Format(caid.writer, is_text=True),
}
COMPRESSED = (".gz", ".bz2", ".xz")


def format_of(destination: str, override: str | None = None) -> Format:
    if override or destination == STANDARD_OUTPUT:
        return FORMATS[override or "tsv"]
    path = Path(destination)
    suffix = Path(path.stem).suffix if path.suffix in COMPRESSED else path.suffix
    name = {".txt": "tsv"}.get(suffix.lower(), suffix.lower()[1:])
    if name not in FORMATS:
        suffixes = ", ".join(f".{name}" for name in FORMATS)
        raise DihedraError(f"{destination}: end the name in one of {suffixes}, or give --format")
    return FORMATS[name]


def columns_for(file_format: Format, names: Sequence[str]) -> list[str]:
    """Those of the columns that the format can hold."""
    return [name for name in names if not (file_format.is_text and COLUMNS[name].kind == "list")]


@contextmanager
def open_writer(
    destination: str, file_format: Format, names: Sequence[str], provenance: Provenance
) -> Iterator[Write]:
    if not file_format.is_text and destination == STANDARD_OUTPUT and sys.stdout.isatty():
        raise DihedraError("a terminal cannot show Parquet: name a file with -o")
    if not file_format.is_text and destination.endswith(COMPRESSED):
        raise DihedraError(
            f"{destination}: Parquet is compressed already; end the name in .parquet"
        )
    with (
        open_output(destination) as file,
        file_format.writer(file, columns_for(file_format, names), provenance) as write,
    ):
        yield write


@contextmanager
def open_output(destination: str) -> Iterator[BinaryIO]:
    """A file appears only when the block succeeds. Its suffix may ask for compression."""
    if destination == STANDARD_OUTPUT:
        yield sys.stdout.buffer
        return
    path = Path(destination)
    with ExitStack() as stack:
        # A pipe or a device is written to, never replaced.
        if path.is_file() or not path.exists():
            path = stack.enter_context(staged(path.resolve()))
        yield stack.enter_context(xopen(path, "wb", threads=0))


def refuse_to_replace(inputs: Sequence[str | Path], destinations: Sequence[str]) -> None:
    for destination in map(Path, set(destinations) - {STANDARD_OUTPUT}):
        for source in map(Path, inputs):
            if destination.is_file() and source.is_file() and destination.samefile(source):
                raise DihedraError(f"{destination} is an input, and would be overwritten")
