"""Write a ranking: tables of models and of residues, a report, CASP's format and copies."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from dihedra.errors import DihedraError
from dihedra.files import StrPath
from dihedra.ranking.result import Ranking
from dihedra.version import __version__
from dihedra.writers import casp_qa, text
from dihedra.writers.destinations import (
    COMPRESSED,
    STANDARD_OUTPUT,
    names_a_folder,
    open_output,
    refuse_to_replace,
    staged_folder,
)
from dihedra.writers.formats import suffix_of

TABLES = ("tsv", "csv", "parquet")
FORMATS = (*TABLES, "html", "qa")
FORMAT_VERSION = 1
MODELS_A_ROW_GROUP = 500

Table = dict[str, list[Any]]


@dataclass(frozen=True)
class RankingPlan:
    sources: Sequence[StrPath]
    outputs: Sequence[str]
    format: str | None = None
    residues: str | None = None
    copies: str | None = None
    author: str = ""

    def check(self, other_inputs: Iterable[StrPath] = ()) -> None:
        """Find, before the slow work, the faults that do not depend on its results."""
        from dihedra.readers.models import list_files

        inputs = list(list_files(self.sources))
        files = [*self._files(), *self._residue_files()]
        refuse_to_replace([*inputs, *other_inputs], [name for name, _ in files])
        places = [name if name == STANDARD_OUTPUT else os.path.realpath(name) for name, _ in files]
        for (name, form), place in zip(files, places, strict=True):
            if places.count(place) > 1:
                raise DihedraError(f"{name} is named for two different outputs")
            if form == "parquet" and name.endswith(COMPRESSED):
                raise DihedraError(f"{name}: Parquet is compressed already; end it in .parquet")
            if form == "parquet" and name == STANDARD_OUTPUT and sys.stdout.isatty():
                raise DihedraError("a terminal cannot show Parquet: name a file with -o")
            if name != STANDARD_OUTPUT and (
                names_a_folder(name) or not Path(place).parent.is_dir()
            ):
                raise DihedraError(f"cannot write {name}: it is a folder, or in none that exists")
        if self.copies:
            if not all(map(os.path.isfile, inputs)):
                raise DihedraError("--copies reads each model twice, so it needs files, not a pipe")
            folder = Path(self.copies)
            if not folder.resolve().parent.is_dir() or (folder.exists() and any(folder.iterdir())):
                raise DihedraError(f"{folder}: --copies needs a new or an empty folder")

    def write(self, ranking: Ranking) -> None:
        """Nothing appears until all is written."""
        with ExitStack() as pending:
            if self.copies:
                from dihedra.writers.b_factors import write_copies

                write_copies(
                    pending.enter_context(staged_folder(self.copies, ())), ranking, self.sources
                )
            for name, form in self._residue_files():
                with open_output(name, pending) as file:
                    _write_table(file, form, _residue_tables(ranking), ranking)
            for name, form in self._files():
                with open_output(name, pending) as file:
                    self._write(file, form, ranking)

    def _write(self, file: BinaryIO, form: str, ranking: Ranking) -> None:
        if form == "html":
            from dihedra.report.ranking import write_ranking

            write_ranking(file, ranking, ranking.origin)
        elif form == "qa":
            file.write(casp_qa.render(ranking, self.author).encode())
        else:
            table = {name: [getattr(model, name) for model in ranking] for name in ranking.columns}
            _write_table(file, form, [table], ranking)

    def _files(self) -> list[tuple[str, str]]:
        names = self.outputs or [STANDARD_OUTPUT] * (self.residues != STANDARD_OUTPUT)
        return [(name, self.format or _format_of(name, FORMATS)) for name in names]

    def _residue_files(self) -> list[tuple[str, str]]:
        return [(self.residues, _format_of(self.residues, TABLES))] if self.residues else []


def _format_of(name: str, formats: Sequence[str]) -> str:
    suffix = ".tsv" if name == STANDARD_OUTPUT else suffix_of(name)
    form = {".txt": "tsv", ".htm": "html"}.get(suffix, suffix[1:])
    if form not in formats:
        raise DihedraError(f"{name}: end the name in one of .{', .'.join(formats)}")
    return form


def _residue_tables(ranking: Ranking) -> Iterator[Table]:
    """A row for each residue that a model has."""
    for start in range(0, len(ranking), MODELS_A_ROW_GROUP):
        table: Table = {}
        for model in ranking.models[start : start + MODELS_A_ROW_GROUP]:
            sequence = ranking.targets[model.target].sequence
            (rows,) = np.nonzero(np.isfinite(model.residue_scores))
            columns: Table = {
                "model": [model.model] * len(rows),
                "position": (rows + 1).tolist(),
                "residue": [sequence[row] for row in rows],
                "chain": [model.chain] * len(rows),
                "number": model.numbers[rows].tolist(),
                "score": model.residue_scores[rows].tolist(),
            }
            for name, values in columns.items():
                table.setdefault(name, []).extend(values)
        yield table


def _write_table(file: BinaryIO, form: str, parts: Iterable[Table], ranking: Ranking) -> None:
    if form == "parquet":
        _write_parquet(file, iter(parts), ranking)
        return
    separator = "," if form == "csv" else "\t"
    for index, part in enumerate(parts):
        if "number" in part:  # as a number, -3 is spared the guard against formulas
            part["number"] = [n if n[-1].isalpha() else int(n) for n in part["number"]]
        rows = [*([list(part)] if index == 0 else []), *zip(*part.values(), strict=True)]
        file.write("".join(text.line(row, separator) for row in rows).encode())


def _write_parquet(file: BinaryIO, parts: Iterator[Table], ranking: Ranking) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    metadata = {
        "dihedra.ranking_version": str(FORMAT_VERSION),
        "dihedra.version": __version__,
        "dihedra.model": ranking.origin.model,
        "dihedra.model_version": ranking.origin.version,
    }
    first = pa.table(next(parts), metadata=metadata)
    with pq.ParquetWriter(file, first.schema, compression="zstd") as output:
        output.write_table(first)
        for part in parts:
            output.write_table(pa.table(part, first.schema))
