"""CPU time of the writers, on made-up results the size of a bacterial proteome."""

import tempfile
import time
from pathlib import Path

import numpy as np

from dihedra import Prediction, save
from dihedra.columns import COLUMNS, GROUPS

PROTEINS = 4000


def made_up(names: list[str]) -> list[Prediction]:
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
        for index, n in enumerate(random.integers(30, 600, PROTEINS))
    ]


for group, formats in ("disorder", ["tsv", "caid", "parquet"]), ("default", ["tsv", "parquet"]):
    predictions = made_up(GROUPS[group])
    for name in formats:
        with tempfile.TemporaryDirectory() as folder:
            start = time.process_time()
            save(predictions, Path(folder) / f"out.{name}")
            each = (time.process_time() - start) / sum(map(len, predictions))
        print(f"{name}, {group} columns: {each * 1e6:.2f} microseconds a residue")
