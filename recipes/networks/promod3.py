"""Write a table of training chains from the structure database of ProMod3 3.2.1.

    python promod3.py structure_db.dat TEST_SEQUENCES.fasta CHAINS.parquet

Chains that align to a test sequence at 25% identity or more are left out.
"""

import sys
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from mmseqs import search
from numpy.typing import DTypeLike, NDArray

from dihedra.readers.chains import FORMAT_VERSION, VERSION_KEY
from dihedra.readers.sequences import Sequences

INDEX_START = 77
IDENTITY, SENSITIVITY = 0.25, 7.5
PLACE = np.dtype([("start", "<u4"), ("length", "<u2"), ("first_number", "<u2"), ("shift", "3<f4")])


def read_list(file: BinaryIO, element: DTypeLike, count_type: str = "<u8") -> NDArray[Any]:
    (count,) = np.fromfile(file, count_type, 1)
    return np.fromfile(file, element, count)


def read_database(file: BinaryIO) -> Iterator[dict[str, Any]]:
    file.seek(INDEX_START)
    index = []
    for _ in range(np.fromfile(file, "<u8", 1).item()):
        entry, chain = (read_list(file, "u1", "<u4").tobytes().decode() for _ in range(2))
        index.append((entry.lower(), chain, np.fromfile(file, PLACE, 1)[0]))
    # Lists that run over all residues follow. Angles and depths are read only to get past them.
    elements = ("u1", "12<u2", "2<i2", "<u2", "<u2", "u1", "20<i2")
    letters, atoms, _, areas, _, states, profiles = (read_list(file, kind) for kind in elements)
    for entry, chain, place in index:
        own = slice(place["start"], place["start"] + place["length"])
        yield {
            "id": f"{entry}_{chain}:{place['first_number']}",
            "split": "train",
            "sequence": letters[own].tobytes().decode(),
            "backbone": np.float32(atoms[own].ravel()) / 100,
            "dssp": states[own].tobytes().decode(),
            "asa": np.float32(areas[own]),
            "asa_context": "assembly",
            "profile": np.float32(profiles[own].ravel()) / 10_000,
        }


def main(database: str, test_sequences: str, table: str) -> None:
    with open(database, "rb") as file:
        chains = list(read_database(file))
    with Sequences([test_sequences]) as records:
        tests = [record.sequence for record in records]
    hits = search(tests, [chain["sequence"] for chain in chains], IDENTITY, SENSITIVITY)
    related = {sequence for _, sequence in hits}
    kept = [chain for chain in chains if chain["sequence"] not in related]
    pq.write_table(pa.Table.from_pylist(kept, metadata={VERSION_KEY: str(FORMAT_VERSION)}), table)


if __name__ == "__main__":
    main(*sys.argv[1:])
