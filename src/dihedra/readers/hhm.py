"""HH-suite's profile, from `hhblits -ohhm` or `hhmake`.

After the `HMM` line, which orders the amino acids, and two lines of transitions, each match state
has two lines. The first holds its residue, its number, and 20 frequencies as -1000 log2(f), with
`*` for zero. `//` ends the profile.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dihedra.errors import DihedraError
from dihedra.residues import AMINO_ACIDS
from dihedra.substitution import log_odds

SIGNATURE = "HHsearch"


def parse(lines: Sequence[str], source: str) -> tuple[str, NDArray[np.float32]]:
    """The sequence, and its scores. `lines` are stripped, and none is blank."""
    rows = [line.split() for line in lines]
    headers = [at for at, row in enumerate(rows) if row == ["HMM", *sorted(AMINO_ACIDS)]]
    if len(headers) > 1:
        raise DihedraError(f"{source}: holds {len(headers)} profiles: give each its own file")
    if not headers or lines[-1] != "//":
        raise DihedraError(f"{source}: not an HH-suite profile, or one that is cut short")
    letters, costs = "", []
    for position, row in enumerate(rows[headers[0] + 3 : -1 : 2], 1):
        cells = row[2:22]
        if len(cells) < 20 or len(row[0]) > 1 or not all(c.isdecimal() or c == "*" for c in cells):
            raise DihedraError(f"{source}: expected state {position}, its residue and 20 values")
        letters += row[0]
        cost_of = dict(zip(sorted(AMINO_ACIDS), cells, strict=True))
        costs.append([float(cost_of[letter].replace("*", "inf")) for letter in AMINO_ACIDS])
    stated = next((row[1] for row in rows if row[0] == "LENG" and len(row) > 1), "no number")
    if stated != str(len(letters)):
        raise DihedraError(f"{source}: has {len(letters)} states, but its LENG line gives {stated}")
    return letters, log_odds(2 ** (np.reshape(costs, (-1, 20)) / -1000))
