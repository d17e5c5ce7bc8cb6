"""Sequence profiles: PSI-BLAST matrices, HH-suite profiles and A3M alignments."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihedra.errors import DihedraError
from dihedra.files import StrPath
from dihedra.readers import a3m, hhm, pssm
from dihedra.readers.fasta import MAX_RESIDUES
from dihedra.readers.text import UNDECODABLE, display_name, read_lines

_PARSERS = {".pssm": pssm.parse, ".hhm": hhm.parse, ".a3m": a3m.parse}
_SIGNATURES = {pssm.SIGNATURE: ".pssm", hhm.SIGNATURE: ".hhm"}
_COMPRESSION = (".gz", ".bz2", ".xz", ".zst")


class Profile(NamedTuple):
    sequence: str
    scores: NDArray[np.float32]  # (L, 20) log-odds in half bits, in the order of AMINO_ACIDS


def split_name(path: StrPath) -> tuple[str, str]:
    """A file's stem and its suffix in lower case, leaving compression aside."""
    name = Path(path)
    if name.suffix.lower() in _COMPRESSION:
        name = name.with_suffix("")
    return name.stem, name.suffix.lower()


def is_profile(path: StrPath, first_line: str = "") -> bool:
    """By the suffix, or by the first line that is not blank."""
    return split_name(path)[1] in _PARSERS or first_line.lstrip().startswith(tuple(_SIGNATURES))


def read_profile(path: StrPath) -> Profile:
    return parse_profile("".join(read_lines(path)), path)


def parse_profile(text: str, path: StrPath) -> Profile:
    source = display_name(path)
    # MMseqs2 ends each entry of its databases with a zero byte.
    lines = [line for line in map(str.strip, text.rstrip("\0\n").split("\n")) if line]
    if not lines:
        raise DihedraError(f"{source}: empty, with no profile")
    if "\0" in lines[0] or lines[0].startswith(UNDECODABLE):
        raise DihedraError(f"{source}: a binary or UTF-16 file: save the profile as plain text")
    signed = (suffix for start, suffix in _SIGNATURES.items() if lines[0].startswith(start))
    parse = _PARSERS.get(next(signed, split_name(path)[1]))
    if not parse:
        raise DihedraError(f"{source}: not a profile: expected one of {', '.join(_PARSERS)}")
    letters, scores = parse(lines, source)
    sequence = letters.upper().rstrip("*").replace("*", "X")
    if not (sequence.isascii() and sequence.isalpha()):
        raise DihedraError(f"{source}: the profile's sequence is empty, or not all letters")
    if len(sequence) > MAX_RESIDUES:
        raise DihedraError(f"{source}: over the limit of {MAX_RESIDUES:,} residues")
    return Profile(sequence, scores[: len(sequence)])
