"""Predict every residue of the proteins in FASTA or structure files."""

import argparse
import sys

from dihedra.cli import destinations, options
from dihedra.columns import COLUMNS
from dihedra.errors import DihedraError
from dihedra.jobs import predict_files
from dihedra.readers.text import STANDARD_INPUT
from dihedra.sharding.setup import Setup


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="FASTA, PDB or mmCIF, plain or compressed; - is standard input",
    )
    parser.add_argument(
        "-s", "--sequence", action="append", default=[], help="a sequence, typed; may be repeated"
    )
    destinations.add_arguments(parser)
    options.add_predictor(parser)
    group = parser.add_argument_group(
        "long jobs", "-o FOLDER/ writes Parquet shards; the same command again does those missing"
    )
    group.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="run the shards on a Dask cluster: its scheduler's address, or its scheduler file",
    )
    group.add_argument(
        "--shard-size",
        type=options.at_least(1),
        metavar="RESIDUES",
        help="default: by the model and the input; a folder keeps the size that it began with",
    )
    parser.epilog = "columns and their groups (* in the default table):\n" + "\n".join(
        f"  {column.name + '*' * column.default:<18}{column.group:<11}{column.description}"
        for column in COLUMNS.values()
    )


def run(arguments: argparse.Namespace) -> None:
    files = arguments.files
    if not files and not arguments.sequence:
        if sys.stdin.isatty():
            raise DihedraError("name a FASTA file, or give --sequence")
        files = [STANDARD_INPUT]
    plan = destinations.plan(arguments, [*files, *arguments.profile], shards=True)
    setup = Setup(arguments.model, options.resources(arguments))
    predict_files(files, arguments.sequence, setup, plan, arguments.shard_size, arguments.scheduler)
