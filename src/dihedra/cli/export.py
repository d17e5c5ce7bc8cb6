"""Write saved results in other formats, without predicting again."""

import argparse
from itertools import islice

from dihedra.cli import destinations
from dihedra.progress import progress_bar
from dihedra.readers.ids import read_ids, select
from dihedra.readers.results import Results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results", metavar="PARQUET", help="what -o FILE.parquet or -o FOLDER/ wrote"
    )
    parser.add_argument(
        "--id",
        action="append",
        default=[],
        help="only this protein: its id, or the accession in it; may be repeated",
    )
    parser.add_argument(
        "--id-file",
        metavar="FILE",
        help="only the proteins in a list, or in a table's column of ids",
    )
    destinations.add_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    results = Results(arguments.results)
    lists = [arguments.id_file] if arguments.id_file else []
    plan = destinations.plan(arguments, [*results.files, *lists])
    columns = plan.columns(results.columns, default=results.columns)
    plan.user_regions.check(results.lengths())
    ids = None
    if names := [*arguments.id, *(name for path in lists for name in read_ids(path))]:
        ids = select(names, results.ids(), results.source)
    several = len(ids or list(islice(results.lengths(), 2))) > 1
    total = results.residues if ids is None else len(ids)
    with (
        plan.open(columns, results.origin, several=several) as write,
        progress_bar("Exporting", total, "proteins" if ids else "residues", plan.on_screen) as step,
    ):
        for prediction in results.read(plan.needed(columns), ids):
            write(prediction)
            step(1 if ids else len(prediction))
