"""Where output goes. Files and folders appear whole or not at all, and never replace an input."""

import os
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from dihedra.errors import DihedraError
from dihedra.files import StrPath, scratch_folder, staged
from dihedra.readers.text import STANDARD_INPUT

STANDARD_OUTPUT = "-"
COMPRESSED = (".gz", ".bz2", ".xz")
LONGEST_STEM = 100

_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


@contextmanager
def open_output(destination: str, pending: ExitStack | None = None) -> Iterator[BinaryIO]:
    """A file appears only when the block succeeds, or else when `pending` closes without error.

    Its suffix may ask for compression.
    """
    if destination == STANDARD_OUTPUT:
        yield sys.stdout.buffer
        return
    if names_a_folder(destination):
        raise DihedraError(f"{destination} is a folder, where a file is needed")
    path = Path(destination)
    with ExitStack() as stack:
        # A pipe or a device is written to, never replaced.
        if path.is_file() or not path.exists():
            path = (pending or stack).enter_context(staged(path.resolve()))
        yield stack.enter_context(xopen(path, "wb", threads=0))


def check_writable(destination: str) -> None:
    """By trying, since permissions do not tell of a read-only or full file system."""
    path = Path(destination)
    if destination != STANDARD_OUTPUT and (path.is_dir() or path.is_file() or not path.exists()):
        scratch_folder(path if path.is_dir() else path.resolve().parent, destination).cleanup()


def names_a_folder(destination: str) -> bool:
    return destination.endswith(("/", os.sep)) or Path(destination).is_dir()


@contextmanager
def staged_folder(destination: str, inputs: Sequence[StrPath]) -> Iterator[Path]:
    """Yield a folder to fill. One that exists already keeps every file that is not written anew."""
    target = Path(destination).resolve()
    if not target.exists():
        with staged(target) as draft:
            draft.mkdir()
            yield draft
        return
    if not target.is_dir():
        raise DihedraError(f"{destination} is a file, but this output is a folder of files")
    with scratch_folder(target, destination) as scratch:
        yield Path(scratch)
        drafts = [path for path in Path(scratch).rglob("*") if path.is_file()]
        places = [target / draft.relative_to(scratch) for draft in drafts]
        refuse_to_replace(inputs, places)
        for place in places:
            if place.is_dir():
                raise DihedraError(f"{place} is a folder, where a file is needed")
            place.parent.mkdir(exist_ok=True)
        for draft, place in zip(drafts, places, strict=True):
            draft.replace(place)


class FileNames:
    """Turns ids into stems that are safe on any system, and distinct even where case is ignored."""

    def __init__(self) -> None:
        self._uses: Counter[str] = Counter()

    def __call__(self, name: str) -> str:
        plain = "".join(
            c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c)
        )
        stem = re.sub(r"[^A-Za-z0-9._-]|^[.-]", "_", plain)[:LONGEST_STEM] or "_"
        if _WINDOWS_DEVICE.match(stem):
            stem = "_" + stem
        unique = stem
        while unique.lower() in self._uses:
            self._uses[stem.lower()] += 1
            unique = f"{stem}_{self._uses[stem.lower()]}"
        self._uses[unique.lower()] = 1
        return unique


def refuse_to_replace(inputs: Sequence[StrPath], destinations: Sequence[StrPath]) -> None:
    taken = set()
    for source in inputs:
        with suppress(OSError, ValueError):
            # Standard input may be a redirected file.
            status = os.stat(sys.stdin.fileno() if source == STANDARD_INPUT else source)
            taken.add((status.st_dev, status.st_ino))
    for destination in destinations:
        if destination != STANDARD_OUTPUT and Path(destination).is_file():
            status = os.stat(destination)
            if (status.st_dev, status.st_ino) in taken:
                raise DihedraError(f"{destination} is an input, and would be overwritten")
