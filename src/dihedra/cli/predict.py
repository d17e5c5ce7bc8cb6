"""Predict every residue of the proteins in FASTA files."""

import argparse
import sys
from contextlib import ExitStack

from dihedra import writers
from dihedra.cli import options
from dihedra.columns import COLUMNS, GROUPS
from dihedra.errors import DihedraError
from dihedra.progress import progress_bar
from dihedra.readers.sequences import Sequences
from dihedra.readers.text import STANDARD_INPUT
from dihedra.version import __version__


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FASTA", help="plain or compressed; - is standard input"
    )
    parser.add_argument(
        "-s", "--sequence", action="append", default=[], help="a sequence, typed; may be repeated"
    )
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        metavar="FILE",
        help="its suffix picks the format; may be repeated (default: TSV on standard output)",
    )
    parser.add_argument("--format", choices=writers.FORMATS, help="overrides the suffix")
    parser.add_argument(
        "--columns",
        default="default",
        metavar="NAMES",
        help=f"columns, or the groups {', '.join(GROUPS)}; comma-separated",
    )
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
    destinations = arguments.output or [writers.STANDARD_OUTPUT]
    formats = {name: writers.format_of(name, arguments.format) for name in destinations}
    writers.refuse_to_replace(files, destinations)
    predictor = options.predictor(arguments, columns=arguments.columns)
    held = {
        name for form in formats.values() for name in writers.columns_for(form, predictor.columns)
    }
    if lost := [name for name in predictor.columns if name not in held]:
        raise DihedraError(f"a text table cannot hold {', '.join(lost)}: add -o FILE.parquet")
    provenance = {
        "version": __version__,
        "model": predictor.card.name,
        "model_version": predictor.card.version,
    }
    with ExitStack() as stack:
        sequences = stack.enter_context(Sequences(files, arguments.sequence))
        predictor.prepare()
        outputs = [
            stack.enter_context(writers.open_writer(name, form, predictor.columns, provenance))
            for name, form in formats.items()
        ]
        # Rows that scroll by are progress enough, and a bar would break them up.
        rows_on_screen = writers.STANDARD_OUTPUT in formats and sys.stdout.isatty()
        advance = stack.enter_context(
            progress_bar("Predicting", sequences.residues, "residues", hidden=rows_on_screen)
        )
        for prediction in predictor.predict_records(sequences):
            for write in outputs:
                write(prediction)
            advance(len(prediction))
