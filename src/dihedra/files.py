"""Files and folders that appear whole or not at all."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dihedra.errors import DihedraError

StrPath = str | os.PathLike[str]


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder at, which becomes `target` if the block succeeds."""
    try:
        scratch = tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent)
    except OSError as error:
        raise DihedraError(f"cannot write {target}: {error.strerror}") from error
    with scratch as folder:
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
