"""Rows of text from arrays, with no Python work a residue.

A column of cells is an array of fixed-width byte strings. Numbers are looked up in tables of their
rounded forms, and the padding is dropped once the cells lie side by side.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dihedra.columns import Column

Cells = NDArray[np.bytes_]

_LARGEST_TABLE = 2**17


def of_column(column: Column, values: NDArray[Any]) -> Cells:
    if column.kind == "letter":
        return letters(values)
    if column.kind == "flag":
        return flags(values)
    return numbers(values, column.decimals)


def numbers(values: NDArray[Any], decimals: int) -> Cells:
    """As `%.3f` would write them, but with `NaN`, and never `-0.000`."""
    steps = np.rint(np.multiply(values, 10**decimals, dtype=np.float64))
    largest = np.fmax.reduce(np.abs(steps), initial=1000)
    if largest >= _LARGEST_TABLE:
        return _spelled(steps, decimals)
    limit = 1 << int(largest).bit_length()
    # fmin turns NaN into the limit, which is where the table has it.
    places: NDArray[np.intp] = np.fmin(steps, limit).astype(np.intp)
    return _number_table(decimals, limit).take(places)


def letters(values: NDArray[np.str_]) -> Cells:
    points = np.ascontiguousarray(values, np.str_).view(np.uint32)
    if points.max() >= 128:
        return np.char.encode(values)
    return points.astype(np.uint8).view(f"S{len(points) // len(values)}")


def flags(values: NDArray[Any]) -> Cells:
    return (values.astype(np.uint8) + ord("0")).view("S1")


def keys(*sequences: str) -> list[Cells]:
    """Positions and residues."""
    table = _position_table(1 << max(map(len, sequences)).bit_length())
    positions = np.concatenate([table[: len(sequence)] for sequence in sequences])
    return [positions, np.frombuffer("".join(sequences).encode(), "S1")]


def rows(columns: Sequence[Cells], separator: str) -> bytes:
    """A line for each row of cells."""
    length = len(columns[0])
    blank = separator.join("\0" * cells.itemsize for cells in columns) + "\n"
    text = bytearray(blank.encode()) * length
    offset = 0
    for cells in columns:
        np.ndarray(length, cells.dtype, text, offset, len(blank))[:] = cells
        offset += cells.itemsize + 1
    return bytes(text).translate(None, b"\0")


def joined(column: Cells, separator: str) -> bytes:
    return rows([column], "")[:-1].replace(b"\n", separator.encode())


def _spelled(steps: NDArray[Any], decimals: int) -> Cells:
    pattern = b"%%.%df" % decimals
    values = (steps / 10**decimals + 0.0).tolist()
    return np.array([pattern % value if value == value else b"NaN" for value in values])


@cache
def _number_table(decimals: int, limit: int) -> Cells:
    """Indexed by a count of steps in the last decimal; negative counts index from the end."""
    return _spelled(np.r_[0:limit, np.nan, 1 - limit : 0], decimals)


@cache
def _position_table(length: int) -> Cells:
    return _spelled(np.arange(1, length + 1), 0)
