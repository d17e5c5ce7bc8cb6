"""Find the 3D models in files, folders and archives, one model's text at a time."""

import bz2
import gzip
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import BytesIO, TextIOWrapper
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import gemmi
from xopen import xopen

from dihedra.errors import DihedraError
from dihedra.files import StrPath
from dihedra.readers.structures import NoStructureError, is_cif, parse
from dihedra.readers.text import STANDARD_INPUT, display_name

MAX_CHARACTERS = 500_000_000
BLOCK = 1 << 18

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_STRUCTURE_NAME = re.compile(r"\.(pdb\d*|ent|cif|mmcif)(\.gz|\.bz2|\.xz)?$", re.IGNORECASE)
_TAR_NAME = re.compile(r"\.(tar(\.gz|\.bz2|\.xz)?|tgz|tbz2?|txz)$", re.IGNORECASE)
_BETWEEN_MODELS = re.compile(r"\n(?:(?:ENDMDL|END|MODEL)\b.*)(?=\n)")
# RuntimeError is what zipfile raises for a password or a method that it lacks.
_DAMAGE = (
    *(OSError, EOFError, RuntimeError),
    *(lzma.LZMAError, zlib.error, tarfile.TarError, zipfile.BadZipFile),
)


class ModelText(NamedTuple):
    """Parsing is left for later, and perhaps for another process."""

    file: str
    number: int  # from 1; 0 for the whole file
    content: str | DihedraError
    by_chance: bool = False  # it lies in a folder or archive, and is not named like a structure

    @property
    def name(self) -> str:
        return f"{self.file}#{self.number}" if self.number else self.file

    def parse(self) -> tuple[gemmi.Structure, list[str]]:
        """The structure and its models' names. Only mmCIF text may hold several."""
        if isinstance(self.content, DihedraError):
            raise self.content
        structure = parse(self.content)
        if len(structure) == 1:
            return structure, [self.name]
        return structure, [f"{self.name}#{index + 1}" for index in range(len(structure))]


def list_files(paths: Iterable[StrPath]) -> dict[StrPath, bool]:
    """Each file once, with whether it was found in a folder. A missing path is an error."""
    files: dict[str, tuple[StrPath, bool]] = {}
    for path in paths:
        if path != STANDARD_INPUT and not os.path.exists(path):
            raise DihedraError(f"{path}: No such file or directory")
        folder = path != STANDARD_INPUT and os.path.isdir(path)
        for file in sorted(Path(path).rglob("*")) if folder else [path]:
            if not folder or (Path(file).is_file() and _visible(Path(file).relative_to(path))):
                files.setdefault(os.path.abspath(file), (file, folder))
    return dict(files.values())


def read_models(path: StrPath, in_folder: bool = False, first_only: bool = False) -> Iterator[ModelText]:
    """The models of a file, or of each file in an archive. A fault is yielded, not raised."""
    name = os.fsencode(display_name(path)).decode(errors="replace")
    try:
        if _TAR_NAME.search(name) or name.lower().endswith(".zip"):
            for member, stream in _members(path):
                decompress = _DECOMPRESSORS.get(Path(member).suffix.lower(), lambda plain: plain)
                yield from _models(f"{name}/{member}", decompress(stream), True, first_only)
        else:
            yield from _models(name, xopen(path, "rb", threads=0), in_folder, first_only)
    except _DAMAGE as error:
        yield ModelText(name, 0, _damaged(error))


def split_models(blocks: Iterable[str]) -> Iterator[str]:
    """Each PDB model's text, so that a file of thousands is never in memory whole; or mmCIF."""
    blocks = iter(blocks)
    first = next(blocks, "")
    if "\0" in first:
        raise NoStructureError("a binary or UTF-16 file, not PDB or mmCIF text")
    whole = is_cif(first)
    pending: list[str] = []
    size, header, found = 0, "", False
    for block in chain([first], blocks, [] if whole else ["\nEND\n"]):
        *ends, rest = [block] if whole else _BETWEEN_MODELS.split("\n" + block)
        for end in ends:
            text = "".join([*pending, end, "\n"])
            pending, size = [], 0
            if "\nATOM " in text or "\nHETATM" in text:
                found = True
                yield header + text
            elif not found:
                header += text
        pending.append(rest)
        if (size := size + len(rest)) + len(header) > MAX_CHARACTERS:
            raise DihedraError(f"over the limit of {MAX_CHARACTERS // 10**6} MB for one model")
    if whole:
        yield "".join(pending)
    elif not found:
        raise NoStructureError("no atoms, so not a PDB or mmCIF structure")


def file_stem(name: str) -> str:
    """The file's name without its folder, or a suffix that only gives its format."""
    return re.sub(r"\.(gz|bz2|xz)$", "", _STRUCTURE_NAME.sub("", Path(name).name))


def _models(name: str, stream: IO[bytes], found: bool, first_only: bool) -> Iterator[ModelText]:
    model = partial(ModelText, name, by_chance=found and not _STRUCTURE_NAME.search(name))
    try:
        with TextIOWrapper(stream, encoding="utf-8-sig", errors="replace") as file:
            texts = split_models(iter(lambda: file.read(BLOCK) + file.readline(BLOCK), ""))
            ahead = list(islice(texts, 1 if first_only else 2))
            if len(ahead) == 1:
                yield model(0, ahead[0])
            else:
                yield from (model(*pair) for pair in enumerate(chain(ahead, texts), 1))
    except DihedraError as error:
        yield model(0, error)
    except _DAMAGE as error:
        yield model(0, _damaged(error))


def _members(path: StrPath) -> Iterator[tuple[str, IO[bytes]]]:
    """Nothing is unpacked to disk, so a member's name is only ever text."""
    if str(path).lower().endswith(".zip"):
        with zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                if not entry.is_dir() and _visible(Path(entry.filename)):
                    yield entry.filename, archive.open(entry)
    else:
        with tarfile.open(path, errors="replace") as tar:
            for member in tar:
                if member.isfile() and _visible(Path(member.name)):
                    yield member.name.removeprefix("./"), tar.extractfile(member) or BytesIO()


def _visible(path: Path) -> bool:
    return not any(part.startswith(".") and part != ".." for part in path.parts)


def _damaged(error: Exception) -> DihedraError:
    return DihedraError(getattr(error, "strerror", None) or f"damaged or cut short ({error})")
