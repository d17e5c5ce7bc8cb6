"""Score metapredict, which must be on PATH, as `dihedra evaluate` scores our models.

python benchmarks/peer_disorder.py REFERENCE.fasta
"""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from timing import write_fasta

from dihedra.evaluation import labels
from dihedra.evaluation.bootstrap import Figure
from dihedra.readers.labels import read_labels

BOOTSTRAP_SAMPLES = 1000


def main(reference: str) -> None:
    proteins = read_labels(reference)
    with tempfile.TemporaryDirectory() as folder:
        sequences = write_fasta(Path(folder, "in.fasta"), [item.sequence for item in proteins])
        output = Path(folder, "out.csv")
        command = ["metapredict-predict-disorder", sequences, "-o", output]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        scores = {name: row for name, _, *row in csv.reader(output.read_text().splitlines())}
    pairs = [(np.array(scores[f"p{at}"], float), item.values) for at, item in enumerate(proteins)]
    print("set", *Figure._fields, sep="\t")
    for figure in labels.evaluate("disorder", pairs, None, BOOTSTRAP_SAMPLES):
        print(Path(reference).name.partition(".")[0], *figure, sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
