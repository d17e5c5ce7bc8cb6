"""A user's regions: GFF3, or a table of id, start, end and name. Ends count from 1, inclusive."""

import re
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from dihedra.errors import DihedraError, DihedraWarning
from dihedra.files import StrPath
from dihedra.readers.ids import aliases
from dihedra.readers.tables import ID_HEADINGS, Row, split_rows, text_lines
from dihedra.readers.text import display_name
from dihedra.regions import Span

_HEADINGS = (
    ID_HEADINGS,
    ("start", "begin", "from", "first"),
    ("end", "stop", "to", "last"),
    ("name", "label", "region", "description", "note", "type"),
)
_POSITION = re.compile(r"([0-9]{1,9})(\.0)?")  # data frames write 12.0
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
    rows = _features(lines, source) if is_gff else _table(list(split_rows(lines, source)))
    for number, (protein, start, end, name) in rows:
        place = f"{source}, line {number}"
        first, last = _POSITION.fullmatch(start), _POSITION.fullmatch(end)
        if not (protein and first and last):
            raise DihedraError(
                f"{place}: expected an id, a start and an end (in that order, or under those "
                f"headings), not {protein[:40]!r}, {start[:20]!r} and {end[:20]!r}"
            )
        span = Span(int(first[1]), int(last[1]), " ".join(name.split()))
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


def _table(rows: list[Row]) -> Iterator[Row]:
    """Id, start, end and name. A title may stand above the headings."""
    places: list[int | None] = [0, 1, 2, 3]
    for index, (_, cells) in enumerate(rows):
        if sum(bool(_POSITION.fullmatch(cell)) for cell in cells) >= 2:
            break
        words = [re.sub(r"[ -]", "_", cell.lower()) for cell in cells]
        found = [next((words.index(w) for w in known if w in words), None) for known in _HEADINGS]
        if None not in found[1:3]:
            # With no heading that means an id, the first column is taken for it, even `name`.
            protein = found[0] or 0
            places = [protein, *(None if place == protein else place for place in found[1:])]
            rows = rows[index + 1 :]
            break
    for number, cells in rows:
        yield number, ["" if at is None or at >= len(cells) else cells[at] for at in places]
