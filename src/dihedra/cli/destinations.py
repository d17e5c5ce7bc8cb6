"""The options that say what a command writes."""

import argparse
from collections.abc import Sequence

from dihedra.columns import GROUPS
from dihedra.files import StrPath
from dihedra.readers.regions import read_regions
from dihedra.writers import FORMATS, STANDARD_OUTPUT, Output, Plan, format_of
from dihedra.writers.destinations import names_a_folder
from dihedra.writers.formats import suffix_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    suffixes = " ".join(form.suffixes[0] for form in FORMATS.values() if form.suffixes)
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        metavar="FILE",
        help=f"its suffix picks the format: {suffixes}; may be repeated "
        "(default: TSV on standard output)",
    )
    parser.add_argument(
        "--format", choices=FORMATS, metavar="NAME", help="overrides the suffix: %(choices)s"
    )
    parser.add_argument(
        "--columns",
        metavar="NAMES",
        help=f"columns, or the groups {', '.join(GROUPS)}; comma-separated",
    )
    parser.add_argument("--summary", metavar="FILE", help="write a table with a row a protein")
    parser.add_argument("--region-table", metavar="FILE", help="write a table with a row a region")
    parser.add_argument(
        "--regions",
        metavar="FILE",
        help="read your own regions, to shade and to measure: GFF3, or a table of id, start, end "
        "and name",
    )


def plan(arguments: argparse.Namespace, inputs: Sequence[StrPath], shards: bool = False) -> Plan:
    """With `shards`, a folder that no format claims is one of Parquet shards."""
    named = [(name, arguments.format) for name in arguments.output]
    tables = [(arguments.summary, "summary"), (arguments.region_table, "regions")]
    named += [(name, form) for name, form in tables if name]
    named = named or [(STANDARD_OUTPUT, arguments.format or (arguments.regions and "regions"))]
    outputs = [
        Output(name, format_of(name, form or ("parquet" if shards and _is_bare(name) else None)))
        for name, form in named
    ]
    if not arguments.regions:
        return Plan(outputs, inputs, arguments.columns)
    regions = read_regions(arguments.regions)
    return Plan(outputs, [*inputs, arguments.regions], arguments.columns, regions)


def _is_bare(name: str) -> bool:
    claimed = any(suffix_of(name) in form.suffixes for form in FORMATS.values())
    return name != STANDARD_OUTPUT and names_a_folder(name) and not claimed
