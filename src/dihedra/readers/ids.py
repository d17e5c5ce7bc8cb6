"""Ids as users name them: whole, or by the accession or entry name in `sp|P04637|P53_HUMAN`."""

from collections.abc import Iterable

from dihedra.errors import DihedraError
from dihedra.files import StrPath
from dihedra.readers.tables import ID_HEADINGS, is_comment, split_rows, text_lines
from dihedra.readers.text import display_name

ROWS_WITH_A_HEADING = 5


def aliases(name: str) -> list[str]:
    """The id, and then each of its fields but the first, which is a database's."""
    return list(dict.fromkeys(filter(None, [name, *name.split("|")[1:]])))


def select(names: Iterable[str], ids: Iterable[str], source: str) -> set[str]:
    """The ids that the names stand for. A whole id wins over a field of another."""
    found: dict[str, list[str]] = {name: [] for name in names}
    example = ""
    for whole in ids:
        example = example or whole
        for alias in aliases(whole):
            if alias in found:
                found[alias].append(whole)
    for name, matches in found.items():
        if not matches:
            raise DihedraError(f"{source} has no protein {name!r}: its ids are like {example!r}")
        if name not in matches and len(set(matches)) > 1:
            raise DihedraError(f"{name!r} may be {matches[0]} or {matches[1]}: give the whole id")
    return {name if name in matches else matches[0] for name, matches in found.items()}


def read_ids(path: StrPath) -> list[str]:
    """A list, or a table's column of ids: the one with such a heading, or else the first."""
    rows = [cells for _, cells in split_rows(list(text_lines(path)), display_name(path))]
    column = 0
    for index, cells in enumerate(rows[:ROWS_WITH_A_HEADING]):
        if headed := [at for at, cell in enumerate(cells) if cell.lower() in ID_HEADINGS]:
            column, rows = headed[0], rows[index + 1 :]
            break
    names = [name for row in rows if not is_comment(row) for name in row[column:][:1] if name]
    if not names:
        raise DihedraError(f"{display_name(path)}: the file has no ids")
    return names
