"""Reproduce a paper's results: python -m dihedra.papers.reproduce --help"""

import argparse
import logging
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from threadpoolctl import threadpool_limits

from dihedra.cli import options
from dihedra.errors import DihedraError
from dihedra.papers.reproduce.page import Page
from dihedra.papers.reproduce.study import Study

STEPS = {
    "gao": ("angles", "entropy", "decoys", "training"),
    "iqbal": ("energy", "disorder", "amyloid"),
}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m dihedra.papers.reproduce")
    parser.add_argument("paper", choices=STEPS)
    parser.add_argument("chains", type=Path, help="a chain table with a ts1199 set")
    parser.add_argument("data", type=Path, help="the folder that docs/reproduction.md describes")
    parser.add_argument("page", type=Path, help="the Markdown page to update, or to start")
    parser.add_argument(
        "--only", action="append", metavar="STEP", help=f"may be repeated; the steps are {STEPS}"
    )
    parser.add_argument(
        "--standard",
        type=Path,
        metavar="TSV",
        help="what `dihedra evaluate` wrote for standard on ts1199, to save working it out again",
    )
    parser.add_argument(
        "--epochs",
        type=options.at_least(1),
        default=1,
        metavar="N",
        help="of each network that the training step fits (default: %(default)s)",
    )
    parser.add_argument(
        "--ablation-folds",
        type=int,
        choices=range(1, 11),
        default=1,
        metavar="N",
        help="how many of the ten folds test each ablation (default: %(default)s)",
    )
    options.add_threads(parser)
    arguments = parser.parse_args(argv)
    steps = arguments.only or STEPS[arguments.paper]
    if not set(steps) <= set(STEPS[arguments.paper]):
        parser.error(f"the steps of {arguments.paper} are {', '.join(STEPS[arguments.paper])}")

    with TemporaryDirectory() as scratch, threadpool_limits(arguments.threads):
        study = Study(
            arguments.chains,
            arguments.data,
            Page(arguments.page),
            Path(scratch),
            arguments.threads,
            arguments.epochs,
            arguments.ablation_folds,
            arguments.standard,
        )
        for step in steps:
            import_module(f"{__package__}.{arguments.paper}_{step}").run(study)


if __name__ == "__main__":
    logging.getLogger("dihedra").addHandler(logging.StreamHandler())
    logging.getLogger("dihedra").setLevel(logging.INFO)
    try:
        main()
    except (DihedraError, OSError) as error:
        sys.exit(f"error: {error}")
