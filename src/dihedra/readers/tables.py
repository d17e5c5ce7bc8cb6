"""Small tables, as people type them and spreadsheets save them."""

import csv
import re
from collections.abc import Iterable, Iterator

from dihedra.errors import DihedraError
from dihedra.files import StrPath
from dihedra.readers.text import UNDECODABLE, display_name, read_lines

ID_HEADINGS = ("id", "seqid", "protein", "protein_id", "accession", "entry")

Row = tuple[int, list[str]]  # a line's number, and its cells

_FORMULA_GUARD = re.compile(r"^'(?=[=+@-])")


def text_lines(path: StrPath) -> Iterator[tuple[int, str]]:
    """Numbered lines, without the blank ones."""
    for number, line in enumerate(read_lines(path), 1):
        if UNDECODABLE in line or "\0" in line:
            raise DihedraError(
                f"{display_name(path)}, line {number}: not UTF-8 text: save the table as such"
            )
        if line.strip():
            yield number, line.rstrip("\n")


def read_rows(path: StrPath) -> Iterator[Row]:
    return split_rows(text_lines(path), display_name(path))


def split_rows(lines: Iterable[tuple[int, str]], source: str) -> Iterator[Row]:
    """Cells between tabs, semicolons, commas or spaces. Comments and empty rows are left out."""
    content = [(number, line) for number, line in lines if not line.lstrip(' "').startswith("#")]
    # Ids and names may hold any of these, but seldom on every line.
    counts = {mark: sum(mark in line for _, line in content) for mark in "\t;, "}
    separator = max(counts, key=counts.__getitem__)
    for number, line in content:
        try:
            (cells,) = csv.reader([line.strip(" ")], delimiter=separator, skipinitialspace=True)
        except csv.Error as error:
            raise DihedraError(f"{source}, line {number}: {error}") from error
        cells = [_FORMULA_GUARD.sub("", cell.strip()) for cell in cells]
        if any(cells):
            yield number, cells
