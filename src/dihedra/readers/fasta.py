"""FASTA as people save and paste it, and a bare sequence with no header."""

import re
import string
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dihedra.errors import DihedraError
from dihedra.readers.text import UNDECODABLE

MAX_RESIDUES = 100_000

_INVISIBLE = "\N{ZERO WIDTH NO-BREAK SPACE}\N{ZERO WIDTH SPACE}"
_LAYOUT = re.compile(rf"[\s0-9{_INVISIBLE}]+")
_NOT_A_RESIDUE = re.compile(r"[^A-Za-z*.-]")
_NOT_TEXT = re.compile(rf"[\x00-\x08\x0e-\x1f\ud800-\udfff{UNDECODABLE}]")
_STRUCTURE = re.compile(r"(HEADER    |ATOM   |HETATM|CRYST1|REMARK  |MODEL    |data_)")
_THREE_LETTER_CODES = re.compile(
    r"(?:(?:Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val)-?){3,}",
    re.IGNORECASE,
)
_MARGIN = string.whitespace + "\N{NO-BREAK SPACE}" + _INVISIBLE


class Entry(NamedTuple):
    id: str  # empty if there is none
    letters: str  # upper case, with any gaps and stops still in


def parse(lines: Iterable[str], source: str) -> Iterator[Entry]:
    """`source` names the input in error messages."""
    for title, letters in _records(_content(lines, source), source):
        name = next(iter(title.split()), "")
        if _NOT_TEXT.search(name):
            raise DihedraError(f"{source}: the id {name[:60]!r} is not UTF-8 text: save it as such")
        if _THREE_LETTER_CODES.fullmatch(letters):
            raise DihedraError(f"{source}: use one-letter codes, not three ({letters[:9]}...)")
        yield Entry(name, letters.upper())


def _records(content: Iterable[str], source: str) -> Iterator[tuple[str, str]]:
    """Titles and letters. Biopython would do this part, but its import doubles our start-up."""
    title: str | None = None
    rows: list[str] = []
    for line in content:
        if not line.startswith(">"):
            rows.append(line)
            continue
        if title is not None:
            yield title, "".join(rows)
        elif rows:
            raise DihedraError(f"{source}: there is text before the first '>' header")
        title, rows = line[1:], []
    if title is None and rows:
        # One wrapped sequence has even lines. Anything else may be a name, or a list of sequences.
        width = len(rows[0])
        if any(len(row) != width for row in rows[:-1]) or len(rows[-1].rstrip("*")) > width:
            raise DihedraError(
                f"{source}: lines of uneven length and no header, so this may be several "
                "sequences or not FASTA: put a '>name' line above each sequence"
            )
    if title is not None or rows:
        yield title or "", "".join(rows)


def _content(lines: Iterable[str], source: str) -> Iterator[str]:
    header, residues = "", 0
    for number, line in enumerate(lines, 1):
        line = line.strip(_MARGIN)
        if line.startswith(">"):
            header, residues = line, 0
            yield line
        elif line.isascii() and line.isalpha() and header and residues + len(line) <= MAX_RESIDUES:
            residues += len(line)  # nearly every line, which needs none of the checks below
            yield line
        elif not line.startswith((";", "#")) and (letters := _LAYOUT.sub("", line)):
            if not header and _STRUCTURE.match(line):
                raise DihedraError(
                    f"{source}: this is a structure file; give its sequence as FASTA"
                )
            if stray := _NOT_A_RESIDUE.search(letters):
                if _NOT_TEXT.search(line):
                    raise DihedraError(
                        f"{source}: a binary, Word or UTF-16 file, not plain text: save the "
                        "sequences as FASTA in UTF-8"
                    )
                raise DihedraError(f"{source}, line {number}: {stray[0]!r} is not an amino acid")
            residues += len(letters.rstrip("*")) - letters.count("-") - letters.count(".")
            if residues > MAX_RESIDUES:
                name = next(iter(header[1:].split()), "the sequence")
                raise DihedraError(
                    f"{source}: {name} is over the limit of {MAX_RESIDUES:,} residues"
                )
            yield letters
