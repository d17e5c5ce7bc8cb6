"""Small tables, as people type them and spreadsheets save them."""

import csv
import re
from collections.abc import Iterator, Sequence

from dihedra.errors import DihedraError
from dihedra.files import StrPath
from dihedra.readers.text import UNDECODABLE, display_name, read_lines

ID_HEADINGS = ("id", "seqid", "protein", "accession", "entry", "uniprot")
SAMPLE_LINES = 100

Row = tuple[int, list[str]]  # a line's number, and its cells

_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?")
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


def split_rows(lines: Sequence[tuple[int, str]], source: str) -> list[Row]:
    """Cells between tabs, semicolons, commas or spaces. Empty rows are left out."""

    def split(number: int, line: str, separator: str) -> list[str]:
        if separator == " ":
            line = " ".join(line.split())
        try:
            (cells,) = csv.reader([line], delimiter=separator, skipinitialspace=True)
        except csv.Error as error:
            raise DihedraError(f"{source}, line {number}: {error}") from error
        return [_FORMULA_GUARD.sub("", cell.strip()) for cell in cells]

    # Ids, names and titles may hold any separator, but only the true one sets the numbers apart.
    sample = [item for item in lines if not item[1].startswith("#")][:SAMPLE_LINES]
    hits = {
        separator: sum(any(map(_NUMBER.fullmatch, split(*item, separator)[1:])) for item in sample)
        for separator in "\t;, "
    }
    separator = next(mark for mark, count in hits.items() if 2 * count >= max(hits.values()))
    rows = ((number, split(number, line, separator)) for number, line in lines)
    return [(number, cells) for number, cells in rows if any(cells)]


def is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#")
