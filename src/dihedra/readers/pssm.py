"""PSI-BLAST's ASCII matrix, from `psiblast -out_ascii_pssm` or `blastpgp -Q`.

A line of amino acids heads a row a residue: position, letter, 20 scores in half bits, and then
percentages, which are not used. A table of K and Lambda ends the file.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dihedra.errors import DihedraError
from dihedra.residues import AMINO_ACIDS

SIGNATURE = "Last position-specific scoring matrix"

# Older versions leave no space between a score and a -10 after it.
_ROW = re.compile(r"(\d{1,6})\s+([A-Za-z*])((?:(?:\s+-?|-)\d{1,2}){20})(?:\s|$)")
_SCORE = re.compile(r"-?\d+")


def parse(lines: Sequence[str], source: str) -> tuple[str, NDArray[np.float32]]:
    """The sequence, and its scores. `lines` are stripped, and none is blank."""
    if (count := sum(line.startswith(SIGNATURE) for line in lines)) > 1:
        raise DihedraError(f"{source}: holds {count} profiles: give each its own file")
    start = 2 if lines[0].startswith(SIGNATURE) else 1
    if "".join(lines[start - 1 : start]).split()[:20] != list(AMINO_ACIDS):
        raise DihedraError(
            f"{source}: not a PSI-BLAST ASCII matrix: write one with `psiblast -out_ascii_pssm`"
        )
    letters = ""
    scores: list[list[str]] = []
    for position, line in enumerate(lines[start:], 1):
        if "Lambda" in line:
            return letters, np.array(scores, np.float32)
        row = _ROW.match(line)
        if not row or int(row[1]) != position:
            raise DihedraError(f"{source}: expected position {position}, its residue and 20 scores")
        letters += row[2]
        scores.append(_SCORE.findall(row[3]))
    raise DihedraError(f"{source}: cut short, as PSI-BLAST's closing table of Lambda is missing")
