"""Compare ubiquitin's prediction here with that on an emulated processor without AVX or FMA.

    python benchmarks/processors.py

Writes TSV. Needs x86-64 Linux and `qemu-x86_64` (Debian's qemu-user).
"""

import csv
import subprocess
from pathlib import Path

import numpy as np
from timing import DIHEDRA, read

UBIQUITIN, *_ = read(Path(__file__).parent.parent / "examples" / "proteins.fasta")
COLUMNS = ("p_helix", "p_strand", "phi", "psi", "rsa", "psee", "disorder", "binding")


def predict(*emulator: str) -> np.ndarray:
    command = [*emulator, *DIHEDRA, "--sequence", UBIQUITIN]
    text = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    rows = csv.DictReader(text.splitlines(), delimiter="\t")
    return np.array([[float(row[name]) for name in COLUMNS] for row in rows])


def main() -> None:
    differences = np.abs(predict() - predict("qemu-x86_64", "-cpu", "Nehalem"))
    differences = np.minimum(differences, 360 - differences)
    print("column\tmean_difference\tlargest_difference")
    for name, values in zip(COLUMNS, differences.T, strict=True):
        print(f"{name}\t{np.nanmean(values):.4f}\t{np.nanmax(values):.4f}")


if __name__ == "__main__":
    main()
