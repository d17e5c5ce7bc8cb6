"""A user's regions: GFF3, or a table of id, start, end and name. Ends count from 1, inclusive."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from dihedra.errors import DihedraError, DihedraWarning
from dihedra.files import StrPath
from dihedra.readers.ids import aliases
from dihedra.readers.tables import ID_HEADINGS, Row, is_comment, split_rows, text_lines
from dihedra.readers.text import display_name
from dihedra.regions import Span

_STARTS, _ENDS = ("start", "begin", "from"), ("end", "stop", "to")
_NAMES = ("name", "label", "region", "description", "note", "type")
# Spreadsheets write 1,200 and data frames 12.0.
_POSITION = re.compile(r"([0-9]{1,9}|[1-9][0-9]{0,2},[0-9]{3})(\.00?)?")
_GFF_ROW = re.compile(r"([^\t]*\t){3}\d+\t\d+\t[^\t]*\t[-+.?]\t[012.](\t|$)")


@dataclass(frozen=True)
class UserRegions:
    source: str = ""
    by_id: dict[str, list[Span]] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.by_id)

    def of(self, name: str, length: int) -> list[Span]:
        spans = [span for alias in aliases(name) for span in self.by_id.get(alias, ())]
        for start, end, _ in spans:
            if end > length:
                raise DihedraError(
                    f"{self.source}: {start} to {end} is past the end of {name}, "
                    f"which has {length:,} residues"
                )
        return spans

    def check(self, proteins: Iterable[tuple[str, int]]) -> None:
        """Given each protein's id and length, find the regions that do not fit or are unused."""
        if not self:
            return
        unused = dict(self.by_id)
        for name, length in proteins:
            self.of(name, length)
            for alias in aliases(name):
                unused.pop(alias, None)
        if not unused:
            return
        example = next(iter(unused))
        if len(unused) == len(self.by_id):
            raise DihedraError(
                f"{self.source}: none of its ids, such as {example!r}, is a protein's"
            )
        message = f"{self.source}: no protein has {len(unused):,} of its ids, such as {example!r}"
        warnings.warn(message, DihedraWarning, stacklevel=2)


def read_regions(path: StrPath) -> UserRegions:
    source = display_name(path)
    if ".bed" in Path(path).suffixes:
        raise DihedraError(f"{source}: BED counts from 0: give GFF3, or a table that counts from 1")
    lines = list(takewhile(lambda item: not item[1].startswith("##FASTA"), text_lines(path)))
    is_gff = any(line.startswith("##gff-version") or _GFF_ROW.match(line) for _, line in lines)
    regions = UserRegions(source)
    rows = _features(lines, source) if is_gff else _table(split_rows(lines, source), source)
    for number, (protein, start, end, name) in rows:
        place = f"{source}, line {number}"
        first, last = _POSITION.fullmatch(start), _POSITION.fullmatch(end)
        if not (protein and first and last):
            raise DihedraError(
                f"{place}: expected an id, a start and an end (in that order, or under those "
                f"headings), not {protein[:40]!r}, {start[:20]!r} and {end[:20]!r}"
            )
        ends = [int(match[1].replace(",", "")) for match in (first, last)]
        span = Span(ends[0], ends[1], " ".join(name.split()))
        if span.start < 1:
            raise DihedraError(f"{place}: positions count from 1, not 0")
        if span.start > span.end:
            raise DihedraError(f"{place}: the start, {span.start}, is after the end, {span.end}")
        regions.by_id.setdefault(protein, []).append(span)
    if not regions:
        raise DihedraError(f"{source}: the file has no regions")
    return regions


def _features(lines: list[tuple[int, str]], source: str) -> Iterator[Row]:
    for number, line in lines:
        if line.lstrip().startswith("#"):
            continue
        cells = [cell.strip() for cell in line.split("\t")]
        if len(cells) < 8:
            raise DihedraError(f"{source}, line {number}: GFF3 has nine columns between tabs")
        pairs = (pair.partition("=") for pair in "".join(cells[8:9]).split(";"))
        attributes = {key.strip(): value for key, _, value in pairs}
        name = attributes.get("Name") or attributes.get("Note") or cells[2]
        yield number, [unquote(cells[0]), cells[3], cells[4], unquote(name)]


def _table(rows: list[Row], source: str) -> Iterator[Row]:
    """Id, start, end and name. A title may stand above the headings."""
    places = None
    for index, (_, cells) in enumerate(rows):
        if not is_comment(cells) and sum(bool(_POSITION.fullmatch(cell)) for cell in cells) >= 2:
            break
        if places := _places(cells):
            rows = rows[index + 1 :]
            break
    for number, cells in rows:
        if is_comment(cells):
            continue
        if places:
            yield number, ["" if at is None or at >= len(cells) else cells[at] for at in places]
        elif any(cells[4:]) and _POSITION.fullmatch(cells[3]):
            raise DihedraError(
                f"{source}, line {number}: too many numbers: give the headings id, start and end"
            )
        else:
            yield number, [*[*cells, "", ""][:3], " ".join(cells[3:])]


def _places(cells: list[str]) -> list[int | None] | None:
    """The columns of the id, the start, the end and the name, if these cells are headings."""
    texts = (cell.lower() for cell in cells if cell != "#")
    words = [set(re.findall("[a-z]+", text)) for text in texts]

    def place(known: Sequence[str], taken: Sequence[int | None]) -> int | None:
        """`Start position` will do for `start`, but a heading of that word alone comes first."""
        matches = [
            (len(own), rank, index)
            for index, own in enumerate(words)
            for rank, word in enumerate(known)
            if word in own and index not in taken
        ]
        return min(matches)[2] if matches else None

    start = place(_STARTS, [])
    end = place(_ENDS, [start])
    protein = place(ID_HEADINGS, [start, end])
    if start is None or end is None or (protein is None and is_comment(cells)):
        return None
    # With no heading that means an id, the first column is taken for it, even `name`.
    protein = protein or 0
    return [protein, start, end, place(_NAMES, [protein, start, end])]
