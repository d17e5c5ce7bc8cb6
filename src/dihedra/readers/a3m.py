"""An A3M alignment, from HHblits, MMseqs2 or ColabFold.

It is FASTA whose first sequence is the query. Capitals and `-` fill the query's columns; small
letters and `.` are insertions, which a profile leaves out.
"""

import re
import string
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dihedra.errors import DihedraError
from dihedra.residues import UNKNOWN, encode
from dihedra.substitution import log_odds

_ANNOTATION = re.compile(r"(ss|sa|aa)_(pred|conf|dssp)\b|Consensus\b")
_ALIGNED = re.compile(r"[A-Z-]*")
_TO_COLUMNS = str.maketrans("*", "X", string.ascii_lowercase + ".")


def parse(lines: Sequence[str], source: str) -> tuple[str, NDArray[np.float32]]:
    """The query, and its scores. `lines` are stripped, and none is blank."""
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    if re.match(r"#\d+,\d+", lines[0]):
        raise DihedraError(f"{source}: aligns a complex: give each chain its own alignment")
    content = [line for line in lines if not line.startswith(("#", ";"))]
    if not content or not content[0].startswith(">"):
        raise DihedraError(f"{source}: not an A3M alignment, which starts with a '>' header")
    entries = [
        entry for entry in SimpleFastaParser(iter(content)) if not _ANNOTATION.match(entry[0])
    ]
    query = entries[0][1].rstrip("*") if entries else ""
    if query != query.upper() or not query.strip("-."):
        raise DihedraError(f"{source}: the first sequence must be the query, all in capitals")
    rows = [letters.rstrip("*").translate(_TO_COLUMNS) for _, letters in entries]
    for (title, _), row in zip(entries, rows, strict=True):
        if len(row) != len(rows[0]) or not _ALIGNED.fullmatch(row):
            raise DihedraError(
                f"{source}: {title[:40]!r} is not aligned to the query: it needs "
                f"{len(rows[0])} capitals and dashes"
            )
    return rows[0].replace("-", ""), log_odds(_counts(rows))


def _counts(rows: list[str]) -> NDArray[np.float64]:
    """Of the query's columns, with HMMER's position-based sequence weights: shape (L, 20)."""
    from pyhmmer import easel

    sequences = [easel.TextSequence(name=str(at), sequence=row) for at, row in enumerate(rows)]
    alignment = easel.TextMSA(sequences=sequences).digitize(easel.Alphabet.amino())
    columns = np.flatnonzero([letter != "-" for letter in rows[0]])
    counts = np.zeros((len(columns), UNKNOWN + 1))
    for row, weight in zip(rows, np.array(alignment.compute_weights("pb")), strict=True):
        counts[np.arange(len(columns)), encode(row)[columns]] += weight
    return counts[:, :UNKNOWN]
