"""Per-residue labels, to train on or to test against.

CAID's reference format has three lines a protein: `>id`, the sequence, and a label a residue: `0`,
`1` or `-` (unknown). A `.jsonl` file has real-valued ones: `id`, `sequence` and `scores` on each
line, with null for unknown.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dihedra.errors import DihedraError
from dihedra.files import StrPath
from dihedra.readers.text import read_lines

_VALUES = {"0": 0.0, "1": 1.0, "-": np.nan}


class Labelled(NamedTuple):
    id: str
    sequence: str
    values: NDArray[np.float32]  # NaN where unknown


def holds_scores(path: StrPath) -> bool:
    return ".jsonl" in map(str.lower, Path(path).suffixes)


def read_labels(path: StrPath) -> list[Labelled]:
    lines = [(number, line.strip()) for number, line in enumerate(read_lines(path), 1)]
    lines = [(number, line) for number, line in lines if line and line[0] not in ";#"]
    proteins = []
    for name, sequence, values in (_scores if holds_scores(path) else _reference)(path, lines):
        if not (sequence.isascii() and sequence.isalpha()):
            raise DihedraError(f"{path}: the sequence of {name!r} is not all letters")
        if len(values) != len(sequence):
            raise DihedraError(
                f"{path}: {name!r} has {len(sequence)} residues but {len(values)} labels"
            )
        proteins.append(Labelled(name, sequence.upper(), values))
    if not proteins:
        raise DihedraError(f"{path}: the file is empty")
    return proteins


def _reference(path: StrPath, lines: list[tuple[int, str]]) -> Iterator[Labelled]:
    for at in range(0, len(lines), 3):
        record = [line for _, line in lines[at : at + 3]]
        if len(record) < 3 or record[0][0] != ">" or not set(record[2]) <= set(_VALUES):
            raise DihedraError(
                f"{path}, line {lines[at][0]}: expected three lines a protein, in UTF-8: >id, "
                "the sequence, and labels of 0, 1 or -"
            )
        header, sequence, labels = record
        values = np.array([_VALUES[label] for label in labels], np.float32)
        yield Labelled(next(iter(header[1:].split()), ""), sequence, values)


def _scores(path: StrPath, lines: list[tuple[int, str]]) -> Iterator[Labelled]:
    for number, line in lines:
        try:
            row = json.loads(line)
            scores = np.array(row["scores"], np.float32).ravel()
            if np.isinf(scores).any():
                raise DihedraError(f"{path}, line {number}: a score is infinite; use null for none")
            yield Labelled(str(row["id"]), str(row["sequence"]), scores)
        except (ValueError, KeyError, TypeError) as error:
            raise DihedraError(
                f"{path}, line {number}: expected JSON with id, sequence and scores"
            ) from error
