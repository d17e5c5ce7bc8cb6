"""The table of formats."""

from pathlib import Path

from dihedra.errors import DihedraError
from dihedra.writers import (
    caid,
    chimerax,
    figure,
    gff3,
    html,
    jalview,
    jsonl,
    parquet,
    psipred,
    region_table,
    rosetta,
    spider,
    summary,
    text,
    xplor,
)
from dihedra.writers.base import Format
from dihedra.writers.destinations import COMPRESSED, STANDARD_OUTPUT

_TABLE = (
    *(text.TSV, text.CSV, parquet.FORMAT, jsonl.FORMAT),
    *(html.FORMAT, *figure.FORMATS),
    *(summary.TSV, region_table.TSV, gff3.FORMAT),
    *(caid.FORMAT, caid.ENTRY, psipred.FORMAT, *spider.FORMATS),
    *(jalview.FORMAT, chimerax.FORMAT, rosetta.FORMAT, xplor.FORMAT),
)
FORMATS = {form.name: form for form in _TABLE}
_BY_SUFFIX = {suffix: form for form in _TABLE for suffix in form.suffixes}
_AS_CSV = {summary.TSV.name: summary.CSV, region_table.TSV.name: region_table.CSV}


def suffix_of(destination: str) -> str:
    """In lower case, and before any suffix of compression."""
    path = Path(destination)
    return (Path(path.stem) if path.suffix in COMPRESSED else path).suffix.lower()


def format_of(destination: str, override: str | None = None) -> Format:
    suffix = suffix_of(destination)
    if override in _AS_CSV and suffix == ".csv":
        return _AS_CSV[override]
    if override:
        if override not in FORMATS:
            raise DihedraError(f"no format is named {override!r}: use {', '.join(FORMATS)}")
        return FORMATS[override]
    if destination == STANDARD_OUTPUT:
        return text.TSV
    if suffix not in _BY_SUFFIX:
        raise DihedraError(
            f"{destination}: end the name in one of {', '.join(_BY_SUFFIX)}, or give --format"
        )
    return _BY_SUFFIX[suffix]
