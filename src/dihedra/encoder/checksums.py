"""Notice a damaged cache. A graph with spoilt weights would load, and give wrong results."""

import zlib
from functools import cache
from pathlib import Path

from dihedra.errors import DihedraError

SUFFIX = ".crc32"
_BLOCK_BYTES = 1 << 20


def record(file: Path, folder: Path) -> None:
    """Note the checksum of a file that is, or is about to be, in `folder`."""
    (folder / (file.name + SUFFIX)).write_text(_checksum(file), "ascii")


def verify(folder: Path) -> None:
    """A file from a release that noted no checksums passes unchecked."""
    for note in folder.glob(f"*{SUFFIX}"):
        file = note.with_suffix("")
        if file.exists() and note.read_bytes() != _known(file, file.stat().st_ctime_ns).encode():
            raise DihedraError(
                f"{file} is damaged: run `dihedra models remove` with the model's name, "
                "and it will be made again"
            )


@cache
def _known(file: Path, changed: int) -> str:
    return _checksum(file)


def _checksum(file: Path) -> str:
    value = 0
    with file.open("rb") as content:
        while block := content.read(_BLOCK_BYTES):
            value = zlib.crc32(block, value)
    return f"{value:08x}"
