"""Residues a second of m1, m2 and dispredict2 on one thread, given profiles.

python benchmarks/papers.py
"""

import time

import numpy as np

from dihedra import Predictor
from dihedra.papers import KINDS
from dihedra.readers.sequences import Record
from dihedra.residues import AMINO_ACIDS
from dihedra.substitution import blosum62

PROTEINS, LENGTH = 40, 300

if __name__ == "__main__":
    letters = np.random.default_rng(0).choice(list(AMINO_ACIDS), (PROTEINS, LENGTH))
    records = [Record("p", text, blosum62(text)) for text in map("".join, letters)]
    print("model\tresidues/s\tresidues/s of processor time")
    for model in KINDS:
        wall, processor = time.perf_counter(), time.process_time()
        predictor = Predictor(model, columns="default", threads=1)
        residues = sum(map(len, predictor.predict_records(records)))
        wall, processor = time.perf_counter() - wall, time.process_time() - processor
        print(f"{model}\t{residues / wall:.0f}\t{residues / processor:.0f}")
