"""Predict every residue of the proteins in FASTA or structure files."""

import argparse
import sys
from dataclasses import replace

from dihedra.card import Card, model_folder
from dihedra.cli import destinations, options
from dihedra.columns import COLUMNS, GROUPS
from dihedra.errors import DihedraError
from dihedra.outputs import available_columns
from dihedra.progress import progress_bar
from dihedra.readers.sequences import Sequences
from dihedra.readers.text import STANDARD_INPUT
from dihedra.writers.base import NUMBERING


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
    plan = destinations.plan(arguments, [*files, *arguments.profile])
    available = available_columns(Card.read(model_folder(arguments.model)).outputs)
    default = [*NUMBERING, *GROUPS["default"]]
    # Asked before the input is read, as a proteome takes seconds.
    wanted = plan.needed(plan.columns([*NUMBERING, *available], default))
    computed = [name for name in wanted if name in available] or available[:1]
    predictor = options.predictor(arguments, columns=",".join(computed))
    with Sequences(files, arguments.sequence, predictor.takes_profiles) as sequences:
        columns = plan.columns([*NUMBERING * sequences.all_numbered, *available], default)
        plan.user_regions.check((record.id, len(record.sequence)) for record in sequences)
        predictor.prepare()
        with (
            plan.open(columns, predictor.origin, several=len(sequences) > 1, live=True) as write,
            # Rows that scroll by are progress enough, and a bar would break them up.
            progress_bar("Predicting", sequences.residues, "residues", plan.on_screen) as advance,
        ):
            for prediction in predictor.predict_records(sequences):
                if numbering := sequences.numbering.get(prediction.id):
                    prediction = replace(prediction, columns={**numbering, **prediction.columns})
                write(prediction)
                advance(len(prediction))
