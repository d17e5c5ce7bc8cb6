"""Users' sequences, checked and cleaned before any slow work starts."""

import hashlib
import re
import warnings
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from io import StringIO
from itertools import chain, islice
from pathlib import Path
from tempfile import SpooledTemporaryFile, gettempdir
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dihedra.errors import DihedraError, DihedraWarning
from dihedra.files import StrPath, blame_full_disk
from dihedra.readers import fasta
from dihedra.readers.profiles import is_profile, parse_profile
from dihedra.readers.text import display_name, read_lines
from dihedra.residues import AMINO_ACIDS

DEFAULT_ID = "sequence"
SPOOL_BYTES_IN_MEMORY = 4_000_000
LINES_THAT_TELL_THE_FORMAT = 200
NAMES_IN_A_WARNING = 10
# A short peptide can spell DNA by chance, so it is judged only together with its file.
SHORTEST_NUCLEIC_RECORD, SHORTEST_NUCLEIC_FILE, FILE_SAMPLE = 50, 8, 1000

_UNUSUAL = re.compile(f"[^{AMINO_ACIDS}]")
# Such a name would otherwise pass as an aligned sequence.
_FILE_NAME = re.compile(r"[^>\n]+\.(fasta|faa|fa|seq|txt)(\.gz|\.bz2|\.xz)?")
_STRUCTURE_RECORD = re.compile(
    r"(ATOM  |HETATM)[ \d]{5}.*\d\.\d|HEADER    |CRYST1 |REMARK[ \n]|MODEL +\d|PFRMAT |data_"
)
_WARNINGS = {
    "empty": "skipped for having no residues",
    "gaps": "alignment gaps (- and .) removed from",
    "unusual": "unusual residues kept in place (U read as C, O as K, the rest as unknown) in",
    "renamed": "repeated ids were given a suffix",
}

Numbering = dict[str, NDArray[np.str_]]


class Record(NamedTuple):
    id: str
    sequence: str
    profile: NDArray[np.float32] | None = None  # (L, 20) log odds, if the input was a profile


class Sequences:
    """The proteins of some files and typed sequences.

    Making one reads all the input, so a fault in the last record of a proteome costs seconds and
    not hours. The records wait in a temporary file, since a pipe cannot be read twice. Memory
    holds only a hash of each id, as a database has hundreds of millions.

    A structure file gives its protein chains. `numbering` has, by id, the `chain` and `number`
    columns of each such record that iteration has reached.
    """

    def __init__(
        self, paths: Iterable[StrPath] = (), typed: Iterable[str] = (), profiles: bool = False
    ) -> None:
        self.residues = 0
        self.numbering: dict[str, Numbering] = {}
        self._numbering_by_index: dict[int, Numbering] = {}
        self._spool = SpooledTemporaryFile(SPOOL_BYTES_IN_MEMORY, "w+", encoding="utf-8")  # noqa: SIM115
        self._hashes = array("q")
        self._examples: dict[str, list[str]] = {kind: [] for kind in _WARNINGS}
        self._noted: Counter[str] = Counter()
        try:
            self._read_all(paths, typed, profiles)
        except BaseException:
            self.__exit__()
            raise
        self._sorted = np.frombuffer(self._hashes, np.int64)
        self._sorted.sort()
        self._repeated = self._repeated_ids()
        for name in self._repeated:
            self._note("renamed", name)
        for kind, names in self._examples.items():
            if names:
                message = f"{_WARNINGS[kind]}: {listed(names, self._noted[kind])}"
                warnings.warn(message, DihedraWarning, stacklevel=2)

    def __len__(self) -> int:
        return len(self._hashes)

    @property
    def all_numbered(self) -> bool:
        return len(self._numbering_by_index) == len(self)

    def digest(self) -> str:
        """Of the records as cleaned, so that compression, wrapping and file names do not count."""
        numbering = {
            index: {name: values.tolist() for name, values in columns.items()}
            for index, columns in self._numbering_by_index.items()
        }
        digest = hashlib.sha256(repr(numbering).encode())
        self._spool.seek(0)
        while text := self._spool.read(SPOOL_BYTES_IN_MEMORY):
            digest.update(text.encode())
        return digest.hexdigest()

    def __iter__(self) -> Iterator[Record]:
        self._spool.seek(0)
        last_suffix: dict[str, int] = {}
        for index, line in enumerate(self._spool):
            name, sequence, *scores = line.split()
            if name in last_suffix:
                suffix = last_suffix[name] + 1
                while self._is_taken(f"{name}_{suffix}"):
                    suffix += 1
                last_suffix[name] = suffix
                name = f"{name}_{suffix}"
            elif name in self._repeated:
                last_suffix[name] = 1
            if index in self._numbering_by_index:
                self.numbering[name] = self._numbering_by_index[index]
            if scores:
                profile = np.frombuffer(bytes.fromhex(scores[0]), np.float32).reshape(-1, 20)
                yield Record(name, sequence, profile)
            else:
                yield Record(name, sequence)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # closing writes, and the disk may be full
            self._spool.close()

    def _read_all(self, paths: Iterable[StrPath], typed: Iterable[str], profiles: bool) -> None:
        try:
            for path in paths:
                self._read_file(path, profiles)
            for text in typed:
                if _FILE_NAME.fullmatch(text):
                    raise DihedraError(f"{text!r} names a file, where a sequence was expected")
                self._read(StringIO(text, newline=None), "the given sequence", DEFAULT_ID)
            self._spool.flush()
        except OSError as error:
            blame_full_disk(error, f"a copy of the input in {gettempdir()} (TMPDIR moves it)")
            raise

    def _repeated_ids(self) -> dict[str, int]:
        suspects = set(self._sorted[1:][self._sorted[1:] == self._sorted[:-1]].tolist())
        if not suspects:
            return {}
        self._spool.seek(0)
        names = (line.partition(" ")[0] for line in self._spool)
        uses = Counter(name for name in names if hash(name) in suspects)
        return {name: count for name, count in uses.items() if count > 1}

    def _is_taken(self, name: str) -> bool:
        place = self._sorted.searchsorted(hash(name))
        return bool(place < len(self) and self._sorted[place] == hash(name))

    def _note(self, kind: str, name: str) -> None:
        self._noted[kind] += 1
        if self._noted[kind] <= NAMES_IN_A_WARNING:
            self._examples[kind].append(name)

    def _read_file(self, path: StrPath, profiles: bool) -> None:
        source, rest = display_name(path), read_lines(path)
        head = list(islice(rest, LINES_THAT_TELL_THE_FORMAT))
        first_line = next(filter(str.strip, head), "")
        lines = chain(head, rest)
        if profiles and is_profile(path, first_line):
            letters, scores = parse_profile("".join(lines), path)
            self._add(_id_for(path), self._clean(_id_for(path), letters), scores.tobytes().hex())
        elif is_profile("", first_line):
            raise DihedraError(
                f"{source}: this is a profile, which only the models m1, m2 and dispredict2 read"
            )
        elif _is_structure(head):
            self._read_structure(lines, path)
        else:
            self._read(lines, source, _id_for(path))

    def _read_structure(self, lines: Iterable[str], path: StrPath) -> None:
        from dihedra.readers import models, structures

        try:
            text = next(models.split_models(models.blocks_of(lines)))
            chains = structures.protein_chains(structures.parse(text))
        except DihedraError as error:
            raise DihedraError(f"{display_name(path)}: {error}") from error
        for protein in chains:
            name = models.chain_id(display_name(path), protein.trace.chain)
            sequence, places = protein.whole_sequence()
            self._numbering_by_index[len(self)] = protein.trace.numbering(places, len(sequence))
            self._add(name, self._clean(name, sequence))

    def _add(self, name: str, sequence: str, profile: str = "") -> None:
        self._hashes.append(hash(name))
        self.residues += len(sequence)
        self._spool.write(f"{name} {sequence} {profile}\n")

    def _read(self, lines: Iterable[str], source: str, default_id: str) -> None:
        sample = ""
        for entry in fasta.parse(lines, source):
            name = entry.id or default_id
            sequence = self._clean(name, entry.letters)
            if not sequence:
                self._note("empty", name)
                continue
            if len(sequence) >= SHORTEST_NUCLEIC_RECORD and _is_nucleic(sequence):
                raise DihedraError(f"{source}: {name} is DNA or RNA: translate it to protein first")
            sample += sequence[: FILE_SAMPLE - len(sample)]
            self._add(name, sequence)
        if not sample:
            raise DihedraError(f"{source}: empty, with no residues to predict")
        if len(sample) >= SHORTEST_NUCLEIC_FILE and _is_nucleic(sample):
            raise DihedraError(f"{source}: this is DNA or RNA: translate it to protein first")

    def _clean(self, name: str, letters: str) -> str:
        ungapped = letters.replace("-", "").replace(".", "")
        sequence = ungapped.rstrip("*").replace("*", "X")
        if len(ungapped) < len(letters):
            self._note("gaps", name)
        if _UNUSUAL.search(sequence):
            self._note("unusual", name)
        return sequence


def read_sequence(text: str) -> Record:
    """One protein, from its letters or from a FASTA record."""
    if not isinstance(text, str):
        raise TypeError(f"a sequence must be a str, not {type(text).__name__}")
    with Sequences(typed=[text]) as sequences:
        if len(sequences) > 1:
            raise DihedraError(f"expected one sequence, but the text has {len(sequences)}")
        return next(iter(sequences))


def _is_structure(head: list[str]) -> bool:
    fasta_header = any(line.lstrip().startswith(">") for line in head)
    return not fasta_header and any(map(_STRUCTURE_RECORD.match, head))


def _is_nucleic(sequence: str) -> bool:
    # Asking for all four bases spares silk, and other proteins of little but Gly, Ala and Thr.
    bases = [sum(map(sequence.count, letters)) for letters in ("A", "C", "G", "TU")]
    called = len(sequence) - sequence.count("N")
    return min(bases) > 0.02 * called and sum(bases) >= 0.9 * called


def _id_for(path: StrPath) -> str:
    """What a sequence with no header is called."""
    stem = Path(path).name.partition(".")[0] if Path(path).is_file() else ""
    return "_".join(stem.encode(errors="replace").decode().split()) or DEFAULT_ID


def listed(names: list[str], total: int = 0) -> str:
    """The first few, for a message. `total` counts them, if `names` are only the first."""
    more = (total or len(names)) - NAMES_IN_A_WARNING
    return ", ".join(names[:NAMES_IN_A_WARNING]) + (f" and {more:,} more" if more > 0 else "")
