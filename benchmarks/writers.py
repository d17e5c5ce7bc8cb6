"""CPU time of the writers, on made-up results for a bacterial proteome and for peptides."""

import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np

from dihedra import Prediction, save
from dihedra.columns import COLUMNS, GROUPS

CASES = {"proteins": (4000, 30, 600), "peptides": (20_000, 10, 31)}  # how many, and how long


def made_up(names: list[str], count: int, shortest: int, longest: int) -> list[Prediction]:
    random = np.random.default_rng(0)

    def column(name: str, length: int) -> np.ndarray:
        if COLUMNS[name].kind == "letter":
            return random.choice(list("HEC"), length)
        values = random.random(length, np.float32)
        if COLUMNS[name].kind == "flag":
            return values > 0.5
        return values * 360 - 180 if COLUMNS[name].unit == "degrees" else values

    return [
        Prediction(f"sp|P{index:05}|NAME_ECOLI", "A" * n, {name: column(name, n) for name in names})
        for index, n in enumerate(random.integers(shortest, longest, count))
    ]


for (case, sizes), group in product(CASES.items(), ["disorder", "default"]):
    predictions = made_up(GROUPS[group], *sizes)
    for name in "tsv", "caid", "parquet":
        with tempfile.TemporaryDirectory() as folder:
            start = time.process_time()
            save(predictions, Path(folder) / f"out.{name}")
            each = (time.process_time() - start) / sum(map(len, predictions))
        print(f"{case}, {group} columns, {name}: {each * 1e6:.2f} microseconds a residue")
