"""Find the 3D models in files, folders and archives, one model's text at a time."""

import bz2
import gzip
import lzma
import os
import re
import tarfile
import warnings
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from io import BytesIO, TextIOWrapper
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar

import gemmi
from xopen import xopen

from dihedra.errors import DihedraError, DihedraWarning
from dihedra.files import StrPath
from dihedra.processes import batched_map
from dihedra.progress import progress_bar
from dihedra.readers.structures import NoStructureError, ProteinChain, is_cif, parse, protein_chains
from dihedra.readers.text import STANDARD_INPUT, display_name

MAX_CHARACTERS = 500_000_000
BLOCK = 1 << 18
CHARACTERS_A_BATCH = 3_000_000

Result = TypeVar("Result")

_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_STRUCTURE_NAME = re.compile(r"\.(pdb\d*|ent|cif|mmcif)(\.gz|\.bz2|\.xz)?$", re.IGNORECASE)
# What lies beside models: their makers' data, and the results of an earlier run.
_OTHER_NAME = re.compile(r"\.(a3m|json|npz|pkl|png|tsv|csv|parquet|html|qa)(\.gz|\.bz2|\.xz)?$")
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


class Model(NamedTuple):
    name: str
    file: str
    structure: gemmi.Structure
    position: int  # among the models of `structure`: only mmCIF text holds several
    chains: list[ProteinChain]


def map_models(
    function: Callable[[Model], Result],
    paths: Iterable[StrPath],
    workers: int,
    first_only: bool = False,
    task: str = "Reading",
) -> Iterator[tuple[str, Result | DihedraError]]:
    """Each model's name, with the function's result or else why there is none.

    With `first_only`, the first model stands for its file.
    """
    files = list_files(paths)
    texts = (text for file, found in files.items() for text in read_models(file, found, first_only))
    job = partial(_apply, function, first_only)
    uses: Counter[str] = Counter()
    with progress_bar(task, len(files) if first_only else 0, "models") as advance:
        for name, result in chain.from_iterable(batched_map(job, texts, _share, workers)):
            uses[name] += 1  # an archive can hold a name twice
            yield name + f" ({uses[name]})" * (uses[name] > 1), result
            advance(1)


def report_skipped(skipped: Mapping[str, str], nothing_left: bool) -> None:
    """Warn of each model and why it was skipped, or give the first cause as an error."""
    causes = [f"{name}: {cause}" for name, cause in skipped.items()]
    if nothing_left:
        more = f" (and {len(causes) - 1:,} more that cannot be used)" * (len(causes) > 1)
        raise DihedraError(causes[0] + more if causes else "found no PDB or mmCIF file")
    for cause in causes:
        warnings.warn(f"skipped {cause}", DihedraWarning, stacklevel=3)


def named(chains: list[ProteinChain], name: str) -> list[ProteinChain]:
    if chosen := [protein for protein in chains if protein.trace.chain == name]:
        return chosen
    names = ", ".join(
        dict.fromkeys(protein.trace.chain or "one with no name" for protein in chains)
    )
    raise DihedraError(f"no protein chain {name!r}, only {names}")


def list_files(paths: Iterable[StrPath]) -> dict[StrPath, bool]:
    """Each file once, with whether it was found in a folder. A missing path is an error."""
    files: dict[str, tuple[StrPath, bool]] = {}
    for path in paths:
        if path != STANDARD_INPUT and not os.path.exists(path):
            raise DihedraError(f"{path}: No such file or directory")
        folder = path != STANDARD_INPUT and os.path.isdir(path)
        for file in sorted(Path(path).rglob("*")) if folder else [path]:
            if not folder or (
                Path(file).is_file() and _worth_reading(Path(file).relative_to(path))
            ):
                files.setdefault(os.path.abspath(file), (file, folder))
    return dict(files.values())


def read_models(
    path: StrPath, in_folder: bool = False, first_only: bool = False
) -> Iterator[ModelText]:
    """The models of a file, or of each file in an archive. A fault is yielded, not raised."""
    name = display_name(path)
    try:
        if _TAR_NAME.search(name) or name.lower().endswith(".zip"):
            for member, stream in _members(path):
                decompress = _DECOMPRESSORS.get(Path(member).suffix.lower())
                plain = decompress(stream) if decompress else stream
                yield from _models(f"{name}/{member}", plain, True, first_only)
        else:
            yield from _models(name, xopen(path, "rb", threads=0), in_folder, first_only)
    except _DAMAGE as error:
        yield ModelText(_printable(name), 0, _damaged(error))


def split_models(blocks: Iterable[str]) -> Iterator[str]:
    """Each PDB model's text, so that a file of thousands is never in memory whole; or mmCIF."""
    # Columns that were pasted from a web page are padded with these.
    blocks = (block.replace("\N{NO-BREAK SPACE}", " ") for block in blocks)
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


def chain_id(file: str, chain: str) -> str:
    """What a chain is called in results: one word."""
    words = _printable(f"{file_stem(file)} {chain}").split()
    return "_".join(words) or "structure"


def blocks_of(lines: Iterable[str]) -> Iterator[str]:
    lines = iter(lines)
    return iter(lambda: "".join(islice(lines, BLOCK // 80)), "")


def _apply(
    function: Callable[[Model], Result], first_only: bool, text: ModelText
) -> list[tuple[str, Result | DihedraError]]:
    try:
        if isinstance(text.content, DihedraError):
            raise text.content
        structure = parse(text.content)
    except DihedraError as error:
        beside_the_point = text.by_chance and isinstance(error, NoStructureError)
        return [] if beside_the_point else [(text.name, error)]
    count = 1 if first_only else len(structure)
    results: list[tuple[str, Result | DihedraError]] = []
    for position in range(count):
        name = text.name + f"#{position + 1}" * (count > 1)
        try:
            chains = protein_chains(structure, position)
            results.append((name, function(Model(name, text.file, structure, position, chains))))
        except DihedraError as error:
            results.append((name, error))
    return results


def _share(text: ModelText) -> float:
    return len(text.content) / CHARACTERS_A_BATCH if isinstance(text.content, str) else 0


def _models(name: str, stream: IO[bytes], found: bool, first_only: bool) -> Iterator[ModelText]:
    name = _printable(name)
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
                if not entry.is_dir() and _worth_reading(Path(entry.filename)):
                    yield entry.filename, archive.open(entry)
    else:
        with tarfile.open(path, errors="replace") as tar:
            for member in tar:
                if member.isfile() and _worth_reading(Path(member.name)):
                    yield member.name.removeprefix("./"), tar.extractfile(member) or BytesIO()


def _printable(name: str) -> str:
    return "".join(c if c.isprintable() else "?" for c in name)


def _worth_reading(path: Path) -> bool:
    hidden = any(part.startswith(".") and part != ".." for part in path.parts)
    return not hidden and not _OTHER_NAME.search(path.name)


def _damaged(error: Exception) -> DihedraError:
    return DihedraError(getattr(error, "strerror", None) or f"damaged or cut short ({error})")
