"""Open a text file, however it is compressed."""

from collections.abc import Iterator

from xopen import xopen

from dihedra.errors import DihedraError
from dihedra.files import StrPath

STANDARD_INPUT = "-"
UNDECODABLE = "\N{REPLACEMENT CHARACTER}"


def display_name(path: StrPath) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def read_lines(path: StrPath) -> Iterator[str]:
    """Lines of UTF-8 text. A stray byte becomes `UNDECODABLE`, for the caller to judge."""
    try:
        with xopen(path, "rt", encoding="utf-8-sig", errors="replace", threads=0) as lines:
            yield from lines
    except Exception as error:  # each of xopen's decompressors has errors of its own
        cause = getattr(error, "strerror", None) or f"the file is damaged or cut short ({error})"
        raise DihedraError(f"{display_name(path)}: {cause}") from error
