"""Measure angles, secondary structure, exposure and PSEE in PDB or mmCIF structures."""

import argparse
from itertools import chain, islice

from dihedra.cli import destinations, options
from dihedra.columns import COLUMNS

STRUCTURES_HELP = "PDB or mmCIF files, plain or compressed; folders; tar or zip archives"


def add_structures(parser: argparse.ArgumentParser, chain_help: str) -> None:
    parser.add_argument("files", nargs="+", metavar="STRUCTURE", help=STRUCTURES_HELP)
    parser.add_argument("--chain", metavar="NAME", help=chain_help)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_structures(parser, "only this chain (default: every protein chain)")
    parser.add_argument(
        "--all-models", action="store_true", help="every model of a file, not just the first"
    )
    destinations.add_arguments(parser)
    options.add_threads(parser)


def run(arguments: argparse.Namespace) -> None:
    from dihedra.measuring.chains import measure_files
    from dihedra.readers.models import list_files

    plan = destinations.plan(arguments, list(list_files(arguments.files)))
    chains = measure_files(
        arguments.files, arguments.chain, arguments.all_models, arguments.threads
    )
    results = (measured.result() for measured in chains)
    # Regions are checked against every chain before anything is written.
    first = list(islice(results, None if plan.user_regions else 2))
    plan.user_regions.check((result.id, len(result)) for result in first)
    available = [name for name in COLUMNS if name in first[0]]
    columns = plan.columns(available, default=available)
    with plan.open(columns, first[0].origin, several=len(first) > 1) as write:
        for result in chain(first, results):
            write(result)
