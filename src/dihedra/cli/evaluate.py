"""Measure a model's accuracy on known structures, labels and decoys, with 95% intervals."""

import argparse
from itertools import chain
from pathlib import Path

from dihedra import writers
from dihedra.cli import options
from dihedra.errors import DihedraError
from dihedra.evaluation.bootstrap import Figure
from dihedra.writers.text import as_text


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_data(parser, "NAME is the column to score, such as disorder or tau_entropy")
    parser.add_argument(
        "--set",
        action="append",
        metavar="NAME",
        help="a set or a split of the chain table; may be repeated (default: each test set)",
    )
    parser.add_argument(
        "--decoys",
        type=Path,
        action="append",
        default=[],
        metavar="TABLE",
        help="a TSV of target, model and gdt_ts, beside a folder or archive of the same name that "
        "holds TARGET/MODEL; may be repeated",
    )
    parser.add_argument(
        "--bootstrap",
        type=options.at_least(0),
        default=1000,
        metavar="N",
        help="draws of proteins for the intervals (default: %(default)s)",
    )
    parser.add_argument(
        "-o",
        "--output",
        default=writers.STANDARD_OUTPUT,
        metavar="FILE",
        help="a TSV file (default: standard output)",
    )
    options.add_predictor(parser)


def run(arguments: argparse.Namespace) -> None:
    from dihedra.evaluation.rankings import evaluate_decoys
    from dihedra.evaluation.sets import chain_sets, evaluate_sets, label_sets

    if not (arguments.chains or arguments.labels or arguments.decoys):
        raise DihedraError("nothing to evaluate on: give --chains, --labels or --decoys")
    inputs = [path for path in (arguments.chains, *(p for _, p in arguments.labels)) if path]
    writers.refuse_to_replace([*inputs, *arguments.decoys], [arguments.output])
    predictor = options.predictor(arguments)
    chains = chain_sets(arguments.chains, arguments.set) if arguments.chains else {}
    labels = label_sets(arguments.labels, predictor.columns)
    with writers.open_output(arguments.output) as file:
        rows = [["set", *Figure._fields]]
        for name, figure in chain(
            evaluate_decoys(
                predictor, arguments.decoys, arguments.bootstrap, arguments.encoder_dir
            ),
            evaluate_sets(predictor, chains, labels, arguments.bootstrap),
        ):
            cells = [f"{cell:.4f}" if isinstance(cell, float) else str(cell) for cell in figure]
            rows.append([as_text(name, "\t"), *cells])
        file.write("".join("\t".join(row) + "\n" for row in rows).encode())
