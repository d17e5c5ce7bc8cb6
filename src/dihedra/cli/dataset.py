"""Turn PDB or mmCIF structures into a chain table, to train or evaluate on."""

import argparse
from dataclasses import replace
from itertools import chain

from dihedra import writers
from dihedra.cli import options
from dihedra.cli.measure import add_structures
from dihedra.errors import DihedraError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_structures(parser, "only this chain of each file (default: every protein chain)")
    parser.add_argument("-o", "--output", required=True, metavar="TABLE", help="a .parquet file")
    parser.add_argument(
        "--split",
        choices=("train", "valid", "test"),
        default="train",
        help="what the chains are for (default: %(default)s)",
    )
    parser.add_argument("--set", default="", metavar="NAME", help="the name of a test set")
    parser.add_argument(
        "--add-to",
        metavar="TABLE",
        help="start from the chains of this table, such as those of another split",
    )
    options.add_threads(parser)


def run(arguments: argparse.Namespace) -> None:
    from dihedra.measuring.chains import measure_files, training_chain
    from dihedra.readers.chains import read_chains, write_chains
    from dihedra.readers.models import list_files

    if not arguments.output.lower().endswith(".parquet"):
        raise DihedraError(f"{arguments.output}: a chain table's name ends in .parquet")
    earlier = [arguments.add_to] if arguments.add_to else []
    writers.refuse_to_replace([*list_files(arguments.files), *earlier], [arguments.output])
    measured = measure_files(arguments.files, arguments.chain, False, arguments.threads)
    new = (
        replace(training_chain(each.chain), split=arguments.split, set=arguments.set)
        for each in measured
    )
    with writers.open_output(arguments.output) as file:
        write_chains(file, chain(*map(read_chains, earlier), new))
