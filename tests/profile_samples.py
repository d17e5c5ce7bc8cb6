"""Profile files in the layouts of PSI-BLAST and HH-suite."""

import numpy as np

from dihedra.residues import AMINO_ACIDS
from dihedra.substitution import blosum62


def pssm_text(sequence, scores=None, width=4):
    scores = blosum62(sequence) if scores is None else scores
    rows = [
        f"{at:5d} {letter}  " + "".join(f"{s:{width}.0f}" for s in row) + "   5" * 20 + "  0.39 inf"
        for at, (letter, row) in enumerate(zip(sequence, scores, strict=True), 1)
    ]
    title = "Last position-specific scoring matrix computed, weighted observed percentages"
    heading = " " * 9 + "".join(f"{letter:>{width}}" for letter in AMINO_ACIDS * 2)
    footer = ["", " " * 22 + "K         Lambda", "Standard Ungapped    0.1362     0.3194", ""]
    return "\n".join(["", title, heading, *rows, *footer])


def hhm_text(sequence, frequencies):
    order = np.argsort(list(AMINO_ACIDS))
    transitions = "       0\t*\t*\t0\t*\t0\t*\t*\t*\t*\t"
    lines = ["HHsearch 1.5", "NAME  query", f"LENG  {len(sequence)} match states", "SEQ", ">query"]
    lines += [sequence, "#", "NULL   " + "4322\t" * 20, "HMM    " + "\t".join(sorted(AMINO_ACIDS))]
    lines += ["       M->M\tM->I\tM->D\tI->M\tI->I\tD->M\tD->D\tNeff\tNeff_I\tNeff_D", transitions]
    for at, (letter, row) in enumerate(zip(sequence, frequencies, strict=True), 1):
        cells = "\t".join(str(round(-1000 * np.log2(f))) if f else "*" for f in row[order])
        lines += [f"{letter} {at:<5d}{cells}\t{at}", transitions, ""]
    return "\n".join([*lines, "//", ""])
