"""Turn secondary-structure test sets, which have no coordinates, into a chain table.

    python benchmarks/dssp_sets.py OUT.parquet NAME_dssp.tsv...

Each file has the columns id, sequence, dssp and resolved (a 0 or 1 a residue).
"""

import csv
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq


def rows(path: Path) -> list[dict[str, object]]:
    return [
        {
            "id": row["id"],
            "split": "test",
            "set": path.name.removesuffix("_dssp.tsv"),
            "sequence": row["sequence"],
            "dssp": "".join(np.where(np.array([*row["resolved"]]) == "1", [*row["dssp"]], "-")),
            "backbone": np.full(12 * len(row["sequence"]), np.nan),
            "asa": np.full(len(row["sequence"]), np.nan),
        }
        for row in csv.DictReader(path.read_text().splitlines(), delimiter="\t")
    ]


if __name__ == "__main__":
    table = [row for name in sys.argv[2:] for row in rows(Path(name))]
    pq.write_table(pa.Table.from_pylist(table), sys.argv[1])
