"""Files and folders that appear whole or not at all."""

import errno
import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dihedra.errors import DihedraError

StrPath = str | os.PathLike[str]

PARTIAL = ".partial-"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def as_paths(paths: StrPath | Iterable[StrPath]) -> tuple[StrPath, ...]:
    return (paths,) if isinstance(paths, str | os.PathLike) else tuple(paths)


def blame_full_disk(error: OSError, place: StrPath) -> None:
    """A failed write does not say which file it was to."""
    if error.errno in _NO_ROOM:
        raise DihedraError(f"cannot write {place}: {os.strerror(error.errno)}") from error


@contextmanager
def naming_full_disk(place: StrPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        blame_full_disk(error, place)
        raise


def scratch_folder(parent: Path, target: StrPath) -> tempfile.TemporaryDirectory[str]:
    """A hidden folder in `parent`, in which to prepare `target`."""
    try:
        return tempfile.TemporaryDirectory(prefix=PARTIAL, dir=parent)
    except OSError as error:
        raise DihedraError(f"cannot write {target}: {error.strerror}") from error


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder at, which becomes `target` if the block succeeds."""
    with scratch_folder(target.parent, target) as folder, naming_full_disk(target):
        draft = Path(folder) / target.name
        yield draft
        draft.replace(target)


def claim_folder(folder: Path) -> None:
    """Find out before any slow work whether a new folder can be made there."""
    if folder.exists():
        raise DihedraError(f"{folder} exists already: name a new folder for the model")
    folder.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(folder.parent, os.W_OK):
        raise DihedraError(f"{folder.parent}: Permission denied")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
